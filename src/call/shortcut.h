/* The usual blocking call on one node has nothing to check twice, choose, pack or queue: one dense
 * type on both sides, a predefined operation, and no setting that has a say. It goes straight to
 * the shared-memory path. This code is inlined into each entry point, where the collective is a
 * constant.
 *
 * Taking the shortcut is a local decision, since serve() runs the same shared-memory code. */
#ifndef CHOIR_CALL_SHORTCUT_H
#define CHOIR_CALL_SHORTCUT_H

#include "call/alias.h"
#include "communicator/communicator.h"
#include "datatype/float16.h"
#include "diagnosis/choice_code.h"
#include "report/record.h"
#include "shm/brief.h"

/* A call that may take the shortcut. */
struct plain_call {
    enum collective collective;
    int root;
    struct communicator *communicator;
    const char *input;
    char *output;
    size_t block; /* the bytes of one count; where counts are listed, as in the report */
    size_t element;
    unsigned operation;
    combine_kernel *kernel;
    const struct block *input_blocks, *output_blocks;
};

/* Runs any such call through the step functions. */
void shortcut_step(const struct plain_call *call);

/* One turn of a wait on the team. */
void shortcut_rest(struct team *team);

ALWAYS_INLINE void shortcut_idle(struct team *team, unsigned *turns)
{
    if (progress_idle(turns))
        shortcut_rest(team);
}

/* For a call whose team has an error. */
int shortcut_fail(struct communicator *communicator);

void shortcut_count(struct plain_call call, double entered, const void *site);

/* Whether this rank's buffers, one or two, are distinct and have one type and count. */
ALWAYS_INLINE bool find_plain_buffers(struct plain_call *call, struct side send,
                                      struct side receive)
{
    enum collective collective = call->collective;
    call->input = send.buffer;
    call->output = (char *)receive.buffer;
    if (UNLIKELY(!call->input || !call->output || call->output == MPI_IN_PLACE))
        return false;
    if (call->input == MPI_IN_PLACE) {
        call->input = call->output;
        return collective == ALLREDUCE || collective == REDUCE || collective == SCAN;
    }
    return call->input != call->output && send.type == receive.type && send.count == receive.count;
}

ALWAYS_INLINE const struct datatype *find_plain_type(MPI_Datatype handle)
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return LIKELY(type && !type->array && type->size) ? type : NULL;
}

/* One side of a call with lists: its bytes, or SIZE_MAX if it is not plain. `blocks` is NULL if
 * this side has a single count. */
ALWAYS_INLINE size_t find_plain_side(const struct arguments *given, struct side side, int ranks,
                                     struct block *blocks)
{
    const struct datatype *type = find_plain_type(side.type);
    if (UNLIKELY(!type || !side.buffer || side.buffer == MPI_IN_PLACE || side.count < 0 ||
                 (blocks && (!side.counts || !side.places))))
        return SIZE_MAX;
    size_t bytes = (size_t)side.count * type->size;
    for (int rank = 0; blocks && rank < ranks; rank++) {
        MPI_Count count = side_count(given, &side, rank);
        if (UNLIKELY(count < 0))
            return SIZE_MAX;
        blocks[rank] = (struct block){side_place(given, &side, rank) * (ptrdiff_t)type->size,
                                      (size_t)count * type->size};
        bytes += blocks[rank].bytes;
    }
    return bytes;
}

/* For allgatherv, gatherv, scatterv and alltoallv. */
ALWAYS_INLINE bool find_plain_lists(struct plain_call *call, const struct arguments *given)
{
    enum collective collective = call->collective;
    int ranks = call->communicator->size;
    bool away = collective_has_root(collective) && call->root != call->communicator->rank;
    struct block *room = call->communicator->context->team->blocks;
    struct block *inputs = collective == SCATTERV || collective == ALLTOALLV ? room : NULL;
    struct block *outputs = collective != SCATTERV ? room + ranks : NULL;
    size_t sent = away && inputs ? 0 : find_plain_side(given, given->send, ranks, inputs);
    size_t received = away && outputs ? 0 : find_plain_side(given, given->receive, ranks, outputs);
    if (UNLIKELY(sent == SIZE_MAX || received == SIZE_MAX))
        return false;
    call->input = given->send.buffer;
    call->output = (char *)given->receive.buffer;
    call->input_blocks = away ? NULL : inputs;
    call->output_blocks = away ? NULL : outputs;
    int rank = call->communicator->rank;
    if (UNLIKELY(!away && (inputs ? inputs[rank].bytes : sent) !=
                              (outputs ? outputs[rank].bytes : received)))
        return false;
    if (UNLIKELY(!away && alias_present(given, rank, find_plain_type(given->send.type)->size)))
        return false;
    call->block = collective == GATHERV || collective == ALLTOALLV ? sent : received;
    if (!collective_has_root(collective))
        call->block = divide_up(call->block, (size_t)ranks);
    return collective != ALLGATHERV || received;
}

/* For the neighbourhood collectives. Lists must fit the team's room for them, and then a rank's
 * blocks for itself would need a check. */
ALWAYS_INLINE bool find_plain_edges(struct plain_call *call, const struct arguments *given)
{
    const struct graph *graph = &call->communicator->graph;
    const struct traits *traits = collective_traits(call->collective);
    if (UNLIKELY(!graph->neighbourhood || graph->state != GRAPH_WHOLE || !graph->degree))
        return false;
    const struct edge_list *lists = graph->neighbourhood->of;
    struct team *team = call->communicator->context->team;
    struct block *inputs = traits->send == LISTED_BLOCKS ? team->blocks : NULL;
    struct block *outputs = traits->receive == LISTED_BLOCKS ? team->blocks + team->size : NULL;
    if (UNLIKELY(outputs && (lists[OUTWARD].blocks > team->size ||
                             lists[INWARD].blocks > team->size || graph->neighbourhood->has_loops)))
        return false;
    size_t sent = find_plain_side(given, given->send, lists[OUTWARD].blocks, inputs);
    size_t room = find_plain_side(given, given->receive, lists[INWARD].blocks, outputs);
    call->input = given->send.buffer;
    call->output = (char *)given->receive.buffer;
    call->input_blocks = inputs;
    call->output_blocks = outputs;
    call->block = inputs && sent != SIZE_MAX
                      ? divide_up(sent, larger((size_t)lists[OUTWARD].blocks, 1))
                      : sent;
    return sent != SIZE_MAX && room != SIZE_MAX && (outputs || sent == room);
}

ALWAYS_INLINE bool find_plain_data(struct plain_call *call, const struct arguments *given)
{
    enum collective collective = call->collective;
    if (collective_follows_edges(collective))
        return find_plain_edges(call, given);
    if (collective == ALLGATHERV || collective_hides_sizes(collective))
        return find_plain_lists(call, given);
    bool alone = collective == BCAST ||
                 (collective_has_root(collective) && call->root != call->communicator->rank);
    struct side side = given->send;
    if (collective == BCAST || collective == SCATTER)
        side = given->receive;
    call->input = call->output = (char *)side.buffer;
    if (UNLIKELY(alone ? !side.buffer || side.buffer == MPI_IN_PLACE
                       : !find_plain_buffers(call, given->send, given->receive)))
        return false;
    const struct datatype *type = find_plain_type(side.type);
    if (UNLIKELY(!type || side.count <= 0))
        return false;
    call->block = (size_t)side.count * type->size;
    if (!collective_reduces(collective))
        return alone || !alias_present(given, call->communicator->rank, type->size);
    const struct operation_record *operation = handle_find(&operations, (uintptr_t)*given->op);
    if (UNLIKELY(!operation || !(type->operations >> operation->operation & 1) ||
                 call->communicator->exact || float16_is(type)))
        return false;
    call->element = type->size;
    call->operation = operation->operation;
    call->kernel = kernel_combine(operation->operation, type->element);
    return call->kernel;
}

ALWAYS_INLINE size_t plain_contribution(const struct plain_call *call)
{
    bool scatters = call->collective == REDUCE_SCATTER_BLOCK;
    return scatters ? (size_t)call->communicator->size * call->block : call->block;
}

ALWAYS_INLINE void enter_plain(const struct plain_call *call, struct team *team)
{
    size_t bytes = collective_hides_sizes(call->collective) ? 0 : plain_contribution(call);
    uint64_t compared = collective_pairs_ranks(call->collective)
                            ? 0
                            : compare_blocks(bytes, call->output_blocks, team->size);
    struct header header =
        context_enter(call->communicator->context,
                      signature_call(call->collective, BLOCKING, call->operation, call->root),
                      bytes, compared, CHOICE_OF_SHORTCUT);
    team->label = (uint64_t)header.signature.digest << 32;
    status_enter(call->communicator->context->status, header.signature, header.number);
}

ALWAYS_INLINE void run_plain(struct plain_call call, struct team *team)
{
    enter_plain(&call, team);
    if (UNLIKELY(!brief_applies(team, call.collective, call.block))) {
        shortcut_step(&call);
        return;
    }
    struct reduction reduction = {.element = call.element, .kernel = call.kernel};
    struct brief brief = {team,
                          call.collective,
                          call.block,
                          call.root,
                          cursor_flat(call.input),
                          cursor_flat(call.output),
                          &reduction,
                          team->next};
    struct mark mark = {0, 0};
    unsigned turns = 0;
    for (brief_begin(&brief); !brief_step(&brief, &mark); shortcut_idle(team, &turns)) {
        if (UNLIKELY(team->error))
            return;
        idle_prefetch(&team->prefetch);
    }
    for (leave_call(team); team->overflows && !team_settle_overflows(team) && !team->error;)
        shortcut_idle(team, &turns);
}

/* Whether the host is to get the call as it is, with nothing for us to count, replace or say. Ranks
 * agree on this, since it rests on settings and on the type signature of a reduction. */
ALWAYS_INLINE bool goes_straight_to_host(const struct arguments *given)
{
    const struct communicator *communicator = communicator_find(given->comm);
    bool undriven =
        given->form == NONBLOCKING && !job.driven && !collective_follows_edges(given->collective);
    if (job.settings.report ||
        (communicator && !undriven && !(communicator->handed >> given->collective & 1)))
        return false;
    if (!collective_reduces(given->collective) || !job.started)
        return true;
    int ignored;
    const struct datatype *type = datatype_find(given->send.type, &ignored);
    return !(communicator ? communicator->exact : job.settings.reproducible) &&
           !(type && float16_is(type));
}

/* False if the call has to go through serve(). */
ALWAYS_INLINE bool take_shortcut(const struct arguments *given, int *error)
{
    enum collective collective = given->collective;
    if (given->form != BLOCKING || collective_is_typed(collective) || collective == REDUCE_SCATTER)
        return false;
    struct communicator *communicator = communicator_find(given->comm);
    if (UNLIKELY(!communicator || !(communicator->shortcuts >> collective & 1) ||
                 (unsigned)given->root >= (unsigned)communicator->size ||
                 atomic_load_explicit(&communicator->context->queued, memory_order_acquire)))
        return false;
    struct plain_call call = {collective, given->root, communicator, "", "", .element = 1};
    if (UNLIKELY(collective != BARRIER && !find_plain_data(&call, given)) ||
        UNLIKELY(!learner_lets_pass(&communicator->learner, collective, plain_contribution(&call))))
        return false;

    struct team *team = communicator->context->team;
    double entered = UNLIKELY(job.settings.report) ? record_clock() : 0;
    run_plain(call, team);
    status_leave(communicator->context->status);
    if (UNLIKELY(job.settings.report))
        shortcut_count(call, entered, __builtin_return_address(0));
    *error = UNLIKELY(team->error) ? shortcut_fail(communicator) : MPI_SUCCESS;
    return true;
}

#endif

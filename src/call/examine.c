/* Checks a call's arguments and finds its shape. Apart from a bad argument, all that sends a call
 * to the host from here is the same on all ranks. */
#include "base/arithmetic.h"
#include "call/alias.h"
#include "call/call.h"
#include "diagnosis/mismatch.h"
#include "reduce/partial_sums.h"
#include "schedule/edges.h"

static bool refuse(struct call *call, enum bad_argument bad)
{
    call->bad = bad;
    return false;
}

/* A null buffer is MPI_BOTTOM, which needs an absolute address from somewhere. */
static bool lies_at_null(const struct view *view, const struct datatype *type, ptrdiff_t place)
{
    enum {
        NULL_PAGE = 4096
    };
    return !view->buffer && type->size && (size_t)(place + type->true_lower) < NULL_PAGE;
}

static bool view_list(struct call *call, const struct arguments *given, struct view *view)
{
    const struct side *side = view->side;
    bool typed = collective_is_typed(given->collective);
    if (!side->counts || (!side->places && given->collective != REDUCE_SCATTER) ||
        (typed && !side->types))
        return refuse(call, BAD_LIST);
    for (int rank = 0; rank < view->blocks; rank++) {
        MPI_Count count = side_count(given, side, rank);
        if (count < 0)
            return refuse(call, BAD_COUNT);
        if (!count)
            continue;
        const struct datatype *type =
            typed ? datatype_find(side->types[rank], &call->error) : view->type;
        if (!type)
            return refuse(call, BAD_DATATYPE);
        ptrdiff_t place = view->buffer || !side->places ? 0 : side_place(given, side, rank);
        if (lies_at_null(view, type, typed ? place : place * type->extent))
            return refuse(call, BAD_BUFFER);
        view->count += (size_t)count;
        view->bytes += (size_t)count * type->size;
    }
    return true;
}

static inline bool view_side(struct call *call, const struct arguments *given, struct view *view,
                             const struct side *side, MPI_Count count)
{
    view->side = side;
    view->count = view->bytes = 0;
    view->type = NULL;
    if (view->spread == ABSENT)
        return true;
    if (view->buffer == MPI_IN_PLACE)
        return refuse(call, BAD_IN_PLACE);
    if (!collective_is_typed(given->collective) &&
        !(view->type = datatype_find(side->type, &call->error)))
        /* MPICH does not look at the type of a rank's own empty block. */
        return (!call->error && !HOST_IS_OPEN_MPI && view->spread == ONE_BLOCK && count == 0 &&
                !collective_reduces(given->collective) && given->collective != BCAST) ||
               refuse(call, BAD_DATATYPE);
    if (count < 0)
        return refuse(call, BAD_COUNT);
    if (!view->type || view->spread == LISTED_BLOCKS)
        return view_list(call, given, view);
    view->count = (size_t)count;
    view->bytes = view->count * view->type->size;
    return !count || !lies_at_null(view, view->type, 0) || refuse(call, BAD_BUFFER);
}

/* Settles which buffers this rank has. */
static inline bool find_buffers(struct call *call, const struct arguments *given)
{
    enum collective collective = given->collective;
    bool scatters = collective_family(collective) == FAMILY_SCATTER;
    bool away =
        collective_has_root(collective) && collective != BCAST && given->root != call->problem.rank;
    struct view *send = &call->send;
    struct view *receive = &call->receive;
    send->spread = collective_sends(collective, !away);
    receive->spread = collective_receives(collective, !away);
    send->blocks = receive->blocks = call->communicator->size;
    send->buffer = (char *)given->send.buffer;
    receive->buffer = (char *)given->receive.buffer;

    call->in_place = !away && (scatters ? receive : send)->buffer == MPI_IN_PLACE;
    if (collective_reduces(collective)) {
        call->in_place |= !away && send->buffer && send->buffer == receive->buffer;
        if (call->in_place)
            send->buffer = receive->buffer;
        else if (collective == EXSCAN && call->problem.rank == 0)
            receive->spread = ABSENT;
    } else if (call->in_place) {
        (scatters ? receive : send)->spread = ABSENT;
    }
    return true;
}

static inline bool view_buffers(struct call *call, const struct arguments *given)
{
    if (!find_buffers(call, given) ||
        !view_side(call, given, &call->send, &given->send, given->send.count))
        return false;
    MPI_Count count = given->collective == REDUCE_SCATTER
                          ? side_count(given, &given->send, call->problem.rank)
                          : given->receive.count;
    if (!view_side(call, given, &call->receive, &given->receive, count))
        return false;
    const struct datatype *type = call->send.type;
    bool has_both = call->send.spread != ABSENT &&
                    (call->receive.spread != ABSENT || given->collective == EXSCAN);
    if (!has_both || !alias_present(given, call->problem.rank, type ? type->size : 0))
        return true;
    call->in_place |= given->collective == ALLTOALL;
    return !alias_is_refused(given);
}

static size_t block_bytes(const struct arguments *given, const struct view *view, int rank)
{
    if (view->spread != LISTED_BLOCKS)
        return view->bytes;
    size_t count = (size_t)side_count(given, view->side, rank);
    const struct datatype *type = view->type || !count
                                      ? view->type
                                      : handle_find(&datatypes, (uintptr_t)view->side->types[rank]);
    return count ? count * type->size : 0;
}

/* Only this rank can see that its block for itself does not fit, so it cannot hand that over. Room
 * to spare is wrong too, but every host runs such a call. */
static bool loop_fits(struct call *call, const struct arguments *given, int from, int to)
{
    size_t sent = block_bytes(given, &call->send, from);
    size_t room = block_bytes(given, &call->receive, to);
    if (sent > room && call->context && !call->alone)
        call->error = mismatch_own_block(call->context, call_name(given->collective, given->form),
                                         sent, room);
    return sent <= room;
}

static bool own_block_fits(struct call *call, const struct arguments *given)
{
    return call->send.spread == ABSENT || call->receive.spread == ABSENT ||
           collective_reduces(given->collective) ||
           loop_fits(call, given, call->problem.rank, call->problem.rank);
}

/* Nothing is asked of a side that has no edge. */
static bool view_edges(struct call *call, const struct arguments *given)
{
    const struct graph *graph = &call->communicator->graph;
    struct problem *problem = &call->problem;
    if (!graph->neighbourhood || graph->state == GRAPH_PARTIAL) {
        call->reason = graph->neighbourhood ? REASON_UNKNOWN_COMMUNICATOR : REASON_BAD_ARGUMENT;
        return refuse(call, graph->neighbourhood ? BAD_NOTHING : BAD_TOPOLOGY);
    }
    problem->neighbourhood = graph->neighbourhood;
    problem->shape.degree = graph->degree;
    problem->shape.repeats = graph->repeats;
    problem->shape.persists = given->form == PERSISTENT;
    call->alone = !graph->neighbourhood->degree && (graph->state == GRAPH_SERVED || !graph->degree);
    call->in_place = false;
    const struct traits *traits = collective_traits(given->collective);
    for (enum direction way = OUTWARD; way <= INWARD; way++) {
        struct view *view = way == OUTWARD ? &call->send : &call->receive;
        const struct side *side = way == OUTWARD ? &given->send : &given->receive;
        view->spread = !graph->neighbourhood->of[way].count ? ABSENT
                       : way == OUTWARD                     ? traits->send
                                                            : traits->receive;
        view->blocks = graph->neighbourhood->of[way].blocks;
        view->buffer = (char *)side->buffer;
        if (!view_side(call, given, view, side, side->count))
            return false;
    }
    problem->own_bytes = call->send.bytes;
    struct loops loops = problem_loops(problem);
    for (int i = 0; i < loops.count; i++)
        if (!loop_fits(call, given, loops.out[i].block, loops.in[i].block))
            return false;
    return true;
}

static inline void find_sizes(struct call *call, enum collective collective)
{
    struct problem *problem = &call->problem;
    size_t ranks = (size_t)call->communicator->size;
    const struct view *send = &call->send;
    const struct view *receive = &call->receive;
    problem->own_bytes = send->spread == ONE_BLOCK ? send->bytes : receive->bytes;
    switch (collective) {
    case ALLGATHERV:
        problem->shape.bytes = divide_up(receive->bytes, ranks);
        break;
    case REDUCE_SCATTER_BLOCK:
        problem->shape.bytes = ranks * send->bytes;
        break;
    case ALLGATHER:
        problem->shape.bytes = problem->own_bytes = receive->bytes;
        break;
    case GATHER:
    case SCATTER:
    case ALLTOALL:
        problem->own_bytes = send->spread == ABSENT ? receive->bytes : send->bytes;
        problem->shape.bytes = problem->own_bytes;
        break;
    default:
        problem->shape.bytes = collective_hides_sizes(collective) ? 0
                               : collective == BCAST              ? receive->bytes
                                                                  : send->bytes;
        break;
    }
}

/* Hosts have been known to saturate narrow integers, and to compare unsigned ones as signed. */
static enum arithmetic arithmetic_of(enum operation operation, enum element element)
{
    bool adds = operation == OPERATION_SUM || operation == OPERATION_PROD;
    bool compares = operation == OPERATION_MIN || operation == OPERATION_MAX;
    if (element > ELEMENT_UINT64)
        return adds ? ARITHMETIC_ROUNDING : ARITHMETIC_EXACT;
    bool is_signed = element == ELEMENT_INT32 || element == ELEMENT_INT64;
    bool is_unsigned = element == ELEMENT_UINT32 || element == ELEMENT_UINT64;
    bool is_logical = operation >= OPERATION_LAND && operation <= OPERATION_LXOR;
    return !is_logical && (is_signed || (is_unsigned && !compares)) ? ARITHMETIC_INTEGER
                                                                    : ARITHMETIC_EXACT;
}

static inline bool find_reduction(struct call *call, const struct arguments *given)
{
    struct operation_record *operation = operation_find(*given->op, &call->error);
    if (!operation)
        return refuse(call, BAD_OPERATION);
    struct datatype *type = call->send.type;
    ASSUME(type);
    if (!combiner_match(&call->combiner, type, operation)) {
        call->reason = REASON_OPERATION_DOES_NOT_FIT;
        return false;
    }
    struct shape *shape = &call->problem.shape;
    shape->element = larger(type->size, 1);
    shape->commutative = operation->commutative;
    shape->arithmetic = operation->predefined ? arithmetic_of(operation->operation, type->element)
                                              : ARITHMETIC_ROUNDING;
    if (operation->operation == OPERATION_SUM && collective_can_round_once(given->collective)) {
        call->combiner.reduction.once = type->size == 2 ? kernel_wide_sum(type->element)
                                        : call->communicator->exact
                                            ? kernel_exact_sum(type->element)
                                            : NULL;
        shape->rounds_once = call->combiner.reduction.once;
        shape->partial_bytes =
            shape->rounds_once ? (unsigned short)partial_sum_bytes(type->element) : 0;
        shape->partial_word = PARTIAL_SUM_WORD;
    }
    return true;
}

bool call_examine(struct call *call, const struct arguments *given,
                  struct communicator *communicator)
{
    enum collective collective = given->collective;
    if (collective_follows_edges(collective) && communicator->graph.state == GRAPH_SERVED &&
        communicator->graph.inner)
        communicator = communicator->graph.inner;
    call->alone = communicator->size == 1;
    call->problem = (struct problem){.shape = {collective, communicator->layout, .element = 1,
                                               .commutative = true, .loggp = job.loggp},
                                     .rank = communicator->rank,
                                     .root = given->root,
                                     .tree = communicator->tree};
    call->communicator = communicator;
    call->context = communicator->context;
    call->form = given->form;
    call->race = NULL;
    call->pooling_calls = 0;
    call->reason = REASON_BAD_ARGUMENT;
    call->error = MPI_SUCCESS;
    call->bad = BAD_NOTHING;
    if (given->root < 0 || given->root >= communicator->size)
        return refuse(call, BAD_ROOT);
    if (given->form != BLOCKING && !given->request)
        return refuse(call, BAD_REQUEST);
    if (collective_follows_edges(collective))
        return view_edges(call, given);
    if (!view_buffers(call, given) || !own_block_fits(call, given))
        return false;
    find_sizes(call, collective);
    return !collective_reduces(collective) || find_reduction(call, given);
}

static enum spacing spacing_of(const struct datatype *type, size_t count)
{
    return type && !datatype_is_flat(type, count) ? type->spacing : SPACING_DENSE;
}

static size_t view_spacing(const struct arguments *given, const struct view *view)
{
    int ranks = view->blocks;
    if (view->type || view->spread != LISTED_BLOCKS)
        return spacing_of(view->type,
                          view->count * (view->spread == ONE_BLOCK ? 1 : (size_t)ranks));
    size_t spacing = SPACING_DENSE;
    for (int rank = 0; rank < ranks; rank++)
        spacing =
            larger(spacing, spacing_of(handle_find(&datatypes, (uintptr_t)view->side->types[rank]),
                                       (size_t)side_count(given, view->side, rank)));
    return spacing;
}

struct data_kind call_data_kind(const struct call *call, const struct arguments *given)
{
    struct data_kind kind = {
        (enum spacing)larger(view_spacing(given, &call->send), view_spacing(given, &call->receive)),
        KIND_PREDEFINED};
    if (collective_reduces(given->collective) && !call->combiner.operation->predefined)
        kind.operation = call->problem.shape.commutative ? KIND_USER : KIND_NONCOMMUTATIVE;
    return kind;
}

/* Checks a call's arguments and finds its shape. A rank may leave for the host on its own only over
 * an argument that the host refuses too; everything else here is the same on all ranks. */
#include "base/arithmetic.h"
#include "call/call.h"

#ifdef OPEN_MPI
#define OPEN_MPI_HOST true
#else
#define OPEN_MPI_HOST false
#endif

static const struct {
    enum spread send, receive;
} spreads[COLLECTIVES] = {
    [BARRIER] = {ABSENT, ABSENT},
    [BCAST] = {ABSENT, ONE_BLOCK},
    [ALLGATHER] = {ONE_BLOCK, EQUAL_BLOCKS},
    [ALLGATHERV] = {ONE_BLOCK, LISTED_BLOCKS},
    [GATHER] = {ONE_BLOCK, EQUAL_BLOCKS},
    [GATHERV] = {ONE_BLOCK, LISTED_BLOCKS},
    [SCATTER] = {EQUAL_BLOCKS, ONE_BLOCK},
    [SCATTERV] = {LISTED_BLOCKS, ONE_BLOCK},
    [ALLTOALL] = {EQUAL_BLOCKS, EQUAL_BLOCKS},
    [ALLTOALLV] = {LISTED_BLOCKS, LISTED_BLOCKS},
    [ALLTOALLW] = {LISTED_BLOCKS, LISTED_BLOCKS},
    [ALLREDUCE] = {ONE_BLOCK, ONE_BLOCK},
    [REDUCE] = {ONE_BLOCK, ONE_BLOCK},
    [REDUCE_SCATTER] = {LISTED_BLOCKS, ONE_BLOCK},
    [REDUCE_SCATTER_BLOCK] = {EQUAL_BLOCKS, ONE_BLOCK},
    [SCAN] = {ONE_BLOCK, ONE_BLOCK},
    [EXSCAN] = {ONE_BLOCK, ONE_BLOCK},
};

static bool view_list(struct call *call, const struct arguments *given, struct view *view)
{
    const struct side *side = view->side;
    bool typed = given->collective == ALLTOALLW;
    if (!side->counts || (!side->places && given->collective != REDUCE_SCATTER) ||
        (typed && !side->types))
        return false;
    for (int rank = 0; rank < call->communicator->size; rank++) {
        MPI_Count count = side_count(given, side, rank);
        if (count < 0)
            return false;
        const struct datatype *type =
            typed && count ? datatype_find(side->types[rank], &call->error) : view->type;
        if (count && !type)
            return false;
        view->count += (size_t)count;
        view->bytes += count ? (size_t)count * type->size : 0;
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
        return false;
    if (given->collective != ALLTOALLW && !(view->type = datatype_find(side->type, &call->error)))
        /* MPICH does not look at the type of a rank's own empty block. */
        return !call->error && !OPEN_MPI_HOST && view->spread == ONE_BLOCK && count == 0 &&
               !collective_reduces(given->collective) && given->collective != BCAST;
    if (!view->type || view->spread == LISTED_BLOCKS)
        return view_list(call, given, view) && count >= 0;
    view->count = (size_t)count;
    view->bytes = view->count * view->type->size;
    /* A null buffer is MPI_BOTTOM, which needs absolute addresses from somewhere. */
    return count >= 0 && (view->buffer || !view->bytes || view->type->true_lower);
}

/* MPICH refuses a reduction whose two buffers are one. Open MPI mostly runs it, and then so must
 * we. */
static bool host_refuses_alias(const struct arguments *given)
{
    return !OPEN_MPI_HOST || given->collective == REDUCE ||
           (given->collective == ALLREDUCE && given->send.count > 1);
}

/* Settles which buffers this rank has. */
static inline bool find_buffers(struct call *call, const struct arguments *given)
{
    enum collective collective = given->collective;
    bool scatters = collective == SCATTER || collective == SCATTERV;
    bool away =
        collective_has_root(collective) && collective != BCAST && given->root != call->problem.rank;
    struct view *send = &call->send;
    struct view *receive = &call->receive;
    send->spread = away && scatters ? ABSENT : spreads[collective].send;
    receive->spread = away && !scatters ? ABSENT : spreads[collective].receive;
    send->buffer = (char *)given->send.buffer;
    receive->buffer = (char *)given->receive.buffer;

    call->in_place = !away && (scatters ? receive : send)->buffer == MPI_IN_PLACE;
    if (collective_reduces(collective)) {
        if (!away && send->buffer && send->buffer == receive->buffer) {
            if (host_refuses_alias(given) && (given->send.count || given->send.counts))
                return false;
            call->in_place = true;
        }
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
    return view_side(call, given, &call->receive, &given->receive, count);
}

/* Only a root can see that its two sides disagree, so it cannot hand that over. A gather into
 * longer blocks is wrong too, but every host runs it. */
static bool sides_agree(struct call *call, enum collective collective)
{
    const struct view *send = &call->send;
    const struct view *receive = &call->receive;
    if (send->spread == ABSENT || receive->spread == ABSENT || send->bytes == receive->bytes)
        return true;
    if (collective == GATHER && send->bytes < receive->bytes &&
        send->bytes % receive->type->size == 0)
        return true;
    if (collective_has_root(collective) && call->communicator->size > 1)
        call->error = MPI_ERR_TRUNCATE;
    return false;
}

static inline bool find_sizes(struct call *call, enum collective collective)
{
    struct problem *problem = &call->problem;
    size_t ranks = (size_t)call->communicator->size;
    const struct view *send = &call->send;
    const struct view *receive = &call->receive;
    problem->own_bytes = send->spread == ONE_BLOCK ? send->bytes : receive->bytes;
    switch (collective) {
    case ALLGATHERV:
        problem->shape.bytes = divide_up(receive->bytes, ranks);
        return true;
    case REDUCE_SCATTER_BLOCK:
        problem->shape.bytes = ranks * send->bytes;
        return true;
    case ALLGATHER:
    case GATHER:
    case SCATTER:
    case ALLTOALL:
        problem->own_bytes = send->spread == ABSENT ? receive->bytes : send->bytes;
        problem->shape.bytes = problem->own_bytes;
        return sides_agree(call, collective);
    default:
        problem->shape.bytes = collective_hides_sizes(collective) ? 0
                               : collective == BCAST              ? receive->bytes
                                                                  : send->bytes;
        return true;
    }
}

static inline bool find_reduction(struct call *call, const struct arguments *given)
{
    struct operation_record *operation = operation_find(*given->op, &call->error);
    if (!operation)
        return false;
    struct datatype *type = call->send.type;
    if (!combiner_match(&call->combiner, type, operation)) {
        call->reason = REASON_OPERATION_DOES_NOT_FIT;
        return false;
    }
    struct shape *shape = &call->problem.shape;
    shape->element = larger(type->size, 1);
    shape->commutative = operation->commutative;
    if (operation->operation == OPERATION_SUM && collective_can_round_once(given->collective)) {
        call->combiner.reduction.once = type->size == 2 ? kernel_wide_sum(type->element)
                                        : call->communicator->exact
                                            ? kernel_exact_sum(type->element)
                                            : NULL;
        shape->rounds_once = call->combiner.reduction.once;
    }
    return true;
}

bool call_examine(struct call *call, const struct arguments *given,
                  struct communicator *communicator)
{
    enum collective collective = given->collective;
    call->problem = (struct problem){
        .shape = {collective, communicator->layout, .element = 1, .commutative = true},
        .rank = communicator->rank,
        .root = given->root};
    call->communicator = communicator;
    call->context = communicator->context;
    call->form = given->form;
    call->reason = REASON_BAD_ARGUMENT;
    call->error = MPI_SUCCESS;
    return given->root >= 0 && given->root < communicator->size &&
           (given->form == BLOCKING || given->request) && view_buffers(call, given) &&
           find_sizes(call, collective) &&
           (!collective_reduces(collective) || find_reduction(call, given));
}

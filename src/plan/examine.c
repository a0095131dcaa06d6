/* Checks a call's arguments and works out its shape, which is the first step in making a plan.
 * Apart from a bad argument, whatever sends a call to the host from here is the same on all ranks.
 *
 * The functions that check something return false if choir is not to run the call, and leave the
 * cause in the draft. */
#include "base/arithmetic.h"
#include "diagnosis/mismatch.h"
#include "kernels/partial_sums.h"
#include "plan/alias.h"
#include "plan/cache.h"
#include "schedule/edges.h"

static bool refuse(struct plan *draft, enum bad_argument bad)
{
    draft->bad = bad;
    return false;
}

/* Whether the data would begin in the page at address 0. A null buffer is legal as MPI_BOTTOM, but
 * then the datatype or the displacement (in bytes) must supply an absolute address. */
static bool lies_at_null(const struct side *side, const struct datatype *type,
                         ptrdiff_t displacement)
{
    enum {
        NULL_PAGE = 4096
    };
    return !side->buffer && type->size && (size_t)(displacement + type->true_lower) < NULL_PAGE;
}

/* Checks the lists of one side, and adds up their counts and bytes in `view`. */
static bool view_list(struct plan *draft, const struct arguments *given, struct view *view,
                      const struct side *side)
{
    bool typed = collective_is_typed(given->collective);
    if (!side->counts || (!side->displacements && given->collective != REDUCE_SCATTER) ||
        (typed && !side->types))
        return refuse(draft, BAD_LIST);
    for (int rank = 0; rank < view->blocks; rank++) {
        MPI_Count count = side_count(given, side, rank);
        if (count < 0)
            return refuse(draft, BAD_COUNT);
        if (!count)
            continue;
        const struct datatype *type =
            typed ? datatype_find(side->types[rank], &draft->error) : view->type;
        if (!type)
            return refuse(draft, BAD_DATATYPE);
        ptrdiff_t displacement =
            side->buffer || !side->displacements ? 0 : side_displacement(given, side, rank);
        if (lies_at_null(side, type, typed ? displacement : displacement * type->extent))
            return refuse(draft, BAD_BUFFER);
        view->count += (size_t)count;
        view->bytes += (size_t)count * type->size;
    }
    return true;
}

/* Checks one side of the call and fills in its `view`, whose `spread` and `blocks` are already
 * set. */
static inline bool view_side(struct plan *draft, const struct arguments *given, struct view *view,
                             const struct side *side, MPI_Count count)
{
    view->count = view->bytes = 0;
    view->type = NULL;
    if (view->spread == ABSENT)
        return true;
    if (side->buffer == MPI_IN_PLACE)
        return refuse(draft, BAD_IN_PLACE);
    if (!collective_is_typed(given->collective) &&
        !(view->type = datatype_find(side->type, &draft->error)))
        /* MPICH does not look at the type of a rank's own empty block. */
        return (!draft->error && !HOST_IS_OPEN_MPI && view->spread == ONE_BLOCK && count == 0 &&
                !collective_reduces(given->collective) && given->collective != BCAST) ||
               refuse(draft, BAD_DATATYPE);
    if (count < 0)
        return refuse(draft, BAD_COUNT);
    if (!view->type || view->spread == LISTED_BLOCKS)
        return view_list(draft, given, view, side);
    view->count = (size_t)count;
    view->bytes = view->count * view->type->size;
    return !count || !lies_at_null(side, view->type, 0) || refuse(draft, BAD_BUFFER);
}

/* Works out which sides this rank uses and whether the call is in place. Returns the send side, but
 * with the receive buffer for a reduction in place. A reduction with aliased buffers counts as in
 * place. */
static inline struct side find_buffers(struct plan *draft, const struct arguments *given)
{
    enum collective collective = given->collective;
    bool scatters = collective_family(collective) == FAMILY_SCATTER;
    bool is_nonroot = collective_has_root(collective) && collective != BCAST &&
                      given->root != draft->problem.rank;
    struct side input = given->send;
    draft->send.spread = collective_sends(collective, !is_nonroot);
    draft->receive.spread = collective_receives(collective, !is_nonroot);
    draft->send.blocks = draft->receive.blocks = draft->communicator->size;

    draft->in_place = !is_nonroot && (scatters ? given->receive : input).buffer == MPI_IN_PLACE;
    if (collective_reduces(collective)) {
        draft->in_place |= !is_nonroot && input.buffer && input.buffer == given->receive.buffer;
        if (draft->in_place)
            input.buffer = given->receive.buffer;
        else if (collective == EXSCAN && draft->problem.rank == 0)
            draft->receive.spread = ABSENT;
    } else if (draft->in_place) {
        (scatters ? &draft->receive : &draft->send)->spread = ABSENT;
    }
    return input;
}

/* Checks both sides of a call that is not a neighbourhood collective, and looks for aliased buffers
 * (alias.h). */
static inline bool view_buffers(struct plan *draft, const struct arguments *given)
{
    struct side input = find_buffers(draft, given);
    if (!view_side(draft, given, &draft->send, &input, input.count))
        return false;
    MPI_Count count = given->collective == REDUCE_SCATTER
                          ? side_count(given, &given->send, draft->problem.rank)
                          : given->receive.count;
    if (!view_side(draft, given, &draft->receive, &given->receive, count))
        return false;
    const struct datatype *type = draft->send.type;
    bool has_both = draft->send.spread != ABSENT &&
                    (draft->receive.spread != ABSENT || given->collective == EXSCAN);
    if (!has_both || !alias_present(given, draft->problem.rank, type ? type->size : 0))
        return true;
    draft->in_place |= given->collective == ALLTOALL;
    return !alias_is_refused(given);
}

static size_t block_bytes(const struct arguments *given, const struct view *view,
                          const struct side *side, int rank)
{
    if (view->spread != LISTED_BLOCKS)
        return view->bytes;
    size_t count = (size_t)side_count(given, side, rank);
    const struct datatype *type =
        view->type || !count ? view->type : handle_find(&datatypes, (uintptr_t)side->types[rank]);
    return count ? count * type->size : 0;
}

/* Checks a loop, a block that this rank sends to itself: send block `from` must fit into receive
 * block `to`. Only this rank can see that it does not, so it must not pass the call to the host
 * while other ranks take part in choir. It reports a mismatch instead. A block that is too short is
 * wrong too, but is accepted, since every host runs such a call. */
static bool loop_fits(struct plan *draft, const struct arguments *given, int from, int to)
{
    size_t sent = block_bytes(given, &draft->send, &given->send, from);
    size_t room = block_bytes(given, &draft->receive, &given->receive, to);
    if (sent > room && draft->context && !draft->alone)
        draft->error = mismatch_own_block(draft->context, call_name(given->collective, given->form),
                                          sent, room);
    return sent <= room;
}

static bool own_block_fits(struct plan *draft, const struct arguments *given)
{
    return draft->send.spread == ABSENT || draft->receive.spread == ABSENT ||
           collective_reduces(given->collective) ||
           loop_fits(draft, given, draft->problem.rank, draft->problem.rank);
}

/* Checks a neighbourhood collective, and fills in its views and shape. The arguments of a side that
 * has no edge are not checked. */
static bool view_edges(struct plan *draft, const struct arguments *given)
{
    const struct graph *graph = &draft->communicator->graph;
    struct problem *problem = &draft->problem;
    if (!graph->neighbourhood || graph->state == GRAPH_PARTIAL) {
        draft->reason = graph->neighbourhood ? REASON_UNKNOWN_COMMUNICATOR : REASON_BAD_ARGUMENT;
        return refuse(draft, graph->neighbourhood ? BAD_NOTHING : BAD_TOPOLOGY);
    }
    problem->neighbourhood = graph->neighbourhood;
    problem->shape.degree = graph->degree;
    problem->shape.repeats = graph->repeats;
    problem->shape.persists = given->form == PERSISTENT;
    draft->alone =
        !graph->neighbourhood->degree && (graph->state == GRAPH_SERVED || !graph->degree);
    draft->in_place = false;
    const struct traits *traits = collective_traits(given->collective);
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++) {
        struct view *view = direction == OUTWARD ? &draft->send : &draft->receive;
        const struct side *side = direction == OUTWARD ? &given->send : &given->receive;
        view->spread = !graph->neighbourhood->of[direction].count ? ABSENT
                       : direction == OUTWARD                     ? traits->send
                                                                  : traits->receive;
        view->blocks = graph->neighbourhood->of[direction].blocks;
        if (!view_side(draft, given, view, side, side->count))
            return false;
    }
    problem->own_bytes = draft->send.bytes;
    struct loops loops = problem_loops(problem);
    for (int i = 0; i < loops.count; i++)
        if (!loop_fits(draft, given, loops.out[i].block, loops.in[i].block))
            return false;
    return true;
}

/* Sets shape.bytes, on which all ranks agree, and the size of this rank's own block. */
static inline void find_sizes(struct plan *draft, enum collective collective)
{
    struct problem *problem = &draft->problem;
    size_t ranks = (size_t)draft->communicator->size;
    const struct view *send = &draft->send;
    const struct view *receive = &draft->receive;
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

/* Classifies a predefined reduction by whether another algorithm, or the host, could change its
 * result. Not all integer reductions are safe on the host: hosts have been known to saturate narrow
 * integers, and to compare unsigned ones as signed. */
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

/* Checks the operation against the datatype, and fills in the draft's reducer and the fields of the
 * shape that describe a reduction. */
static inline bool find_reduction(struct plan *draft, const struct arguments *given)
{
    struct operation_record *operation = operation_find(*given->op, &draft->error);
    if (!operation)
        return refuse(draft, BAD_OPERATION);
    struct datatype *type = draft->send.type;
    ASSUME(type);
    if (!reducer_match(&draft->reducer, type, operation)) {
        draft->reason = REASON_OPERATION_DOES_NOT_FIT;
        return false;
    }
    struct shape *shape = &draft->problem.shape;
    shape->element = larger(type->size, 1);
    shape->commutative = operation->commutative;
    shape->arithmetic = operation->predefined ? arithmetic_of(operation->operation, type->element)
                                              : ARITHMETIC_ROUNDING;
    shape->adds_words = operation->operation == OPERATION_SUM &&
                        (shape->arithmetic == ARITHMETIC_INTEGER ||
                         type->element == ELEMENT_FLOAT || type->element == ELEMENT_DOUBLE);
    if (operation->operation == OPERATION_SUM && collective_can_round_once(given->collective)) {
        draft->reducer.reduction.single_rounding_sum =
            type->size == 2              ? kernel_wide_sum(type->element)
            : draft->communicator->exact ? kernel_exact_sum(type->element)
                                         : NULL;
        shape->rounds_once = draft->reducer.reduction.single_rounding_sum;
        shape->partial_bytes =
            shape->rounds_once ? (unsigned short)partial_sum_bytes(type->element) : 0;
        shape->partial_word = PARTIAL_SUM_WORD;
    }
    return true;
}

bool plan_examine(struct plan *draft, const struct arguments *given,
                  struct communicator *communicator)
{
    enum collective collective = given->collective;
    draft->alone = communicator->size == 1;
    draft->problem = (struct problem){.shape = {collective, communicator->layout, .element = 1,
                                                .commutative = true, .loggp = job.loggp},
                                      .rank = communicator->rank,
                                      .root = given->root,
                                      .tree = communicator->tree};
    draft->communicator = communicator;
    draft->context = communicator->context;
    draft->form = given->form;
    draft->is_internal = given->internal;
    draft->runner = RUN_HOST;
    draft->algorithm = NULL;
    draft->is_in_history = draft->takes_shorter = false;
    draft->reducer.reduction = (struct reduction){.element = 1};
    plan_clear_charge(draft);
    draft->race = NULL;
    draft->time_reduction_calls = 0;
    draft->reason = REASON_BAD_ARGUMENT;
    draft->error = MPI_SUCCESS;
    draft->bad = BAD_NOTHING;
    if (given->root < 0 || given->root >= communicator->size)
        return refuse(draft, BAD_ROOT);
    if (given->form != BLOCKING && !given->request)
        return refuse(draft, BAD_REQUEST);
    if (collective_follows_edges(collective))
        return view_edges(draft, given);
    if (!view_buffers(draft, given) || !own_block_fits(draft, given))
        return false;
    find_sizes(draft, collective);
    return !collective_reduces(collective) || find_reduction(draft, given);
}

static enum spacing spacing_of(const struct datatype *type, size_t count)
{
    return type && !datatype_is_flat(type, count) ? type->spacing : SPACING_DENSE;
}

/* Returns the `enum spacing` of one side. Where each block has its own datatype, that is the
 * highest of any block. */
static size_t view_spacing(const struct arguments *given, const struct view *view,
                           const struct side *side)
{
    int ranks = view->blocks;
    if (view->type || view->spread != LISTED_BLOCKS)
        return spacing_of(view->type,
                          view->count * (view->spread == ONE_BLOCK ? 1 : (size_t)ranks));
    size_t spacing = SPACING_DENSE;
    for (int rank = 0; rank < ranks; rank++)
        spacing = larger(spacing, spacing_of(handle_find(&datatypes, (uintptr_t)side->types[rank]),
                                             (size_t)side_count(given, side, rank)));
    return spacing;
}

struct data_kind plan_data_kind(const struct plan *draft, const struct arguments *given)
{
    struct data_kind kind = {
        (enum spacing)larger(view_spacing(given, &draft->send, &given->send),
                             view_spacing(given, &draft->receive, &given->receive)),
        KIND_PREDEFINED};
    if (collective_reduces(given->collective) && !draft->reducer.operation->predefined)
        kind.operation = draft->problem.shape.commutative ? KIND_USER : KIND_NONCOMMUTATIVE;
    return kind;
}

size_t plan_own_bytes(const struct plan *plan)
{
    const struct problem *problem = &plan->problem;
    if (!collective_hides_sizes(problem->shape.collective))
        return problem->shape.bytes;
    if (collective_has_root(problem->shape.collective))
        return problem->own_bytes;
    const struct view *view =
        plan->in_place || plan->send.spread == ABSENT ? &plan->receive : &plan->send;
    return view->spread == LISTED_BLOCKS ? divide_up(view->bytes, (size_t)view->blocks)
                                         : view->bytes;
}

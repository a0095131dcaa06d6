/* Makes a plan from a draft, works out its label, and frees it. */
#include "plan/plan.h"

#include "call/blocking.h"
#include "call/bounce.h"
#include "diagnosis/choice_code.h"
#include "plan/alias.h"

#include <stdlib.h>
#include <string.h>

/* Points the LISTS entries of `lists` at the program's arrays. The entries of a side that has no
 * lists on this rank get a length of 0. */
static void find_lists(const struct plan *draft, const struct arguments *given,
                       struct argument_list *lists)
{
    size_t count = given->large_count ? sizeof(MPI_Count) : sizeof(int);
    size_t displacement = has_aint_displacements(given) ? sizeof(MPI_Aint) : sizeof(int);
    for (int receives = 0; receives < 2; receives++) {
        const struct view *view = receives ? &draft->receive : &draft->send;
        const struct side *side = receives ? &given->receive : &given->send;
        size_t blocks = view->spread == LISTED_BLOCKS ? (size_t)view->blocks : 0;
        *lists++ = (struct argument_list){side->counts, blocks * count};
        *lists++ = (struct argument_list){side->displacements,
                                          side->displacements ? blocks * displacement : 0};
        *lists++ =
            (struct argument_list){side->types, side->types ? blocks * sizeof(MPI_Datatype) : 0};
    }
}

/* Adds a derived datatype to the plan's `types`, unless it is the one that was added last. */
static void note_type(struct plan *plan, struct datatype *type)
{
    if (type && !type->predefined &&
        !(plan->type_count && plan->types[plan->type_count - 1].record == type))
        plan->types[plan->type_count++] = (struct derived_type){type->handle, type, type->serial};
}

static void note_types(struct plan *plan, const struct arguments *given, const struct view *view,
                       const struct side *side)
{
    note_type(plan, view->type);
    for (int block = 0; side->types && view->spread != ABSENT && block < view->blocks; block++)
        if (side_count(given, side, block))
            note_type(plan, handle_find(&datatypes, (uintptr_t)side->types[block]));
}

/* Allocates a plan and copies the draft into it. The same allocation holds, after the plan, room
 * for its blocks and derived types, and copies of the program's lists. Returns NULL if memory runs
 * out. */
static struct plan *allocate(const struct plan *draft, const struct arguments *given)
{
    struct argument_list lists[LISTS] = {{0}};
    size_t blocks = 0, list_bytes = 0;
    if (collective_has_lists(given->collective)) {
        find_lists(draft, given, lists);
        for (int i = 0; i < LISTS; i++)
            list_bytes += lists[i].bytes;
        blocks = list_bytes ? (size_t)draft->send.blocks + (size_t)draft->receive.blocks : 0;
    }
    size_t types = collective_is_typed(given->collective) ? blocks : 2;
    size_t bytes = sizeof *draft + blocks * sizeof(struct block) +
                   types * sizeof(struct derived_type) + list_bytes;
    struct plan *plan = malloc(bytes);
    if (!plan)
        return NULL;
    memcpy(plan, draft, offsetof(struct plan, next));
    memset(&plan->next, 0, sizeof *plan - offsetof(struct plan, next));
    plan->bytes = bytes;
    plan->types = (struct derived_type *)((struct block *)(plan + 1) + blocks);
    char *copy = (char *)(plan->types + types);
    for (int i = 0; list_bytes && i < LISTS; copy += lists[i++].bytes)
        if (lists[i].bytes)
            plan->lists[i] = (struct argument_list){memcpy(copy, lists[i].values, lists[i].bytes),
                                                    lists[i].bytes};
    atomic_init(&plan->holders, 1);
    return plan;
}

/* Stores what the cache needs to tell whether a later call matches the plan. */
static void note_arguments(struct plan *plan, const struct arguments *given)
{
    bool reduces = collective_reduces(given->collective);
    plan->key = (struct plan_key){key_flags(given),
                                  given->root,
                                  given->send.count,
                                  given->receive.count,
                                  given->send.type,
                                  given->receive.type,
                                  reduces ? *given->op : host.op_null};
    note_types(plan, given, &plan->send, &given->send);
    note_types(plan, given, &plan->receive, &given->receive);
    plan->has_user_handles = plan->type_count || (reduces && !plan->reducer.operation->predefined);
    bool has_both = plan->send.spread != ABSENT && plan->receive.spread != ABSENT;
    plan->alias_distance = has_both && plan->send.type
                               ? alias_distance(given, plan->problem.rank, plan->send.type->size)
                               : NO_ALIAS;
}

static bool make_run(struct plan *plan)
{
    enum {
        POLLS_OF_A_SHORT_WAIT = 64
    };
    bool spins = plan->form == BLOCKING && !job.oversubscribed;
    struct binding binding = {.algorithm = plan->algorithm,
                              .problem = &plan->problem,
                              .input = plan->input.cursor,
                              .output = plan->output.cursor,
                              .reducer = &plan->reducer,
                              .takes_shorter = plan->takes_shorter,
                              .persists = plan->form == PERSISTENT,
                              .first_polls = spins ? POLLS_OF_A_SHORT_WAIT : 0,
                              .routes = &plan->context->routes,
                              .team = plan->context->team,
                              .leaders = plan->communicator->leaders};
    plan->run = run_create(&binding);
    plan->bytes += plan->run ? run_bytes(plan->run) : 0;
    return plan->run;
}

/* Sets up all that a plan needs if choir runs its calls, and not the host. Returns false if memory
 * runs out. */
static bool prepare(struct plan *plan, const struct arguments *given)
{
    const struct shape *shape = &plan->problem.shape;
    plan->is_counted = job.settings.report && !given->internal;
    if (plan->is_counted)
        plan->kind = plan_data_kind(plan, given);
    if (plan->runner != RUN_PREPOSTED && !plan_bind(plan, given, (struct block *)(plan + 1)))
        return false;
    if (collective_reduces(given->collective) && plan->runner != RUN_LOCAL &&
        !plan->reducer.reduction.kernel) {
        if (!reducer_prepare(&plan->reducer, shape->bytes))
            return false;
        plan->bytes += plan->reducer.room_bytes;
    }
    /* Derived types must be held during a call, unless it is blocking and there is no other thread
     * that could free them. */
    plan->has_extra_work = plan->runner == RUN_LOCAL || plan->is_counted || plan->input_copy ||
                           plan->short_bytes || plan_has_user_operation(plan) ||
                           (plan->type_count && (plan->form != BLOCKING || job.threads));
    plan->run_blocking = blocking_function_for(plan);
    return (plan->runner != RUN_SCHEDULE || make_run(plan)) &&
           (!may_be_on_gpu(given) || bounce_prepare(plan, given));
}

struct plan *plan_create(const struct plan *draft, const struct arguments *given)
{
    struct plan *plan = allocate(draft, given);
    if (!plan)
        return NULL;
    note_arguments(plan, given);
    if (plan->runner != RUN_HOST && !prepare(plan, given)) {
        plan_release(plan);
        return NULL;
    }
    plan_label(plan);
    return plan;
}

void plan_release(struct plan *plan)
{
    if (job_counter_add(&plan->holders, -1))
        return;
    run_destroy(plan->run);
    if (plan_has_user_operation(plan))
        free(plan->reducer.room);
    if (plan->input_copy)
        free(plan->input_copy);
    if (plan->bounce)
        free(plan->bounce);
    if (plan->maps.maps)
        map_store_free(&plan->maps);
    free(plan);
}

/* Returns a hash of the sizes that all ranks must agree on, or 0 if the sizes are not to be
 * compared. For a schedule that includes the size of an element, since messages are cut at
 * multiples of it. */
static uint64_t sizes_to_compare(const struct plan *plan)
{
    const struct problem *problem = &plan->problem;
    if (plan->takes_shorter || plan->runner == RUN_HOST)
        return 0;
    uint64_t sizes = problem->shape.bytes;
    if (plan->runner == RUN_SCHEDULE)
        sizes = digest_add(sizes, problem->shape.element);
    const struct block *blocks =
        problem->input_blocks ? problem->input_blocks : problem->output_blocks;
    for (int rank = 0; blocks && rank < plan->communicator->size; rank++)
        sizes = digest_add(sizes, blocks[rank].bytes);
    return sizes;
}

void plan_label(struct plan *plan)
{
    if (!plan->is_in_history)
        return;
    enum collective collective = plan->problem.shape.collective;
    /* In a barrier, the operation tells choir's own from the program's, so that they never
     * match. */
    unsigned operation = collective_reduces(collective)
                             ? plan->reducer.operation->operation
                             : collective == BARRIER && plan->is_internal;
    plan->label =
        call_label_of(signature_call(collective, plan->form, operation, plan->problem.root),
                      plan->problem.shape.bytes, sizes_to_compare(plan), choice_code(plan));
}

bool plan_has_its_operation(const struct plan *plan)
{
    int ignored;
    return operation_find(plan->key.op, &ignored) == plan->reducer.operation &&
           plan->reducer.operation->commutative == plan->problem.shape.commutative;
}

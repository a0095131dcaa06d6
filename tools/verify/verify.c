/* The verifier's top level: builds all ranks' schedules, runs them in as many orders as are needed,
 * and records the first fault. */
#include "verify/state.h"

#include "base/arithmetic.h"
#include "hierarchy/compose.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ARRIVAL_ORDERS = 5,
    MANY_RANKS = 256 /* with more ranks than this, only one random order is tried */
};

bool verifier_fail(struct verifier *v, enum fault fault, int rank, step at, const char *format, ...)
{
    static const char *const kinds[] = {
        "send",        "receive",       "copy",     "reduce",   "fold", "offload",  "node stage",
        "arrangement", "transposition", "widening", "rounding", "join", "extension"};
    if (v->fault != FAULT_NONE)
        return false;
    v->fault = fault;
    struct error_message cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    if (fault == FAULT_MEMORY)
        return error_set(v->error, "%s", cause.text);
    if (at == NO_STEP)
        return error_set(v->error, "rank %d: %s", rank, cause.text);
    return error_set(v->error, "rank %d, step %d (%s): %s", rank, at,
                     kinds[v->rank_states[rank].schedule.steps[at].kind], cause.text);
}

bool verifier_out_of_memory(struct verifier *v)
{
    return verifier_fail(v, FAULT_MEMORY, 0, NO_STEP, "out of memory");
}

void *verifier_grow(struct verifier *v, void *array, int *capacity, int needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    size_t room = larger((size_t)needed, (size_t)*capacity * 3 / 2 + 8);
    void *grown = room < INT32_MAX ? realloc(array, room * size) : NULL;
    if (grown)
        *capacity = (int)room;
    else
        verifier_out_of_memory(v);
    return grown;
}

static void free_rank_state(struct rank_state *self)
{
    schedule_destroy(&self->schedule);
    for (size_t i = 0; i < LENGTH(self->buffers); i++)
        free(self->buffers[i].ranges);
    free(self->notes.ranges);
    cache_tree_destroy(self->tree);
    free(self->neighbourhood);
    free(self->blocks);
    free(self->list);
    free(self->progress);
    free(self->finished);
    free(self->watchers);
    free(self->reserved);
    free(self->readings);
    free(self->conflicts);
}

static bool check_scratch(struct verifier *v, int rank)
{
    size_t used = v->rank_states[rank].schedule.scratch_bytes;
    /* An algorithm has two copies of its data. A part has one more to arrange its blocks, one for
     * the node's result, and three for a node's stage that goes by message. */
    size_t copies = v->test->flags & (COMPOSED | IN_PARTS | WIDENS) ? 7 : 2;
    if (used <= copies * v->data_bytes + SCRATCH_ALLOWANCE)
        return true;
    return verifier_fail(v, FAULT_SCRATCH, rank, NO_STEP,
                         "takes %zu B of scratch space for %zu B of data", used, v->data_bytes);
}

static bool build_and_run(struct verifier *v, builder *build, uint64_t *fingerprint)
{
    int ranks = v->test->ranks;
    if (!call_prepare(v))
        return false;
    for (int rank = 0; rank < ranks; rank++) {
        schedule_begin(&v->rank_states[rank].schedule, &v->rank_states[rank].problem);
        compose_all_parts(&v->rank_states[rank].schedule, build, v->test->flags);
    }
    if (!run_schedules(v))
        return false;
    for (int rank = 0; rank < ranks; rank++)
        if (!races_check(v, rank) || !check_scratch(v, rank))
            return false;
    return call_check(v, fingerprint);
}

static bool run_once(struct verifier *v, builder *build, uint64_t *fingerprint)
{
    v->rank_states = calloc((size_t)v->test->ranks, sizeof *v->rank_states);
    if (!v->rank_states)
        return verifier_out_of_memory(v);
    bool ok = build_and_run(v, build, fingerprint);
    for (int rank = 0; rank < v->test->ranks; rank++)
        free_rank_state(&v->rank_states[rank]);
    free(v->rank_states);
    return ok;
}

/* Runs the call in a fixed order with no send buffered; a barrier runs once for each TRACKED_RANKS
 * ranks. If the schedules depend on the order of arrival, it then runs them in random orders, which
 * must all give the same fingerprint. */
static bool run_in_all_orders(struct verifier *v, builder *build, uint64_t *fingerprint)
{
    do {
        if (!run_once(v, build, fingerprint))
            return false;
        v->first_tracked += TRACKED_RANKS;
    } while (v->test->collective == BARRIER && v->first_tracked < v->test->ranks);

    v->first_tracked = 0;
    v->shuffled = true;
    int orders = v->test->ranks <= MANY_RANKS ? ARRIVAL_ORDERS : 1;
    for (int order = 0; v->depends_on_arrival && order < orders; order++) {
        uint64_t again = 0;
        v->buffered = order % 2 == 0;
        if (!run_once(v, build, &again))
            return false;
        if (again != *fingerprint) {
            v->fault = FAULT_ARRIVAL;
            return error_set(v->error, "the result depends on the order of arrival");
        }
    }
    return true;
}

enum fault verify(builder *build, const struct test_case *test, struct error_message *error)
{
    uint64_t fingerprint = 0;
    return verify_order(build, test, &fingerprint, error);
}

enum fault verify_order(builder *build, const struct test_case *test, uint64_t *fingerprint,
                        struct error_message *error)
{
    struct layout *layout = test_case_layout(test);
    if (!layout) {
        error_set(error, "out of memory");
        return FAULT_MEMORY;
    }
    struct verifier v = {
        .test = test, .shape = test_case_shape(test, layout), .random = test->seed, .error = error};
    run_in_all_orders(&v, build, fingerprint);
    for (size_t i = 0; i < LENGTH(v.operands); i++)
        free(v.operands[i].ranges);
    layout_destroy(layout);
    return v.fault;
}

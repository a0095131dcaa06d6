/* Finds data races between the steps of one rank. Pairs of steps that touch the same bytes are
 * noted during the run, and afterwards the later of each pair must be found to depend on the
 * earlier.
 *
 * Two steps of a rank are ordered only by that rank's own dependencies. A round trip through
 * another rank does not count: MPI forbids a receive into bytes that a pending send still holds. */
#include "verify/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 64 /* earlier steps followed at once, a bit each */
};

static bool report(struct verifier *v, int rank, struct conflict conflict)
{
    return verifier_fail(v, FAULT_RACE, rank, conflict.later,
                         "races with step %d: they use the same bytes, one of them writes, and "
                         "neither waits for the other",
                         conflict.earlier);
}

bool races_note(struct verifier *v, int rank, step earlier, step later)
{
    struct rank_state *self = &v->rank_states[rank];
    if (earlier == NO_STEP || earlier == later || self->schedule.steps[later].after[0] == earlier ||
        (self->finished[earlier] && self->progress[earlier].known_from <= later))
        return true;
    struct conflict conflict = {earlier, later, -1};
    if (earlier > later)
        return report(v, rank, conflict);
    struct conflict *conflicts = verifier_grow(v, self->conflicts, &self->conflict_capacity,
                                               self->conflict_count + 1, sizeof conflict);
    if (!conflicts)
        return false;
    self->conflicts = conflicts;
    conflicts[self->conflict_count++] = conflict;
    return true;
}

struct predecessors {
    step after[2], behind;
};

/* Considers the BATCH steps from `first` on. For each step i up to `last`, sets before[i] to the
 * bit set of those that must finish before step i starts. */
static void find_ancestors(const struct predecessors *graph, step first, step last,
                           uint64_t *before)
{
    for (step i = first; i <= last; i++) {
        uint64_t known = graph[i].behind >= first ? before[graph[i].behind] : 0;
        for (int which = 0; which < 2; which++) {
            step after = graph[i].after[which];
            if (after >= first)
                known |= before[after] | (after - first < BATCH ? 1ULL << (after - first) : 0);
        }
        before[i] = known;
    }
}

static bool check_batches(struct verifier *v, int rank, const struct predecessors *graph,
                          uint64_t *before, int *lists)
{
    struct rank_state *self = &v->rank_states[rank];
    struct conflict *conflicts = self->conflicts;
    for (int i = 0; i < self->conflict_count; i++) {
        int *list = &lists[conflicts[i].earlier / BATCH];
        conflicts[i].next = *list;
        *list = i;
    }
    for (step first = 0; first < self->schedule.count; first += BATCH) {
        step last = NO_STEP;
        for (int i = lists[first / BATCH]; i >= 0; i = conflicts[i].next)
            last = conflicts[i].later > last ? conflicts[i].later : last;
        find_ancestors(graph, first, last, before);
        for (int i = lists[first / BATCH]; i >= 0; i = conflicts[i].next)
            if (!(before[conflicts[i].later] >> (conflicts[i].earlier - first) & 1))
                return report(v, rank, conflicts[i]);
    }
    return true;
}

bool races_check(struct verifier *v, int rank)
{
    const struct schedule *s = &v->rank_states[rank].schedule;
    if (v->rank_states[rank].conflict_count == 0)
        return true;
    size_t count = (size_t)s->count;
    size_t batches = count / BATCH + 1;
    struct predecessors *graph = calloc(count, sizeof *graph);
    uint64_t *before = calloc(count, sizeof *before);
    int *lists = malloc(batches * sizeof *lists);
    bool ok = false;
    if (graph && before && lists) {
        for (step i = 0; i < s->count; i++)
            graph[i] = (struct predecessors){{s->steps[i].after[0], s->steps[i].after[1]},
                                             s->steps[i].behind};
        memset(lists, -1, batches * sizeof *lists);
        ok = check_batches(v, rank, graph, before, lists);
    } else {
        verifier_out_of_memory(v);
    }
    free(graph);
    free(before);
    free(lists);
    return ok;
}

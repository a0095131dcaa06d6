/* Checks the list of instructions that a schedule compiles to.
 *
 * The list must start each step once, after it has waited for all that the step depends on, and
 * must leave no message in flight. Then whatever holds for the schedule's data holds for the
 * list's. Whether its waits cause a deadlock shows when run.c follows the list. */
#include "verify/state.h"

#include <stdlib.h>

enum stage {
    UNSTARTED,
    STARTED,
    FINISHED
};

static bool is_free_to_start(const struct step_record *record, const enum stage *stages)
{
    return (record->after[0] == AT_START || stages[record->after[0]] == FINISHED) &&
           (record->after[1] == AT_START || stages[record->after[1]] == FINISHED) &&
           (record->behind == AT_START || stages[record->behind] != UNSTARTED);
}

/* Marks as finished the joins before `end` whose predecessors have finished. A join has no
 * instruction of its own. */
static void pass_joins(const struct schedule *s, enum stage *stages, step end)
{
    for (step at = 0; at < end; at++)
        if (s->steps[at].kind == STEP_JOIN && is_free_to_start(&s->steps[at], stages))
            stages[at] = FINISHED;
}

static bool check(struct verifier *v, int rank, const struct instructions *list)
{
    const struct schedule *s = &v->rank_states[rank].schedule;
    enum stage stages[MOST_COMPILED_STEPS] = {UNSTARTED};
    for (const struct instruction *next = list->of; next < list->of + list->count; next++) {
        const struct step_record *record = &s->steps[next->at];
        if (!next->waits && !is_free_to_start(record, stages))
            pass_joins(s, stages, next->at);
        if (stages[next->at] != (next->waits ? STARTED : UNSTARTED) ||
            !is_free_to_start(record, stages))
            return verifier_fail(v, FAULT_MALFORMED, rank, next->at,
                                 "is out of its turn in the compiled list");
        stages[next->at] = next->waits || !step_is_asynchronous(record) ? FINISHED : STARTED;
    }
    pass_joins(s, stages, s->count);
    for (step at = 0; at < s->count; at++)
        if (stages[at] != FINISHED)
            return verifier_fail(v, FAULT_MALFORMED, rank, at,
                                 "is not finished at the end of the compiled list");
    return true;
}

bool list_compile(struct verifier *v, int rank)
{
    struct rank_state *self = &v->rank_states[rank];
    struct instructions list;
    if (!schedule_compile(&self->schedule, &list))
        return true;
    if (!(self->list = malloc(sizeof list)))
        return verifier_out_of_memory(v);
    *self->list = list;
    return check(v, rank, &list);
}

/* Compiles a schedule into a list that a plain loop can run, as libNBC does with its rounds
 * (Hoefler, Lumsdaine and Rehm 2007): post receives, send, compute, wait, and so on.
 *
 * A list waits for one message at a time, which could hold up an unrelated one and so deadlock. A
 * schedule is therefore compiled only if each message depends on all that is waited for before it.
 * Pipelines and trees that run side by side do not, and keep their dependency counts. */
#ifndef CHOIR_SCHEDULE_COMPILE_H
#define CHOIR_SCHEDULE_COMPILE_H

#include "schedule/schedule.h"

enum {
    MOST_COMPILED_STEPS = 256,
    /* Each asynchronous step is a bit in a word, and is both started and waited for. */
    MOST_ASYNCHRONOUS_STEPS = 64,
    MOST_INSTRUCTIONS = MOST_COMPILED_STEPS + MOST_ASYNCHRONOUS_STEPS
};

struct instruction {
    step at;
    bool waits; /* for the step to finish; else it starts the step */
};

struct instructions {
    int count;
    struct instruction of[MOST_INSTRUCTIONS];
};

/* Whether the step finishes only when other ranks have done their part. */
static inline bool step_is_asynchronous(const struct step_record *record)
{
    return record->kind == STEP_SEND || record->kind == STEP_RECEIVE || record->kind == STEP_NODE;
}

/* False if the schedule needs dependency counts. Joins get no instruction. */
bool schedule_compile(const struct schedule *s, struct instructions *list);

#endif

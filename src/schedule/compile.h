/* Compiles a schedule into a list that a plain loop can run, as libNBC does with its rounds
 * (Hoefler, Lumsdaine and Rehm 2007): post receives, send, compute, wait, and so on.
 *
 * The loop waits for one message at a time, which could delay the start of an unrelated message and
 * so deadlock. A schedule is therefore compiled only if each message depends on everything that the
 * list waits for before it. That is not true of pipelines, or of trees that run side by side. The
 * engine runs those by counting each step's unfinished dependencies. */
#ifndef CHOIR_SCHEDULE_COMPILE_H
#define CHOIR_SCHEDULE_COMPILE_H

#include "schedule/schedule.h"

enum {
    MOST_COMPILED_STEPS = 256,
    /* Each asynchronous step has a bit in a 64-bit mask, and takes two instructions: one starts it
     * and one waits for it. */
    MOST_ASYNCHRONOUS_STEPS = 64,
    MOST_INSTRUCTIONS = MOST_COMPILED_STEPS + MOST_ASYNCHRONOUS_STEPS
};

struct instruction {
    step at;
    bool waits; /* true to wait for the step to finish, false to start it */
};

struct instructions {
    int count;
    struct instruction of[MOST_INSTRUCTIONS];
};

/* Whether the step depends on other ranks to finish. Other steps finish as soon as they start. */
static inline bool step_is_asynchronous(const struct step_record *record)
{
    return record->kind == STEP_SEND || record->kind == STEP_RECEIVE || record->kind == STEP_NODE;
}

/* Fills `list`. Join steps get no instruction. Returns false if the schedule cannot run as a list:
 * for the reason above, or because it is too long, has more parts to come, extends itself or
 * offloads. */
bool schedule_compile(const struct schedule *s, struct instructions *list);

#endif

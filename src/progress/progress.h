/* Work that goes on after its MPI call has returned, and the waiting that drives it. */
#ifndef CHOIR_PROGRESS_PROGRESS_H
#define CHOIR_PROGRESS_PROGRESS_H

#include "base/progress.h"
#include "base/speed.h"
#include "communicator/job.h"

struct task {
    /* Runs with the progress lock held. On PROGRESS_DONE the task is off the list, and may have
     * freed itself. */
    enum progress (*advance)(struct task *task);
    struct task *next;
};

extern struct lock progress_lock;
extern atomic_size_t progress_task_count;

static inline bool progress_pending(void)
{
    return atomic_load_explicit(&progress_task_count, memory_order_acquire);
}

/* The caller holds the lock. */
void progress_add(struct task *task);

/* Advances some tasks, and all in a few polls, unless somebody is doing that already. True if any
 * moved. */
bool progress_poll(void);

/* Visits all tasks, with the lock held. */
void progress_each(void (*visit)(struct task *task, const void *state), const void *state);

/* Whether a task was added or has moved since this was last asked. */
bool progress_take_activity(void);

bool progress_rest(unsigned turns, bool nudges);

/* One turn of a wait loop that has found nothing to do. `turns` starts at 0. Once the wait is
 * longer than a short call's, each turn drives the tasks and, if it `nudges`, the host: another
 * rank may be held up by one-sided calls or messages to this one. It gives the core away when
 * others may need it. True now and then, for other rare things. */
static inline bool progress_turn(unsigned *turns, bool nudges)
{
    enum {
        TURNS_OF_A_SHORT_WAIT = 64
    };
    between_polls();
    return (++*turns >= TURNS_OF_A_SHORT_WAIT || job.oversubscribed) &&
           progress_rest(*turns, nudges);
}

static inline bool progress_idle(unsigned *turns)
{
    return progress_turn(turns, true);
}

/* One turn of a loop that waits for a task. One that calls the host anyway need not nudge it. */
static inline bool progress_drive_turn(unsigned *turns, bool nudges)
{
    if (!progress_poll()) {
        progress_turn(turns, nudges);
        return false;
    }
    *turns = 0;
    return true;
}

static inline void progress_drive(unsigned *turns)
{
    progress_drive_turn(turns, true);
}

#endif

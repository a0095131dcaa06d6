/* Tasks: work that goes on after its MPI call has returned. */
#ifndef CHOIR_PROGRESS_PROGRESS_H
#define CHOIR_PROGRESS_PROGRESS_H

#include "base/compiler.h"
#include "collective/collective.h"
#include "communicator/job.h"
#include "host/host.h"

/* Who advances a task. */
enum driver {
    BY_QUICK_POLL, /* the program, where it is too early to wonder why a call stands still */
    BY_PROGRAM,    /* the program otherwise */
    BY_HELPER,     /* which must not call the host */
    BY_THREAD      /* the helper, with CHOIR_PROGRESS=thread */
};

struct call;

struct task {
    /* Runs with the progress lock held. On PROGRESS_DONE the task is off the list, and may have
     * freed itself. */
    enum progress (*advance)(struct task *task, enum driver driver);
    struct task *next;
    struct call *calls; /* those that it has yet to complete, by their `next` */
    struct team *team;  /* whose ranks can wake a thread that sleeps on it, or NULL */
    /* Of an MPI_Comm_idup: the program's request, and that of choir's own call behind it. */
    const MPI_Request *duplicate, *behind_duplicate;
};

extern HIDDEN atomic_size_t progress_task_count;

/* This rank's. Without shared memory, it is one that no other rank can ring. */
extern HIDDEN struct bell *progress_bell;

static inline bool progress_pending(void)
{
    return atomic_load_explicit(&progress_task_count, memory_order_acquire);
}

/* From now on more than one thread may come here. */
void progress_expect_threads(void);

void progress_lock(void);
void progress_unlock(void);

/* The caller holds the lock. */
void progress_add(struct task *task);

/* Advances some tasks, and all in a few polls, unless somebody is doing that already. True if any
 * moved. */
bool progress_poll_by(enum driver driver);

static inline bool progress_poll(void)
{
    return progress_poll_by(BY_PROGRAM);
}

/* For a thread that has taken a ticket to sleep: has the tasks' peers wake it, and advances all
 * tasks once more. False if it may now sleep. */
bool progress_stays_awake(enum driver driver);

/* Whether `holds` is true of any task. It runs with the lock held. */
bool progress_any(bool (*holds)(struct task *task, const void *state), const void *state);

/* Whether a task was added or has moved since this was last asked. */
bool progress_take_activity(void);

#endif

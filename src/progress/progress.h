/* The progress engine. A task is work that goes on after its MPI call has returned: a context's
 * queue of nonblocking calls, or an MPI_Comm_idup. This module keeps the process's tasks under one
 * lock, the progress lock, and advances them whenever the program, the hook or the helper thread
 * polls. */
#ifndef CHOIR_PROGRESS_PROGRESS_H
#define CHOIR_PROGRESS_PROGRESS_H

#include "base/compiler.h"
#include "collective/collective.h"
#include "communicator/job.h"
#include "host/host.h"

/* Who is advancing a task, which decides what the task may do. */
enum driver {
    /* The program, in a poll that must be cheap: it does not check why a call is stuck. */
    BY_QUICK_POLL,
    /* The program, in any other poll. */
    BY_PROGRAM,
    /* The helper thread in its default mode, in which it must not call the host. */
    BY_HELPER,
    /* The helper thread with CHOIR_PROGRESS=thread. */
    BY_THREAD
};

struct call;

struct task {
    /* Advances the task without waiting, with the progress lock held. Once it returns PROGRESS_DONE
     * the engine does not touch the task again, so it may have freed itself. */
    enum progress (*advance)(struct task *task, enum driver driver);
    struct task *next;
    /* The calls that the task has yet to complete, linked by their `next`. */
    struct call *calls;
    /* The team whose ranks can wake a thread that sleeps while waiting for this task, or NULL. */
    struct team *team;
    /* Set only for an MPI_Comm_idup: the request that the program holds, and the request of the
     * allgather that choir runs to set up the new communicator. */
    const MPI_Request *duplicate, *behind_duplicate;
};

extern HIDDEN atomic_size_t progress_task_count;

/* This rank's doorbell, on which its threads sleep until somebody rings it (shm/doorbell.h).
 * Without shared memory, it is a private one that no other rank can ring. */
extern HIDDEN struct doorbell *progress_doorbell;

/* Whether there is any task. */
static inline bool progress_pending(void)
{
    return atomic_load_explicit(&progress_task_count, memory_order_acquire);
}

/* Makes the progress lock safe for several threads. Until this is called, it assumes one. */
void progress_expect_threads(void);

void progress_lock(void);
void progress_unlock(void);

/* Adds a task. The caller holds the progress lock. */
void progress_add(struct task *task);

/* Advances the recently active tasks and some of the others, so that a few polls reach all. Does
 * nothing if the progress lock is taken. Returns whether any task made progress. */
bool progress_poll_by(enum driver driver);

static inline bool progress_poll(void)
{
    return progress_poll_by(BY_PROGRAM);
}

/* For a thread that has taken a doorbell ticket and is about to sleep: asks the tasks' peers to
 * wake it, and advances all tasks once more. Returns false if the thread may sleep, and true if it
 * must poll again. */
bool progress_stays_awake(enum driver driver);

/* Calls `holds` for every task, with the progress lock held. Returns whether it was true of any. */
bool progress_any(bool (*holds)(struct task *task, const void *state), const void *state);

/* Returns whether a task was added or has made progress since the last call of this function. */
bool progress_take_activity(void);

#endif

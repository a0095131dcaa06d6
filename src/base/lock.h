/* A spin lock for sections of a few instructions. Where there is only one thread, it needs no
 * atomic read-modify-write. A zeroed lock is free, and safe for threads. */
#ifndef CHOIR_BASE_LOCK_H
#define CHOIR_BASE_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct lock {
    atomic_bool held;
    /* Set if only one thread at a time uses the lock. `held` is still kept, so that lock_try()
     * fails if that thread re-enters the section. */
    bool single_threaded;
};

/* Takes the lock if it is free, and returns whether it did. */
static inline bool lock_try(struct lock *lock)
{
    if (atomic_load_explicit(&lock->held, memory_order_relaxed))
        return false;
    if (!lock->single_threaded)
        return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
    atomic_store_explicit(&lock->held, true, memory_order_relaxed);
    return true;
}

static inline void lock_take(struct lock *lock)
{
    /* Yield, because the holder may need this core: a rank's threads are often bound to one. */
    while (!lock_try(lock))
        sched_yield();
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif

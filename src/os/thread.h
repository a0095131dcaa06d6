/* Starts choir's own threads, and lets them wait with a time limit. */
#ifndef CHOIR_OS_THREAD_H
#define CHOIR_OS_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

/* Starts a thread with all signals blocked, since those are the program's business. Returns whether
 * it started. */
static inline bool thread_spawn(pthread_t *spawned, void *(*body)(void *state), void *state)
{
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool runs = pthread_create(spawned, NULL, body, state) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return runs;
}

/* Waits on the semaphore for at most `milliseconds`, which is under a second. Returns whether it
 * was posted in that time. */
static inline bool thread_await(sem_t *semaphore, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_timedwait(semaphore, &until) == 0;
}

#endif

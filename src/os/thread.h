#ifndef CHOIR_OS_THREAD_H
#define CHOIR_OS_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

/* Starts a thread that takes no signals, which are the program's business. */
static inline bool thread_spawn(pthread_t *spawned, void *(*body)(void *state), void *state)
{
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool runs = pthread_create(spawned, NULL, body, state) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return runs;
}

/* Whether the semaphore was posted within that time, which is under a second. */
static inline bool thread_await(sem_t *semaphore, long milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    long nanoseconds = until.tv_nsec + milliseconds * 1000000;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_timedwait(semaphore, &until) == 0;
}

#endif

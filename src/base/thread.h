#ifndef CHOIR_BASE_THREAD_H
#define CHOIR_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Starts a thread that takes no signals, which are the program's business. */
static inline bool thread_spawn(pthread_t *spawned, void *(*body)(void *unused))
{
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool runs = pthread_create(spawned, NULL, body, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return runs;
}

#endif

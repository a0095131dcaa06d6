/* CHOIR_TIMEOUT for a call that blocks in the host, and whose ranks share no context in which to
 * wait for each other first. A thread keeps the time meanwhile. */
#ifndef CHOIR_DIAGNOSIS_WATCHDOG_H
#define CHOIR_DIAGNOSIS_WATCHDOG_H

#include "base/thread.h"

/* Zeroed, it does not run. */
struct watchdog {
    bool runs;
    const char *call;
    int rank; /* among those that make the call */
    pthread_t thread;
    sem_t stopped;
};

void watchdog_start(struct watchdog *watchdog, const char *call, int rank);
void watchdog_stop(struct watchdog *watchdog);

#endif

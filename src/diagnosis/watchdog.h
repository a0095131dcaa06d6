/* CHOIR_TIMEOUT for a call that blocks in the host, and whose ranks share no context in which to
 * wait for each other first. A thread keeps the time meanwhile. */
#ifndef CHOIR_DIAGNOSIS_WATCHDOG_H
#define CHOIR_DIAGNOSIS_WATCHDOG_H

/* Zeroed, it does not run. It lies in the caller's frame. */
struct watchdog {
    struct timer *_Atomic timer;
};

/* `rank` is this one's among those that make the call. */
void watchdog_start(struct watchdog *watchdog, const char *call, int rank);
void watchdog_stop(struct watchdog *watchdog);

#endif

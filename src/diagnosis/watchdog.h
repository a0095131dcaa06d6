/* Enforces CHOIR_TIMEOUT on a call that blocks in the host, where the ranks share no context in
 * which they could wait for each other first. MPI_Intercomm_create and MPI_Comm_create_group are
 * such calls. A thread watches the time while the host has the call. */
#ifndef CHOIR_DIAGNOSIS_WATCHDOG_H
#define CHOIR_DIAGNOSIS_WATCHDOG_H

/* A watchdog is a local variable of the caller. One that is zeroed is not running. */
struct watchdog {
    struct timer *_Atomic timer;
};

/* Starts the thread, if it can. `call` is the name for the message, and `rank` is this rank's
 * number among those that make the call. Higher ranks time out later, so that not all print the
 * message. */
void watchdog_start(struct watchdog *watchdog, const char *call, int rank);
/* Ends the thread, if one was started. */
void watchdog_stop(struct watchdog *watchdog);

#endif

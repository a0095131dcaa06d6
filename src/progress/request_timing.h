/* Times nonblocking and persistent calls for the report, whether choir or the host runs them. Each
 * call's record is kept under its request handle, and is given the time that the program spends in
 * Start, Wait and Test calls on that handle. */
#ifndef CHOIR_PROGRESS_REQUEST_TIMING_H
#define CHOIR_PROGRESS_REQUEST_TIMING_H

#include "host/host.h"
#include "recording/record.h"

/* Pauses a call's record and keeps it under `handle`. Call it just before the MPI call that made
 * the handle returns. Does nothing if `record` is NULL. */
void request_timing_add(struct open_record *record, MPI_Request handle);

/* At the end of the job, closes the records of the requests that the program never completed, or
 * completed without passing through choir. */
void request_timing_close(void);

/* The timing of one Start, Wait or Test call of the program's, on one or more handles. */
struct request_timer {
    const MPI_Request *handles;
    /* The call is MPI_Start or MPI_Startall. */
    bool starts;
    /* How many of the handles have a record, and how many of those share the time: all but the
     * inactive persistent requests. */
    int count, timed;
    /* The records, each with the index of its handle. `all` points to `few` if they fit there. */
    struct timed_request {
        int index;
        struct open_record *record;
    } * all, few[16];
};

/* Starts the clocks of the calls behind the handles. `handles` must stay valid until
 * request_timer_stop(). */
void request_timer_start(struct request_timer *timer, const MPI_Request *handles, int count,
                         bool starts);

/* Stops the clocks, dividing the time equally among the calls, and closes the records of those
 * whose handles have become null. Returns `error`, the result of the program's call. */
int request_timer_stop(struct request_timer *timer, int error);

#endif

/* For the report: follows a nonblocking or persistent call, choir's or the host's, by its handle,
 * so that it gets the time that the program spends in starts, waits and tests for it. */
#ifndef CHOIR_PROGRESS_FOLLOWED_H
#define CHOIR_PROGRESS_FOLLOWED_H

#include "host/host.h"
#include "recording/record.h"

/* The call that has made the handle is about to return. `record` may be NULL. */
void followed_add(struct open_record *record, MPI_Request handle);

/* Counts those that the program never finished, or not through choir. */
void followed_close(void);

/* One call of the program's on some handles. */
struct visit {
    const MPI_Request *handles;
    bool starts;
    int count, timed; /* all but the idle ones */
    struct visited {
        int index;
        struct open_record *record;
    } * all, few[16];
};

void visit_begin(struct visit *visit, const MPI_Request *handles, int count, bool starts);

/* Counts the calls whose handles have become null. Returns `error`. */
int visit_end(struct visit *visit, int error);

#endif

/* The format of the status table, in which a rank shows `choir status` the calls that it is in.
 * diagnosis/status.h writes the table, and the command reads it from another process.
 *
 * The table is a memory file named STATUS_TABLE_NAME, which the reader finds among the process's
 * file descriptors. So it disappears with the process, and only a user who may inspect the process
 * can read it.
 *
 * The rank does not learn of a read, and nothing is locked, so the reader may see a row that is
 * half written. All times are on the monotonic clock. */
#ifndef CHOIR_DIAGNOSIS_STATUS_TABLE_H
#define CHOIR_DIAGNOSIS_STATUS_TABLE_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define STATUS_TABLE_NAME "choir-status"

enum {
    STATUS_TABLE_FORMAT = 3, /* the version of this layout */
    STATUS_TABLE_ROWS = 4096,
    HOST_ROW = 0, /* for the call that the host is running, or was given last */
    STATUS_COMM_NAME_ROOM = 64
};

/* The call that one context is in, or the last one that it was in. */
struct status_row {
    /* The call's number in its context. It is 0 if there has been no call, or if the host's call is
     * not counted in any context. */
    _Atomic uint64_t number;
    _Atomic uint64_t bytes;
    _Atomic uint32_t call;    /* from signature_call() */
    _Atomic uint8_t inside;   /* whether the rank is still in the call */
    _Atomic uint8_t is_world; /* whether it is on MPI_COMM_WORLD */
    /* The length of the current run of quick calls, and how many more calls may end without reading
     * the clock. See status_note_end(). */
    _Atomic uint8_t quick_calls, untimed_calls;
    /* The last call whose end was timed, and the time at which it ended. */
    _Atomic uint64_t ended_number;
    _Atomic double ended;
    /* The last call that had to wait, and the time at which it began to. A call that never waits
     * does not read the clock for this. */
    _Atomic uint64_t timed_number;
    _Atomic double since;
    /* The context's identity, the same on all its ranks; 0 if there is no context. */
    _Atomic uint64_t identity;
    _Atomic int32_t size; /* the context's number of ranks */
    uint32_t next_free;   /* links the rows that have been released */
    /* The name that the program gave the communicator. It is filled in once a call has waited
     * long. */
    char name[STATUS_COMM_NAME_ROOM];
};

struct status_head {
    uint32_t format;     /* STATUS_TABLE_FORMAT */
    int32_t process;     /* the rank's process ID */
    uint64_t job;        /* the same on all ranks of one job */
    int32_t rank, ranks; /* in MPI_COMM_WORLD */
    /* How many rows have ever been in use, and the row of the call that began last. */
    _Atomic uint32_t rows_used, latest;
    _Atomic uint8_t finalizing; /* whether the program has called MPI_Finalize */
    /* For the call in HOST_ROW: the row that has its `identity` and `size`, and the time at which
     * it began if it is a blocking call. The reader completes HOST_ROW from these. */
    _Atomic uint32_t host_context_row;
    struct timespec host_start;
};

struct status_table {
    struct status_head head;
    struct status_row rows[STATUS_TABLE_ROWS];
};

#endif

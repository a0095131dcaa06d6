/* A rank's board: where it shows the calls that it is in, for `choir status`. It is a memory file
 * by the name of BOARD_NAME, which the reader finds among the process's descriptors. So it goes
 * with the process, and only who may inspect that can read it.
 *
 * Nobody is told of a read, and nothing is locked: a row may be seen half written. */
#ifndef CHOIR_DIAGNOSIS_BOARD_H
#define CHOIR_DIAGNOSIS_BOARD_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#define BOARD_NAME "choir-status"

enum {
    BOARD_FORMAT = 3,
    BOARD_ROWS = 4096,
    HOSTS_ROW = 0, /* for the call that the host has, or got last */
    BOARD_NAME_ROOM = 64
};

/* The call that one context is in, or was in last. */
struct board_row {
    _Atomic uint64_t number; /* 0 if there was none, or if the host's call is not counted */
    _Atomic uint64_t bytes;
    _Atomic uint32_t call; /* from signature_call() */
    _Atomic uint8_t inside;
    _Atomic uint8_t is_world;
    _Atomic uint8_t quick_calls, untimed_calls; /* see status_note_end() */
    _Atomic uint64_t ended_number;              /* the last call whose end was timed ... */
    _Atomic double ended;                       /* ... by the steady clock */
    /* A call reads the steady clock only once it has to wait, and only the first time. */
    _Atomic uint64_t timed_number;
    _Atomic double since;
    _Atomic uint64_t identity; /* the same on all the context's ranks; 0 if choir has none */
    _Atomic int32_t size;
    uint32_t next_free;
    char name[BOARD_NAME_ROOM]; /* the program's, once a call has waited long */
};

struct board_head {
    uint32_t format;
    int32_t process;
    uint64_t job;
    int32_t rank, ranks;
    _Atomic uint32_t rows_used, latest;
    _Atomic uint8_t finalizing;
    /* Of the call in HOSTS_ROW: the row that has its `identity` and `size`, and the steady clock.
     */
    _Atomic uint32_t hosts_context;
    struct timespec hosts_start;
};

struct board {
    struct board_head head;
    struct board_row rows[BOARD_ROWS];
};

#endif

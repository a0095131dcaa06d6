/* Keeps this rank's board (diagnosis/board.h) up to date. A call pays a few stores for it. */
#ifndef CHOIR_DIAGNOSIS_STATUS_H
#define CHOIR_DIAGNOSIS_STATUS_H

#include "collective/signature.h"
#include "diagnosis/board.h"
#include "host/host.h"

/* A context's place on the board. Without room there, it has one that nobody sees. */
struct status {
    struct board_row *row;
    uint32_t index;
};

/* Until this, and if the system refuses, nobody sees anything. */
void status_open(uint64_t job_identity);

void status_finalize(void);

struct status status_claim(void);
void status_release(struct status status);

/* Says whose row it is. */
void status_label(struct status status, uint64_t identity, int size);

/* Adds the name that the program has given to a communicator that it cannot free meanwhile. */
void status_name(struct status status, MPI_Comm comm);

extern HIDDEN struct board *status_board;

ALWAYS_INLINE void status_enter(struct status status, const struct call_label *label,
                                uint64_t number)
{
    atomic_store_explicit(&status.row->number, number, memory_order_relaxed);
    atomic_store_explicit(&status.row->bytes, label->bytes, memory_order_relaxed);
    atomic_store_explicit(&status.row->call, label->call, memory_order_relaxed);
    atomic_store_explicit(&status.row->inside, true, memory_order_relaxed);
    atomic_store_explicit(&status_board->head.latest, status.index, memory_order_relaxed);
}

__attribute__((cold)) void status_note_end(struct board_row *row);

ALWAYS_INLINE void status_leave(struct status status)
{
    struct board_row *row = status.row;
    uint8_t untimed = atomic_load_explicit(&row->untimed_calls, memory_order_relaxed);
    atomic_store_explicit(&row->inside, false, memory_order_relaxed);
    if (LIKELY(untimed--))
        atomic_store_explicit(&row->untimed_calls, untimed, memory_order_relaxed);
    else
        status_note_end(row);
}

/* The call has been waiting since `now`. */
void status_wait(struct status status, double now);

/* For a call that the host gets. `context` is the index of its context's row, or HOSTS_ROW
 * if it has none or was not examined. Nobody will tell us that a blocking call has to wait, so its
 * time is taken at the start. */
ALWAYS_INLINE void status_enter_host(MPI_Comm comm, enum form form, uint32_t context,
                                     const struct call_label *label, uint64_t number)
{
    struct board *board = status_board;
    struct board_row *row = &board->rows[HOSTS_ROW];
    atomic_store_explicit(&board->head.hosts_context, context, memory_order_relaxed);
    atomic_store_explicit(&row->is_world, comm == host.world, memory_order_relaxed);
    status_enter((struct status){row, HOSTS_ROW}, label, number);
    if (form == BLOCKING)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &board->head.hosts_start);
}

/* Returns `error`. */
ALWAYS_INLINE int status_leave_host(enum form form, int error)
{
    struct board_row *row = &status_board->rows[HOSTS_ROW];
    if (form == BLOCKING)
        atomic_store_explicit(&row->inside, false, memory_order_relaxed);
    else
        status_leave((struct status){row, HOSTS_ROW});
    return error;
}

#endif

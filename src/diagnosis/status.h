/* Keeps this rank's status table (diagnosis/status_table.h) up to date, so that `choir status` can
 * show which calls it is in. That costs a call a few stores, and nothing here can fail. */
#ifndef CHOIR_DIAGNOSIS_STATUS_H
#define CHOIR_DIAGNOSIS_STATUS_H

#include "collective/signature.h"
#include "diagnosis/status_table.h"
#include "host/host.h"

/* A context's row of the table. If the table is full or missing, this is a dummy row that no reader
 * sees. */
struct status {
    struct status_row *row;
    uint32_t index;
};

/* Creates the table. Until then, and if the system refuses, all updates go to a dummy. */
void status_open(uint64_t job_identity);

/* Shows that the program has called MPI_Finalize. */
void status_finalize(void);

/* Takes a cleared row for a new context, and gives it back. */
struct status status_claim(void);
void status_release(struct status status);

/* Writes the identity and size of the row's context. */
void status_label(struct status status, uint64_t identity, int size);

/* Copies the name that the program has given the communicator into the row. The caller makes sure
 * that the program cannot free the communicator meanwhile. */
void status_name(struct status status, MPI_Comm comm);

extern HIDDEN struct status_table *status_table;

/* Shows that the context has begun the call `number`. */
ALWAYS_INLINE void status_enter(struct status status, const struct call_label *label,
                                uint64_t number)
{
    atomic_store_explicit(&status.row->number, number, memory_order_relaxed);
    atomic_store_explicit(&status.row->bytes, label->bytes, memory_order_relaxed);
    atomic_store_explicit(&status.row->call, label->call, memory_order_relaxed);
    atomic_store_explicit(&status.row->inside, true, memory_order_relaxed);
    atomic_store_explicit(&status_table->head.latest, status.index, memory_order_relaxed);
}

/* The slow path of status_leave(), which records the time at which the call ended. */
__attribute__((cold)) void status_note_end(struct status_row *row);

/* Shows that the context's call has ended. */
ALWAYS_INLINE void status_leave(struct status status)
{
    struct status_row *row = status.row;
    uint8_t untimed = atomic_load_explicit(&row->untimed_calls, memory_order_relaxed);
    atomic_store_explicit(&row->inside, false, memory_order_relaxed);
    if (LIKELY(untimed--))
        atomic_store_explicit(&row->untimed_calls, untimed, memory_order_relaxed);
    else
        status_note_end(row);
}

/* Shows that the context's call has been waiting since `now`. */
void status_wait(struct status status, double now);

/* Shows a call that is about to go to the host. `context` is the index of its context's row, or
 * HOST_ROW if it has no context or was not examined. The host does not tell us when a blocking call
 * has to wait, so the clock is read at the start of such a call. */
ALWAYS_INLINE void status_enter_host(MPI_Comm comm, enum form form, uint32_t context,
                                     const struct call_label *label, uint64_t number)
{
    struct status_table *table = status_table;
    struct status_row *row = &table->rows[HOST_ROW];
    atomic_store_explicit(&table->head.host_context_row, context, memory_order_relaxed);
    atomic_store_explicit(&row->is_world, comm == host.world, memory_order_relaxed);
    status_enter((struct status){row, HOST_ROW}, label, number);
    if (form == BLOCKING)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &table->head.host_start);
}

/* Shows that the host's call has returned. Returns `error`. */
ALWAYS_INLINE int status_leave_host(enum form form, int error)
{
    struct status_row *row = &status_table->rows[HOST_ROW];
    if (form == BLOCKING)
        atomic_store_explicit(&row->inside, false, memory_order_relaxed);
    else
        status_leave((struct status){row, HOST_ROW});
    return error;
}

#endif

/* In a job that may pass GPU memory, a call whose buffers are not known to be ordinary memory runs
 * on bounce buffers. The host fills and empties those, so choir needs no GPU library. The other
 * ranks cannot tell.
 *
 * Every plan of such a job is laid out for the bounce buffers, in which the data lies packed. So
 * data with gaps takes this way wherever it is. */
#ifndef CHOIR_CALL_BOUNCE_H
#define CHOIR_CALL_BOUNCE_H

#include "os/ordinary_memory.h"
#include "plan/plan.h"

/* The data in one of the program's buffers. */
struct bounced_data {
    size_t count, bytes; /* 0 if there is none */
    MPI_Datatype type;
    bool is_packed;
    bool needs_own_type; /* it is a list of blocks, or the program may free `type` meanwhile */
};

/* A plan's part. It is one allocation. */
struct bounce_plan {
    struct bounced_data sent, read, written; /* the last two are in the receive buffer */
    blocking_function *run_unbounced;
    int blocks; /* of an allgatherv, if they are not packed */
    int *lengths;
    MPI_Aint displacements[];
};

/* Whether choir takes a call of this shape in such a job. All ranks agree. */
bool bounce_is_worthwhile(const struct plan *draft);

/* For a plan that is complete otherwise. False without memory. */
bool bounce_prepare(struct plan *plan, const struct arguments *given);

ALWAYS_INLINE bool bounce_can_send_from(const struct bounce_plan *bounce, const void *buffer)
{
    return !bounce->sent.bytes || (bounce->sent.is_packed && is_ordinary_memory(buffer));
}

ALWAYS_INLINE bool bounce_can_receive_into(const struct bounce_plan *bounce, const void *buffer)
{
    return !(bounce->read.bytes | bounce->written.bytes) ||
           (bounce->read.is_packed && bounce->written.is_packed && is_ordinary_memory(buffer));
}

ALWAYS_INLINE bool bounce_is_needless(const struct bounce_plan *bounce, const void *send,
                                      const void *receive)
{
    return bounce_can_send_from(bounce, send) && bounce_can_receive_into(bounce, receive);
}

/* A call's part. The functions return an MPI error code. */
struct bounce;

/* Makes the buffers, and puts them in place of the program's. Close it even if this fails. */
int bounce_open(struct bounce **opened, const struct bounce_plan *plan, const void **send,
                void **receive);
int bounce_in(struct bounce *bounce);
int bounce_out(struct bounce *bounce);
void bounce_close(struct bounce *bounce);

#endif

/* Bounce buffers, for jobs that may pass GPU memory. A call whose buffers are not known to be
 * ordinary memory runs on copies of them. The host fills and empties the copies, so choir needs no
 * GPU library. Each rank decides this for itself, and the other ranks cannot tell.
 *
 * Every plan of such a job is laid out for the bounce buffers, in which the data lies packed. So
 * data with gaps is bounced even if it is in ordinary memory. */
#ifndef CHOIR_CALL_BOUNCE_H
#define CHOIR_CALL_BOUNCE_H

#include "os/ordinary_memory.h"
#include "plan/plan.h"

/* Describes the data that is copied from or to one of the program's buffers. */
struct bounced_data {
    size_t count, bytes; /* 0 if there is none */
    MPI_Datatype type;
    bool is_packed; /* its bytes are adjacent, and begin at the buffer's address */
    /* The copy needs a datatype that choir makes, because the data is a list of blocks or because
     * the program may free `type` during the call. */
    bool needs_own_type;
};

/* What a plan knows about bouncing. It is one allocation. */
struct bounce_plan {
    /* What is copied in from the send buffer, in from the receive buffer, and out to the receive
     * buffer. */
    struct bounced_data sent, read, written;
    blocking_function *run_unbounced; /* for a call that needs no bounce buffer */
    /* The receive blocks of an allgatherv, if they are not packed: their number, their lengths in
     * elements and their displacements in bytes. */
    int blocks;
    int *lengths;
    MPI_Aint displacements[];
};

/* Whether choir takes a call of this shape in a job with GPUs, or else leaves it to the host. All
 * ranks get the same answer. */
bool bounce_is_worthwhile(const struct plan *draft);

/* Sets `bounce` in a plan that is otherwise complete, and wraps its `run_blocking`. Returns false
 * if memory runs out. */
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

/* Whether a call can run directly on these buffers of the program's. */
ALWAYS_INLINE bool bounce_is_needless(const struct bounce_plan *bounce, const void *send,
                                      const void *receive)
{
    return bounce_can_send_from(bounce, send) && bounce_can_receive_into(bounce, receive);
}

/* The bounce buffers of one call. The functions below that return an int return an MPI error
 * code. */
struct bounce;

/* Allocates the bounce buffers, and points `*send` and `*receive` at them where the program's
 * buffers cannot be used. Unless `*opened` is NULL, the caller must close it, even after a
 * failure. */
int bounce_open(struct bounce **opened, const struct bounce_plan *plan, const void **send,
                void **receive);
/* Copies the call's input into the bounce buffers. */
int bounce_in(struct bounce *bounce);
/* Copies the call's result into the program's receive buffer. */
int bounce_out(struct bounce *bounce);
void bounce_close(struct bounce *bounce);

#endif

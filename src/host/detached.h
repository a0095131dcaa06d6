/* Short messages whose completion nobody waits for.
 *
 * A host may complete even a short send only after the receiver has entered MPI, and the receiver
 * may be computing for hours. So a detached message owns its data, and is put on a list from which
 * it is freed some time after it has completed. Any thread may call these functions, even from
 * inside a callback of the host's. */
#ifndef CHOIR_HOST_DETACHED_H
#define CHOIR_HOST_DETACHED_H

#include "host/host.h"

struct detached {
    struct detached *next;
    MPI_Request request;
    _Alignas(8) char data[];
};

/* Allocates a message with `bytes` of zeroed data and a null request, for the caller to fill and
 * post. Returns NULL if memory runs out. */
struct detached *detached_create(size_t bytes);

/* Takes over a message from detached_create(), and frees it once its request is complete. */
void detach(struct detached *message);

/* Frees the messages that are complete. */
void detached_collect(void);

/* Waits briefly for the remaining messages, and cancels those that do not complete. Call it at the
 * end of the job, when all ranks are inside MPI. */
void detached_finish(void);

#endif

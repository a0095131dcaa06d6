/* Short messages whose completion no rank waits for.
 *
 * A host may complete even a short send only after the receiver has entered MPI, and the receiver
 * may be computing for hours. So such a message owns its data, and is put on a list from which it
 * is freed at some later time. Any thread may call these functions, also from a host's callback. */
#ifndef CHOIR_HOST_DETACHED_H
#define CHOIR_HOST_DETACHED_H

#include "host/host.h"

struct detached {
    struct detached *next;
    MPI_Request request;
    _Alignas(8) char data[];
};

/* A message with zeroed data and a null request, for the caller to post. NULL without memory. */
struct detached *detached_create(size_t bytes);

/* Takes over a message from detached_create(), and frees it once its request is complete. */
void detach(struct detached *message);

/* Frees the messages that are complete. */
void detached_collect(void);

/* For the end of the job, when all ranks are inside MPI: completes or cancels the rest. */
void detached_finish(void);

#endif

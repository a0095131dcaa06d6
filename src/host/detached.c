/* Keeps the list of detached messages, and frees them as they complete. */
#include "host/detached.h"

#include "host/message.h"
#include "host/simulator.h"
#include "os/clock.h"

#include <sched.h>
#include <stdatomic.h>

/* The list is lock-free, because testing a request may run a callback that re-enters this file. */
static struct detached *_Atomic unfinished;

struct detached *detached_create(size_t bytes)
{
    struct detached *message = calloc(1, sizeof *message + bytes);
    if (message)
        message->request = host.request_null;
    return message;
}

void detach(struct detached *message)
{
    message->next = unfinished;
    while (!atomic_compare_exchange_weak(&unfinished, &message->next, message))
        continue;
}

void detached_collect(void)
{
    for (struct detached *message = atomic_exchange(&unfinished, NULL), *next; message;
         message = next) {
        int done = message->request == host.request_null;
        next = message->next;
        if (done || host.Test(&message->request, &done, MPI_STATUS_IGNORE) || done)
            free(message);
        else
            detach(message);
    }
}

/* A message can remain unmatched only if the program's collective calls did not match. */
void detached_finish(void)
{
    /* Simulated ranks may be far apart in simulated time, which the real clock below does not
     * measure. So they wait without a limit. */
    if (SIMULATED)
        for (struct detached *message = unfinished; message; message = message->next)
            host.Wait(&message->request, MPI_STATUS_IGNORE);
    static const double patience = 2;
    for (double start = clock_seconds(); unfinished && clock_seconds() < start + patience;
         sched_yield())
        detached_collect();
    for (struct detached *message = unfinished; message; message = message->next) {
        host.Cancel(&message->request);
        host.Request_free(&message->request);
    }
}

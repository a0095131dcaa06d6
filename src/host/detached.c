#include "host/detached.h"

#include "host/message.h"
#include "host/simulator.h"
#include "os/clock.h"

#include <sched.h>
#include <stdatomic.h>

/* There is no lock, because a test may run a callback of the host's that comes back here. */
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

/* A message stays without a partner only after calls that did not match. */
void detached_finish(void)
{
    /* Simulated ranks may be far apart in their own time, which the clock below does not show. */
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

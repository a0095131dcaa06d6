/* Finds out whether the host refuses aliased buffers. It tries such calls once, on a communicator
 * of one rank and with a datatype of no bytes. */
#include "plan/alias.h"

#include "host/message.h"

#include <pthread.h>

/* Whether the host refused each trial call. The gather stands for all calls that only move data. */
static struct {
    bool reduce, scan, gather;
} refuses;

static void add_nothing(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
}

static void ask_host(void)
{
    MPI_Comm comm = message_self;
    MPI_Datatype empty;
    MPI_Op op;
    char buffer;
    host.Type_contiguous(0, host.byte, &empty);
    host.Type_commit(&empty);
    host.Op_create(add_nothing, true, &op);
    refuses.reduce = host.Reduce(&buffer, &buffer, 1, empty, op, 0, comm);
    refuses.scan = host.Scan(&buffer, &buffer, 1, empty, op, comm);
    refuses.gather = host.Gather(&buffer, 1, empty, &buffer, 1, empty, 0, comm);
    host.Op_free(&op);
    host.Type_free(&empty);
}

bool alias_is_refused(const struct arguments *given)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_host);
    /* There is no trial allreduce, since Open MPI would pass its error to the handler of
     * MPI_COMM_WORLD. Open MPI refuses an allreduce as it does a reduce, but lets one of a single
     * element pass. */
    if (given->collective == REDUCE || (given->collective == ALLREDUCE && given->send.count > 1))
        return refuses.reduce;
    return collective_reduces(given->collective) ? refuses.scan : refuses.gather;
}

/* The host is asked once, with such calls on a communicator of one rank and a type of no bytes. */
#include "plan/alias.h"

#include "host/message.h"

#include <pthread.h>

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
    /* Open MPI would take a refused allreduce to the world's handler, so that cannot be asked. It
     * lets one of a single element pass. */
    if (given->collective == REDUCE || (given->collective == ALLREDUCE && given->send.count > 1))
        return refuses.reduce;
    return collective_reduces(given->collective) ? refuses.scan : refuses.gather;
}

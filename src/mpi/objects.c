/* Communicators and operations, where an attribute cannot do the work. */
#include "call/communicator.h"
#include "datatype/float16.h"
#include "datatype/operation.h"
#include "mpi/entry.h"

/* While a race's request is open, MPICH puts off a communicator's end and its attributes'
 * callbacks, and a disconnect waits for ever. */
static MPI_Comm *without_races(MPI_Comm *comm)
{
    struct communicator *communicator =
        comm && *comm != host.world ? communicator_find(*comm) : NULL;
    if (communicator)
        learner_stop(communicator);
    return comm;
}

ENTRY(Comm_free, (MPI_Comm * comm), (comm))
{
    return host.Comm_free(without_races(comm));
}

ENTRY(Comm_disconnect, (MPI_Comm * comm), (comm))
{
    return HOSTS_OWN(Comm_disconnect)(without_races(comm));
}

/* Operations have no attributes, so only a wrapper can keep one alive for a call in flight. */
ENTRY(Op_free, (MPI_Op * op), (op))
{
    return operation_free(op);
}

/* So that the predefined operations work on 16-bit floats here too. */
ENTRY(Reduce_local, (const void *in, void *out, int count, MPI_Datatype handle, MPI_Op op),
      (in, out, count, handle, op))
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    if (type)
        float16_substitute(type, &op);
    return host.Reduce_local(in, out, count, handle, op);
}

/* The entry points of the MPI functions that free a reduction operation or apply it locally. */
#include "datatype/float16.h"
#include "datatype/operation.h"
#include "mpi/entry.h"

/* An operation must stay alive while a call in flight uses it. Operations have no attributes that
 * would tell choir of their end, so it takes a wrapper to put off the free. */
ENTRY(Op_free, (MPI_Op * op), (op))
{
    return operation_free(op);
}

/* This wrapper makes the predefined operations work on choir's 16-bit floats here too. */
ENTRY(Reduce_local, (const void *in, void *out, int count, MPI_Datatype handle, MPI_Op op),
      (in, out, count, handle, op))
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    if (type)
        float16_substitute(type, &op);
    return host.Reduce_local(in, out, count, handle, op);
}

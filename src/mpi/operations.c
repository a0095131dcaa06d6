/* The calls on operations. */
#include "datatype/float16.h"
#include "datatype/operation.h"
#include "mpi/entry.h"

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

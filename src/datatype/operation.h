/* choir's records of MPI operations, and reducers. A reducer binds an operation to a datatype. It
 * reduces with one of choir's kernels if the operation is predefined, and otherwise calls the
 * program's function through the host. */
#ifndef CHOIR_DATATYPE_OPERATION_H
#define CHOIR_DATATYPE_OPERATION_H

#include "datatype/datatype.h"
#include "pack/reduction.h"

struct operation_record {
    bool predefined;
    bool commutative;
    /* OPERATIONS stands for MPI_REPLACE, MPI_NO_OP and user-defined operations. */
    enum operation operation;
    MPI_Op handle;
    /* A reference count: one for the program, and one for each call in flight. */
    atomic_int holders;
};

/* The records by handle. */
extern HIDDEN struct handle_map operations;

/* Enters the predefined operations in `operations`. Returns false if memory runs out. */
bool operation_open(void);

/* The slow path of operation_find(). */
struct operation_record *operation_learn(MPI_Op handle, int *error);

/* Returns a handle's record, and makes one if necessary. For a null or invalid operation it returns
 * NULL and leaves `*error` alone. If memory runs out it returns NULL and sets `*error`. */
static inline struct operation_record *operation_find(MPI_Op handle, int *error)
{
    struct operation_record *record = handle_find(&operations, (uintptr_t)handle);
    return record && record->predefined ? record : operation_learn(handle, error);
}

/* Implements MPI_Op_free. If calls in flight hold the operation, the last of them frees it. */
int operation_free(MPI_Op *handle);

/* A `struct reduction`, together with the datatype and operation that it stands for. */
struct reducer {
    struct reduction reduction;
    struct datatype *type;
    struct operation_record *operation;
    /* The longest call for which reducer_prepare() has sized the scratch arrays of `function`, or
     * SIZE_MAX if no call needs larger ones. A plan is not resized beyond this. */
    size_t most_bytes;
    /* The remaining fields are only for a user-defined operation. */
    struct user_function function;
    /* The allocation that holds the two scratch arrays of `function`, into which operands are
     * copied if they do not have the datatype's layout. */
    char *room;
    size_t room_bytes;
    /* The first error that MPI_Reduce_local has returned in the current call. */
    int error;
};

/* Initialises a reducer, and allocates nothing. Returns false if the operation is predefined and
 * MPI does not define it on the type. */
static inline bool reducer_match(struct reducer *reducer, struct datatype *type,
                                 struct operation_record *operation)
{
    reducer->reduction = (struct reduction){
        .element = type->size, .is_slow = !operation->predefined || element_is_slow(type->element)};
    reducer->type = type;
    reducer->most_bytes = SIZE_MAX;
    reducer->operation = operation;
    if (!operation->predefined)
        return true;
    if (type->operations >> operation->operation & 1)
        reducer->reduction.kernel = kernel_combine(operation->operation, type->element);
    return reducer->reduction.kernel;
}

/* Prepares a reducer with a user-defined operation for calls of up to `bytes`. It allocates `room`,
 * which the caller must free. Returns false if memory runs out. */
bool reducer_prepare(struct reducer *reducer, size_t bytes);

/* Keeps the operation's handle valid during a call, even if the program frees it. With `pins` it
 * does the same for the datatype's handle, by creating a derived type `*pin` from it. That is
 * needed if the call is not blocking, or another thread could free the type. Returns an
 * MPI error code. reducer_release() must follow, even after a failure. */
int reducer_hold(const struct reducer *reducer, bool pins, MPI_Datatype *pin);
void reducer_release(const struct reducer *reducer, MPI_Datatype pin);

/* Runs the host's allreduce in place on `bytes` packed bytes of a buffer of the program's, from the
 * cursor on. Returns an MPI error code. */
int reducer_allreduce(struct reducer *reducer, struct cursor buffer, size_t bytes, MPI_Comm comm);

#endif

/* MPI's operations, and how one is applied to the elements of a datatype. */
#ifndef CHOIR_DATATYPE_OPERATION_H
#define CHOIR_DATATYPE_OPERATION_H

#include "datatype/datatype.h"
#include "pack/reduction.h"

struct operation_record {
    bool predefined;
    bool commutative;
    enum operation operation; /* OPERATIONS for those that are only for one-sided calls */
    MPI_Op handle;
    atomic_int holders; /* the program, and each call in flight */
};

extern HIDDEN struct handle_map operations;

/* Enters the predefined ones. False without memory. */
bool operation_open(void);

/* NULL for a null or invalid operation, and then *error is untouched, or without memory. */
struct operation_record *operation_learn(MPI_Op handle, int *error);

static inline struct operation_record *operation_find(MPI_Op handle, int *error)
{
    struct operation_record *record = handle_find(&operations, (uintptr_t)handle);
    return record && record->predefined ? record : operation_learn(handle, error);
}

/* MPI_Op_free, put off while a call holds the operation. */
int operation_free(MPI_Op *handle);

/* A reduction with the handles behind it. */
struct combiner {
    struct reduction reduction;
    struct datatype *type;
    struct operation_record *operation;
    size_t most_bytes; /* of the calls that it serves at full speed */
    /* The rest is for a user's operation. */
    struct user_function function;
    char *room;
    size_t room_bytes;
    int error; /* the first of a call */
};

/* False if MPI does not define the operation on the type. Allocates nothing. */
static inline bool combiner_match(struct combiner *combiner, struct datatype *type,
                                  struct operation_record *operation)
{
    combiner->reduction = (struct reduction){
        .element = type->size, .is_slow = !operation->predefined || element_is_slow(type->element)};
    combiner->type = type;
    combiner->most_bytes = SIZE_MAX;
    combiner->operation = operation;
    if (!operation->predefined)
        return true;
    if (type->operations >> operation->operation & 1)
        combiner->reduction.kernel = kernel_combine(operation->operation, type->element);
    return combiner->reduction.kernel;
}

/* For a user's operation on up to `bytes`: allocates `room`, for the caller to free. False without
 * memory. */
bool combiner_prepare(struct combiner *combiner, size_t bytes);

/* Keeps the handle of its operation valid during a call, whatever the program frees, and if it
 * `pins`, that of its type. Returns an MPI error code. After a failure too, release them. */
int combiner_hold(const struct combiner *combiner, bool pins, MPI_Datatype *pin);
void combiner_release(const struct combiner *combiner, MPI_Datatype pin);

/* The host's allreduce, in place, of a program's buffer. */
int combiner_allreduce(struct combiner *combiner, struct cursor buffer, size_t bytes,
                       MPI_Comm comm);

#endif

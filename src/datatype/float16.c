/* Creates the datatypes for 16-bit floats, and wraps choir's kernels for them as MPI operations. */
#include "datatype/float16.h"

#include "datatype/analysis.h"
#include "datatype/operation.h"

#include <pthread.h>

enum {
    FORMATS = 2,
    FLOAT16_OPERATIONS = OPERATION_MAX + 1
};

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
static struct datatype *_Atomic types[FORMATS];
static MPI_Op substitutes[FORMATS][FLOAT16_OPERATIONS];

/* The type consists of two MPI_BYTEs and not of a number, so that a host refuses arithmetic on it
 * instead of computing a wrong result. */
static struct datatype *make_type(enum element element)
{
    MPI_Datatype handle;
    int error = MPI_SUCCESS;
    if (host.Type_contiguous(2, host.byte, &handle) || host.Type_commit(&handle))
        return NULL;
    host.Type_set_name(handle, element == ELEMENT_FLOAT16 ? "CHOIR_FLOAT16" : "CHOIR_BFLOAT16");
    datatypes_begin_call();
    struct datatype *type = datatype_find(handle, &error);
    if (type) {
        datatype_watch(type);
        give_float16_arithmetic(type, element);
    }
    return type;
}

MPI_Datatype float16_datatype(enum element element)
{
    struct datatype *_Atomic *type = &types[element == ELEMENT_BFLOAT16];
    if (!*type) {
        pthread_mutex_lock(&making);
        if (!*type)
            *type = make_type(element);
        pthread_mutex_unlock(&making);
    }
    return *type ? (*type)->handle : host.datatype_null;
}

/* An MPI_User_function takes no extra argument, so each format and operation needs its own. */
#define FUNCTION(element, operation)                                                            \
    static void element##_##operation(void *in, void *out, int *count, MPI_Datatype *type)      \
    {                                                                                           \
        (void)type;                                                                             \
        kernel_combine(OPERATION_##operation, ELEMENT_##element)(out, in, out, (size_t)*count); \
    }
#define ENTRY(element, operation) \
    [ELEMENT_##element == ELEMENT_BFLOAT16][OPERATION_##operation] = element##_##operation,
#define EACH_OPERATION(X, element) X(element, SUM) X(element, PROD) X(element, MIN) X(element, MAX)
#define EACH_PAIR(X) EACH_OPERATION(X, FLOAT16) EACH_OPERATION(X, BFLOAT16)

EACH_PAIR(FUNCTION)
static MPI_User_function *const functions[FORMATS][FLOAT16_OPERATIONS] = {EACH_PAIR(ENTRY)};

bool float16_substitute(const struct datatype *type, MPI_Op *op)
{
    const struct operation_record *record =
        float16_is(type) ? handle_find(&operations, (uintptr_t)*op) : NULL;
    if (!record || record->operation > OPERATION_MAX)
        return false;
    bool format = type->element == ELEMENT_BFLOAT16;
    MPI_Op *substitute = &substitutes[format][record->operation];
    pthread_mutex_lock(&making);
    bool made = *substitute || !host.Op_create(functions[format][record->operation], 1, substitute);
    if (made)
        *op = *substitute;
    pthread_mutex_unlock(&making);
    return made;
}

void float16_close(void)
{
    for (int format = 0; format < FORMATS; format++) {
        struct datatype *type = atomic_exchange(&types[format], NULL);
        MPI_Datatype handle = type ? type->handle : host.datatype_null;
        if (type)
            host.Type_free(&handle);
        for (int operation = 0; operation < FLOAT16_OPERATIONS; operation++)
            if (substitutes[format][operation]) {
                host.Op_free(&substitutes[format][operation]);
                substitutes[format][operation] = 0;
            }
    }
}

#include "datatype/datatype.h"

#include "datatype/analysis.h"
#include "datatype/float16.h"
#include "host/message.h"

#include <stdlib.h>

struct handle_map datatypes;

/* MPI has no query for this, but a pack of nothing checks the type, and on our own communicator it
 * reaches no handler of the program's. */
static bool is_committed(MPI_Datatype handle)
{
    char nothing[2] = {0};
    int position = 0;
    return handle && handle != host.datatype_null &&
           host.Pack(nothing, 0, handle, nothing + 1, 1, &position, message_world) == MPI_SUCCESS;
}

struct datatype *datatype_learn(MPI_Datatype handle, int *error)
{
    if (!is_committed(handle))
        return NULL;
    struct datatype *type = calloc(1, sizeof *type);
    if (!type) {
        *error = MPI_ERR_NO_MEM;
        return NULL;
    }
    struct datatype *known = NULL;
    if (analyse_layout(handle, type) == MPI_SUCCESS) {
        if (type->predefined)
            analyse_arithmetic(handle, type);
        type->handle = handle;
        atomic_init(&type->holders, 1);
        known = handle_add(&datatypes, (uintptr_t)handle, type);
        if (!known)
            *error = MPI_ERR_NO_MEM;
    }
    if (known != type)
        free(type);
    return known;
}

void datatype_hold(struct datatype *type)
{
    if (!type->predefined)
        atomic_fetch_add_explicit(&type->holders, 1, memory_order_relaxed);
}

int datatype_release(struct datatype *type)
{
    if (type->predefined || atomic_fetch_sub_explicit(&type->holders, 1, memory_order_acq_rel) > 1)
        return MPI_SUCCESS;
    int error = host.Type_free(&type->handle);
    free(type);
    return error;
}

int datatype_forget(struct datatype *type)
{
    handle_remove(&datatypes, (uintptr_t)type->handle);
    return datatype_release(type);
}

int datatype_free(MPI_Datatype *handle)
{
    struct datatype *type = handle ? handle_find(&datatypes, (uintptr_t)*handle) : NULL;
    /* MPICH's MPI_Type_get_contents gives out a 16-bit float's own handle, to be freed again. */
    if (!type || type->predefined || float16_is(type))
        return host.Type_free(handle);
    *handle = host.datatype_null;
    return datatype_forget(type);
}

#include "datatype/datatype.h"

#include "datatype/analysis.h"
#include "datatype/recipe.h"
#include "host/attribute.h"
#include "host/message.h"

#include <stdlib.h>

struct handle_map datatypes;

static int key = MPI_KEYVAL_INVALID;

static void destroy(struct datatype *type)
{
    map_store_free(&type->maps);
    free(type);
}

void datatype_release(struct datatype *type)
{
    if (!type->predefined &&
        atomic_fetch_sub_explicit(&type->holders, 1, memory_order_acq_rel) == 1)
        destroy(type);
}

static int on_type_freed(MPI_Datatype handle, int freed_key, void *value, void *state)
{
    (void)freed_key, (void)value, (void)state;
    struct datatype *type = handle_remove(&datatypes, (uintptr_t)handle);
    if (type)
        datatype_release(type);
    return MPI_SUCCESS;
}

bool datatypes_open(void)
{
    recipes_open();
    return !host.Type_create_keyval(copy_no_type_attribute, on_type_freed, &key, NULL);
}

void datatypes_close(void)
{
    handle_clear(&datatypes, NULL);
    if (key != MPI_KEYVAL_INVALID)
        host.Type_free_keyval(&key);
}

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
    int failure = analyse_layout(handle, type);
    if (failure) {
        *error = failure;
    } else {
        if (type->predefined)
            analyse_arithmetic(handle, type);
        static _Atomic uint64_t records;
        type->handle = handle;
        type->serial = records++;
        atomic_init(&type->holders, 1);
        known = handle_add(&datatypes, (uintptr_t)handle, type);
        if (!known)
            *error = MPI_ERR_NO_MEM;
        if (known == type && !type->predefined)
            host.Type_set_attr(handle, key, NULL);
    }
    if (known != type)
        destroy(type);
    return known;
}

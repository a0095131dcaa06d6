/* Keeps the records of operations, and lets reducers call a user-defined operation on arrays that
 * have the program's layout. */
#include "datatype/operation.h"

#include "base/arithmetic.h"
#include "datatype/float16.h"

#include <limits.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 64
};

struct handle_map operations;

bool operation_open(void)
{
    const MPI_Op handles[] = {[OPERATION_SUM] = MPI_SUM,       [OPERATION_PROD] = MPI_PROD,
                              [OPERATION_MIN] = MPI_MIN,       [OPERATION_MAX] = MPI_MAX,
                              [OPERATION_LAND] = MPI_LAND,     [OPERATION_LOR] = MPI_LOR,
                              [OPERATION_LXOR] = MPI_LXOR,     [OPERATION_BAND] = MPI_BAND,
                              [OPERATION_BOR] = MPI_BOR,       [OPERATION_BXOR] = MPI_BXOR,
                              [OPERATION_MINLOC] = MPI_MINLOC, [OPERATION_MAXLOC] = MPI_MAXLOC,
                              [OPERATIONS] = MPI_REPLACE,      MPI_NO_OP};
    static struct operation_record records[LENGTH(handles)];
    for (size_t i = 0; i < LENGTH(handles); i++) {
        records[i] = (struct operation_record){.predefined = true,
                                               .commutative = true,
                                               .operation = (enum operation)smaller(i, OPERATIONS),
                                               .handle = handles[i]};
        if (!handle_add(&operations, (uintptr_t)handles[i], &records[i]))
            return false;
    }
    return true;
}

struct operation_record *operation_learn(MPI_Op handle, int *error)
{
    int commutative = 0;
    if (!handle || handle == host.op_null || host.Op_commutative(handle, &commutative))
        return NULL;
    /* The handle may have been freed without choir seeing it, and now stand for another
     * operation. */
    struct operation_record *known = handle_find(&operations, (uintptr_t)handle);
    if (known && known->commutative != (commutative != 0))
        known->commutative = commutative;
    if (known)
        return known;
    struct operation_record *record = malloc(sizeof *record);
    if (record) {
        *record = (struct operation_record){false, commutative, OPERATIONS, handle, 1};
        known = handle_add(&operations, (uintptr_t)handle, record);
    }
    if (known != record)
        free(record);
    if (!known)
        *error = MPI_ERR_NO_MEM;
    return known;
}

static int release(struct operation_record *record)
{
    if (atomic_fetch_sub_explicit(&record->holders, 1, memory_order_acq_rel) > 1)
        return MPI_SUCCESS;
    int error = host.Op_free(&record->handle);
    free(record);
    return error;
}

int operation_free(MPI_Op *handle)
{
    struct operation_record *record = handle ? handle_find(&operations, (uintptr_t)*handle) : NULL;
    /* If no call holds the operation, the host frees it at once. The record stays for the next
     * operation that gets this handle, and so do the plans that refer to it. */
    if (!record || record->predefined ||
        atomic_load_explicit(&record->holders, memory_order_acquire) == 1)
        return host.Op_free(handle);
    handle_remove(&operations, (uintptr_t)*handle);
    *handle = host.op_null;
    return release(record);
}

/* The memory that an array of elements needs when it is passed to a user's function: `bytes` in
 * all, with the array's address at offset `origin`. */
struct array_shape {
    size_t origin, bytes;
};

/* The function may assign whole structs, padding included, so the memory covers both the type's
 * bounds and its true bounds. But bounds that do not touch the data are ignored: they cannot be a
 * struct's, and with absolute addresses they may be terabytes away. */
static struct array_shape array_shape(const struct datatype *type, size_t count)
{
    const ptrdiff_t alignment = ALIGNMENT;
    ptrdiff_t run = (ptrdiff_t)(count - 1) * type->extent;
    ptrdiff_t low = type->true_lower;
    ptrdiff_t high = low + type->true_extent;
    ptrdiff_t lower = type->extent < 0 ? type->lower + type->extent : type->lower;
    ptrdiff_t upper = lower + labs(type->extent);
    if (lower <= high && upper >= low) {
        low = lower < low ? lower : low;
        high = upper > high ? upper : high;
    }
    /* The margins also cover the padding that a struct has beyond what its datatype says. */
    low = ((run < 0 ? low + run : low) & -alignment) - alignment;
    high = ((run > 0 ? high + run : high) & -alignment) + 2 * alignment;
    return (struct array_shape){(size_t)-low, (size_t)(high - low)};
}

/* MPI_Reduce_local knows how to call a function of any language. */
static void call_user(struct user_function *function, const void *left, void *right, size_t count)
{
    struct reducer *reducer =
        (struct reducer *)((char *)function - offsetof(struct reducer, function));
    int error = host.Reduce_local(left, right, (int)count, reducer->type->handle,
                                  reducer->operation->handle);
    reducer->error = reducer->error ? reducer->error : error;
}

bool reducer_prepare(struct reducer *reducer, size_t bytes)
{
    enum {
        /* The arrays are long, since each call of the function may be expensive, but both should
         * fit in the second-level cache. */
        LONGEST_ARRAY = 128 * KIB,
        SHORTEST_ARRAY = 512
    };
    const struct datatype *type = reducer->type;
    size_t each = larger(type->size, (size_t)labs(type->extent));
    bytes = power_of_two_above(larger(bytes, SHORTEST_ARRAY * type->size / each));
    size_t most = larger(smaller(LONGEST_ARRAY / each, bytes / type->size), 1);
    reducer->most_bytes = most < LONGEST_ARRAY / each ? bytes : SIZE_MAX;
    struct array_shape shape = array_shape(type, most);
    reducer->room_bytes = 2 * shape.bytes + ALIGNMENT;
    reducer->room = malloc(reducer->room_bytes);
    char *first =
        displace(reducer->room, (ptrdiff_t)(-(uintptr_t)reducer->room % ALIGNMENT + shape.origin));
    reducer->function = (struct user_function){
        call_user,    type->array, type->one_element.offset,
        type->extent, most,        {first, displace(first, (ptrdiff_t)shape.bytes)}};
    reducer->reduction.user = &reducer->function;
    return reducer->room;
}

int reducer_hold(const struct reducer *reducer, bool pins, MPI_Datatype *pin)
{
    const struct datatype *type = reducer->type;
    atomic_fetch_add_explicit(&reducer->operation->holders, 1, memory_order_relaxed);
    /* The user's function is passed the type's handle, so that must stay valid. A host keeps a type
     * alive while another type is derived from it. */
    *pin = host.datatype_null;
    return type->predefined || !pins ? MPI_SUCCESS : host.Type_contiguous(0, type->handle, pin);
}

void reducer_release(const struct reducer *reducer, MPI_Datatype pin)
{
    if (pin != host.datatype_null)
        host.Type_free(&pin);
    release(reducer->operation);
}

int reducer_allreduce(struct reducer *reducer, struct cursor buffer, size_t bytes, MPI_Comm comm)
{
    const struct datatype *type = reducer->type;
    MPI_Op op = reducer->operation->handle;
    float16_substitute(type, &op);
    char *array = displace(buffer.base, buffer.position / (ptrdiff_t)type->size * type->extent -
                                            type->one_element.offset);
    size_t count = bytes / type->size;
    int error = MPI_SUCCESS;
    for (size_t done = 0; done < count && !error; done += INT_MAX)
        error = host.Allreduce(MPI_IN_PLACE, displace(array, (ptrdiff_t)done * type->extent),
                               (int)smaller(INT_MAX, count - done), type->handle, op, comm);
    return error;
}

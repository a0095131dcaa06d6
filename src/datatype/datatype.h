/* What choir knows of a datatype. It asks the host at first use and remembers the answer until the
 * program frees the type. */
#ifndef CHOIR_DATATYPE_DATATYPE_H
#define CHOIR_DATATYPE_DATATYPE_H

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "host/host.h"
#include "pack/kind.h"
#include "pack/typemap.h"
#include "reduce/kernels.h"

struct datatype {
    size_t size;
    struct portion portion; /* one element */
    /* Any number of them, from portion.offset on. NULL if they are adjacent bytes from 0 on. */
    const struct typemap *array;
    bool dense; /* any number of elements are adjacent bytes, in the order of their signature */
    bool predefined;
    ptrdiff_t lower, extent, true_lower, true_extent;
    unsigned operations; /* a bit for each predefined one that MPI defines on it */
    enum element element;
    enum spacing spacing;
    struct map_store maps;
    MPI_Datatype handle;
    uint64_t serial;    /* no other record has had it */
    atomic_int holders; /* the host's object, and each call in flight */
};

extern HIDDEN struct handle_map datatypes;

/* False if the host fails. */
bool datatypes_open(void);
void datatypes_close(void);

/* NULL for a null, invalid or uncommitted type, and then *error is untouched, or after a
 * failure. */
struct datatype *datatype_learn(MPI_Datatype handle, int *error);

static inline struct datatype *datatype_find(MPI_Datatype handle, int *error)
{
    struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type ? type : datatype_learn(handle, error);
}

static inline bool datatype_is_flat(const struct datatype *type, size_t count)
{
    return type->dense || count == 0 || (count == 1 && !type->portion.map);
}

static inline struct portion datatype_elements(const struct datatype *type, size_t count)
{
    return (struct portion){type->portion.offset, count * type->size,
                            datatype_is_flat(type, count) ? NULL : type->array};
}

/* Keeps the record and its maps, whatever the program frees. */
static inline void datatype_hold(struct datatype *type)
{
    if (!type->predefined)
        atomic_fetch_add_explicit(&type->holders, 1, memory_order_relaxed);
}

void datatype_release(struct datatype *type);

#endif

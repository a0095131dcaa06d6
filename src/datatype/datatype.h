/* What choir knows of a datatype. It asks the host at first use and remembers the answer until the
 * program frees the type. */
#ifndef CHOIR_DATATYPE_DATATYPE_H
#define CHOIR_DATATYPE_DATATYPE_H

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "host/host.h"
#include "reduce/kernels.h"

struct datatype {
    size_t size;
    bool gapless; /* one element is `size` adjacent bytes, in the order of its signature */
    bool dense;   /* so is any number of them */
    bool predefined;
    ptrdiff_t lower, extent, true_lower, true_extent;
    unsigned operations; /* a bit for each predefined one that MPI defines on it */
    enum element element;
    MPI_Datatype handle;
    atomic_int holders; /* the program, and each call in flight that needs the handle */
};

extern struct handle_map datatypes;

/* NULL for a null, invalid or uncommitted type, and then *error is untouched, or without memory. */
struct datatype *datatype_learn(MPI_Datatype handle, int *error);

static inline struct datatype *datatype_find(MPI_Datatype handle, int *error)
{
    struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type ? type : datatype_learn(handle, error);
}

static inline bool datatype_is_flat(const struct datatype *type, size_t count)
{
    return type->dense || count == 0 || (count == 1 && type->gapless);
}

void datatype_hold(struct datatype *type);
int datatype_release(struct datatype *type);

/* The owner's release: from now on the handle finds the type no more. */
int datatype_forget(struct datatype *type);

/* MPI_Type_free, put off while a call holds the type. */
int datatype_free(MPI_Datatype *handle);

/* Between `count` elements in a program's buffer and count * size adjacent bytes. */
int datatype_pack(const struct datatype *type, const void *buffer, size_t count, void *packed);
int datatype_unpack(const struct datatype *type, const void *packed, void *buffer, size_t count);

#endif

/* What choir knows of a datatype. It asks the host at first use, and keeps the answer in a record.
 *
 * A program may free a type unseen, and get its handle again for another. An attribute would tell,
 * but costs more than a short call, and many programs make a type for each call. So a record is
 * `watched` by an attribute only once its type has been used often. Until then each call compares
 * the type's recipe with the record's. That also finds the record when the program makes the same
 * type anew. With threads, all records are watched. */
#ifndef CHOIR_DATATYPE_DATATYPE_H
#define CHOIR_DATATYPE_DATATYPE_H

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "collective/data_kind.h"
#include "datatype/recipe.h"
#include "kernels/kernels.h"
#include "pack/typemap.h"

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
    atomic_int holders; /* the map of handles, and each call in flight */
    bool is_watched;    /* true of predefined types too */
    struct recipe_text recipe;
    uint64_t checked_in; /* the last call that has compared it */
    size_t spent;        /* on such comparisons */
};

extern HIDDEN struct handle_map datatypes;
extern HIDDEN uint64_t datatypes_call;
extern HIDDEN size_t datatypes_unwatched_bytes;

/* False if the host fails. */
bool datatypes_open(void);
void datatypes_close(void);

/* Promises that one thread at a time calls MPI. */
void datatypes_expect_one_thread(void);

/* Comes before a call of the program's looks for its types. Records that were found earlier may be
 * gone afterwards, unless they are held. */
void datatypes_begin_call(void);

void datatype_watch(struct datatype *type);

/* NULL for a null, invalid or uncommitted type, and then *error is untouched, or after a
 * failure. */
struct datatype *datatype_learn(MPI_Datatype handle, int *error);

static inline struct datatype *datatype_find(MPI_Datatype handle, int *error)
{
    struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type && (type->is_watched || type->checked_in == datatypes_call)
               ? type
               : datatype_learn(handle, error);
}

/* The size of a committed type whose handle has been met but is not watched; else 0. It costs less
 * than datatype_find(). */
size_t datatype_unwatched_size(MPI_Datatype handle);

/* The record of a predefined type that has been used, or NULL. It asks the host nothing. */
static inline const struct datatype *datatype_if_predefined(MPI_Datatype handle)
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type && type->predefined ? type : NULL;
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

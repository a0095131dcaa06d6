/* choir's records of datatypes. A type is analysed at its first use, and datatype_find() then
 * returns its record, which always describes the type that the handle currently stands for.
 *
 * That takes care, because the program may free a type without choir seeing it, and get the same
 * handle for another type. An attribute's delete callback would tell, but setting one costs more
 * than a short call, and many programs make a type for each call. So a record is watched by an
 * attribute only once its type has been used often. Until then each call reads the type's contents
 * (contents.h) and compares them with the record's. That also finds the record again when the
 * program makes the same type anew. If several threads may call MPI, all records are watched. */
#ifndef CHOIR_DATATYPE_DATATYPE_H
#define CHOIR_DATATYPE_DATATYPE_H

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "collective/data_kind.h"
#include "datatype/contents.h"
#include "kernels/kernels.h"
#include "pack/typemap.h"

struct datatype {
    size_t size;
    /* Where the bytes of one element lie. Its `map` is NULL if they are contiguous. */
    struct map_range one_element;
    /* The typemap of an array of any number of elements, to be placed at `one_element.offset`.
     * NULL if such an array is contiguous and starts at offset 0. */
    const struct typemap *array;
    /* An array of any number of elements is contiguous, in the order of its type signature. */
    bool dense;
    bool predefined;
    ptrdiff_t lower, extent, true_lower, true_extent;
    /* Bit i is set if MPI defines `enum operation` i on this type. */
    unsigned operations;
    /* The kernels' element type. Valid only if `operations` is not 0. */
    enum element element;
    enum spacing spacing;
    /* Owns the typemaps above. */
    struct map_store maps;
    MPI_Datatype handle;
    /* Unique among all records of the process, so a plan can tell that its type has been
     * replaced. */
    uint64_t serial;
    /* A reference count: one for the `datatypes` map, and one for each call in flight. */
    atomic_int holders;
    /* The record can be trusted without comparing contents. Predefined types count as watched. */
    bool is_watched;
    /* The serialised contents. Empty for predefined types, and if several threads may call MPI. */
    struct contents_text contents;
    /* The value of `datatypes_call` when the contents were last compared. */
    uint64_t checked_in;
    /* The cost of those comparisons so far. Once it exceeds an attribute's, the type is watched. */
    size_t check_cost;
};

/* The records by handle. */
extern HIDDEN struct handle_map datatypes;

/* Counts the calls of datatypes_begin_call(), so that a type is compared once in each MPI call. */
extern HIDDEN uint64_t datatypes_call;

/* An estimate of the memory that the unwatched records take. */
extern HIDDEN size_t datatypes_unwatched_bytes;

/* Sets the module up at start-up. Returns false if the host fails. */
bool datatypes_open(void);
void datatypes_close(void);

/* Promises that only one thread at a time calls MPI. Only then may records go unwatched. */
void datatypes_expect_one_thread(void);

/* Call this in each MPI call of the program's, before looking up its types. It may free records
 * that were found earlier, unless they are held by datatype_hold(). */
void datatypes_begin_call(void);

/* Sets the attribute on the type, so that later calls need not compare its contents. */
void datatype_watch(struct datatype *type);

/* The slow path of datatype_find(). */
struct datatype *datatype_learn(MPI_Datatype handle, int *error);

/* Returns a handle's record, and makes one if necessary. For a null, invalid or uncommitted type it
 * returns NULL and leaves `*error` alone. After a failure it returns NULL and sets `*error`. */
static inline struct datatype *datatype_find(MPI_Datatype handle, int *error)
{
    struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type && (type->is_watched || type->checked_in == datatypes_call)
               ? type
               : datatype_learn(handle, error);
}

/* Returns the size of a committed type whose handle has an unwatched record, and 0 for any other.
 * It is cheaper than datatype_find(), since it does not read the contents. */
size_t datatype_unwatched_size(MPI_Datatype handle);

/* Returns the record of a predefined type that has been used before, and NULL for any other handle.
 * It does not call the host. */
static inline const struct datatype *datatype_if_predefined(MPI_Datatype handle)
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    return type && type->predefined ? type : NULL;
}

/* Whether `count` elements are contiguous in memory. */
static inline bool datatype_is_flat(const struct datatype *type, size_t count)
{
    return type->dense || count == 0 || (count == 1 && !type->one_element.map);
}

/* Returns where the bytes of `count` elements lie, relative to the buffer's address. */
static inline struct map_range datatype_elements(const struct datatype *type, size_t count)
{
    return (struct map_range){type->one_element.offset, count * type->size,
                              datatype_is_flat(type, count) ? NULL : type->array};
}

/* Keeps the record and its typemaps alive until datatype_release(), even if the program frees the
 * type. */
static inline void datatype_hold(struct datatype *type)
{
    if (!type->predefined)
        atomic_fetch_add_explicit(&type->holders, 1, memory_order_relaxed);
}

void datatype_release(struct datatype *type);

#endif

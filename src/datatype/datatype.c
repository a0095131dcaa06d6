/* Keeps the records of datatypes: makes them, checks that an unwatched one still describes its
 * handle, and decides when to watch it by an attribute. */
#include "datatype/datatype.h"

#include "datatype/analysis.h"
#include "host/host.h"
#include "host/message.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The fixed cost of comparing a type's contents once, and the cost of setting an attribute. The
     * unit is the time that one more byte of contents adds to a comparison. */
    COST_OF_A_CHECK = 256,
    COST_OF_AN_ATTRIBUTE = 8192,
    /* When the unwatched records take more memory than this, all of them are dropped. */
    MOST_UNWATCHED_BYTES = 2 * MIB
};

struct handle_map datatypes;
uint64_t datatypes_call = 1;
size_t datatypes_unwatched_bytes;

static int key = MPI_KEYVAL_INVALID;
static bool has_one_thread;

static void destroy(struct datatype *type)
{
    map_store_free(&type->maps);
    free(type->contents.bytes);
    free(type);
}

void datatype_release(struct datatype *type)
{
    if (!type->predefined &&
        atomic_fetch_sub_explicit(&type->holders, 1, memory_order_acq_rel) == 1)
        destroy(type);
}

/* Estimates a record's memory. The typemap of an indexed type takes several times as much as its
 * contents. */
static size_t estimated_bytes(const struct datatype *type)
{
    return 2 * sizeof *type + 6 * type->contents.room;
}

static bool may_go_unwatched(const struct datatype *type)
{
    return type->contents.length && estimated_bytes(type) <= MOST_UNWATCHED_BYTES / 2;
}

static void unwatch(struct datatype *type)
{
    type->is_watched = false;
    type->check_cost = 0;
    datatypes_unwatched_bytes += estimated_bytes(type);
}

/* The attribute's delete callback. If possible the record stays, unwatched, since the program may
 * make the same type again and get the same handle. */
static int on_type_freed(MPI_Datatype handle, int freed_key, void *value, void *state)
{
    (void)freed_key, (void)value, (void)state;
    struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    if (type && may_go_unwatched(type))
        unwatch(type);
    else if ((type = handle_remove(&datatypes, (uintptr_t)handle)))
        datatype_release(type);
    return MPI_SUCCESS;
}

void datatype_watch(struct datatype *type)
{
    if (type->is_watched || host.Type_set_attr(type->handle, key, NULL))
        return;
    type->is_watched = true;
    datatypes_unwatched_bytes -= estimated_bytes(type);
}

bool datatypes_open(void)
{
    contents_open();
    return !host.Type_create_keyval(copy_no_type_attribute, on_type_freed, &key, NULL);
}

void datatypes_expect_one_thread(void)
{
    has_one_thread = datatypes.lock.single_threaded = true;
}

static bool drop_if_unwatched(void *record)
{
    struct datatype *type = record;
    bool drops = !type->is_watched;
    if (drops)
        datatype_release(type);
    return drops;
}

static void drop_unwatched(void)
{
    handle_remove_if(&datatypes, drop_if_unwatched);
    datatypes_unwatched_bytes = 0;
}

void datatypes_close(void)
{
    drop_unwatched();
    handle_remove_if(&datatypes, NULL);
    if (key != MPI_KEYVAL_INVALID)
        host.Type_free_keyval(&key);
}

void datatypes_begin_call(void)
{
    if (!has_one_thread)
        return;
    datatypes_call++;
    if (datatypes_unwatched_bytes > MOST_UNWATCHED_BYTES)
        drop_unwatched();
}

/* MPI has no query for whether a type is committed. But a send to MPI_PROC_NULL checks the type,
 * and on choir's own communicator its error reaches no handler of the program's. */
static bool is_committed(MPI_Datatype handle)
{
    return handle && handle != host.datatype_null &&
           host.Send(&key, 1, handle, MPI_PROC_NULL, TAG_NEVER_SENT, message_world) == MPI_SUCCESS;
}

size_t datatype_unwatched_size(MPI_Datatype handle)
{
    const struct datatype *type = handle_find(&datatypes, (uintptr_t)handle);
    MPI_Count size = 0;
    if (type && !type->is_watched && is_committed(handle))
        host.Type_size_x(handle, &size);
    return (size_t)size;
}

/* Removes an outdated, unwatched record from the map. Returns it emptied for reuse, or NULL if a
 * call still holds it. */
static struct datatype *retire(struct datatype *old)
{
    handle_remove(&datatypes, (uintptr_t)old->handle);
    datatypes_unwatched_bytes -= estimated_bytes(old);
    if (atomic_load_explicit(&old->holders, memory_order_relaxed) > 1) {
        datatype_release(old);
        return NULL;
    }
    map_store_free(&old->maps);
    *old = (struct datatype){.contents = {old->contents.bytes, 0, old->contents.room}};
    return old;
}

static uint64_t new_serial(void)
{
    static _Atomic uint64_t records;
    return records++;
}

/* Fills in an empty record and enters it in the map. Returns the handle's record, which is another
 * thread's if that was quicker, or NULL with `*error` set. `type` is freed unless it is
 * returned. */
static struct datatype *describe(struct datatype *type, MPI_Datatype handle,
                                 const struct type_contents *contents, int *error)
{
    struct datatype *known = NULL;
    int failure = analyse_layout(handle, contents, type);
    if (!failure) {
        if (type->predefined)
            analyse_arithmetic(handle, type);
        type->handle = handle;
        type->serial = new_serial();
        type->is_watched = true;
        atomic_init(&type->holders, 1);
        known = handle_add(&datatypes, (uintptr_t)handle, type);
    }
    if (!known)
        *error = failure ? failure : MPI_ERR_NO_MEM;
    if (known != type)
        destroy(type);
    else if (may_go_unwatched(type))
        unwatch(type);
    else if (!type->predefined)
        host.Type_set_attr(handle, key, NULL);
    return known;
}

/* Returns the handle's existing record if that has the same contents, and otherwise a new record.
 * Returns NULL with `*error` set after a failure. */
static struct datatype *find_or_make_record(MPI_Datatype handle,
                                            const struct type_contents *contents, int *error)
{
    static struct contents_text text;
    bool is_serialised = has_one_thread && !combiner_is_predefined(contents->combiner) &&
                         contents_serialise(contents, &text);
    struct datatype *type = has_one_thread ? handle_find(&datatypes, (uintptr_t)handle) : NULL;
    if (type && is_serialised && type->contents.length == text.length &&
        memcmp(type->contents.bytes, text.bytes, text.length) == 0)
        return type;
    type = type ? retire(type) : NULL;
    if (!type && !(type = calloc(1, sizeof *type))) {
        *error = MPI_ERR_NO_MEM;
        return NULL;
    }
    /* Give each predefined child type a record, so that later comparisons need not ask the host
     * about it. */
    int ignored;
    for (size_t i = 0; i < contents->child_count; i++)
        if (type_is_predefined(contents->children[i]))
            datatype_find(contents->children[i], &ignored);
    if (is_serialised) {
        struct contents_text spare = type->contents;
        type->contents = text;
        text = spare;
    }
    return describe(type, handle, contents, error);
}

struct datatype *datatype_learn(MPI_Datatype handle, int *error)
{
    struct type_contents contents;
    if (!is_committed(handle))
        return NULL;
    int failure = contents_read(handle, &contents);
    if (failure) {
        *error = failure;
        return NULL;
    }
    struct datatype *type = find_or_make_record(handle, &contents, error);
    contents_free(&contents);
    if (type && !type->is_watched) {
        type->checked_in = datatypes_call;
        type->check_cost += COST_OF_A_CHECK + type->contents.length;
        if (type->check_cost > COST_OF_AN_ATTRIBUTE)
            datatype_watch(type);
    }
    return type;
}

/* Turns a datatype into a typemap, by recursively following its constructors (MPI 4.1, section
 * 5.1). */
#include "datatype/analysis.h"
#include "datatype/contents.h"

struct flattening {
    struct map_store *store;
    /* The highest that any constructor met so far implies. */
    enum spacing spacing;
    int error;
};

/* A flattened type: where the bytes of one element lie, and the distance to the next element. */
struct flat_type {
    struct map_range range;
    ptrdiff_t extent;
};

static struct flat_type flatten(struct flattening *state, MPI_Datatype handle);

static void note_spacing(struct flattening *state, enum spacing spacing)
{
    state->spacing = spacing > state->spacing ? spacing : state->spacing;
}

static struct map_range repeat(struct flattening *state, struct map_range body, ptrdiff_t count,
                               ptrdiff_t stride)
{
    return typemap_repeat(state->store, body, (size_t)count, stride);
}

/* Returns the layout of `count` consecutive elements of a type. */
static struct map_range adjacent(struct flattening *state, struct flat_type child, ptrdiff_t count)
{
    return repeat(state, child.range, count, child.extent);
}

/* Flattens the indexed types and struct. Their arguments are a count, then the length of each block
 * or one length for all, and then the blocks' displacements. */
static struct map_range flatten_blocks(struct flattening *state,
                                       const struct type_contents *contents)
{
    int combiner = contents->combiner;
    bool one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    bool in_extents = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    size_t count = (size_t)contents_number(contents, 0);
    size_t displacements = one_length ? 2 : 1 + count;
    struct map_list list = {.store = state->store};
    struct flat_type child = {{0}, 0};
    struct map_range block = {0};
    ptrdiff_t length = -1;
    for (size_t i = 0; i < count && !state->error; i++) {
        if (!i || (combiner == MPI_COMBINER_STRUCT &&
                   contents->children[i] != contents->children[i - 1])) {
            child = flatten(state, contents->children[i]);
            length = -1;
        }
        if (contents_number(contents, one_length ? 1 : 1 + i) != length) {
            length = contents_number(contents, one_length ? 1 : 1 + i);
            block = adjacent(state, child, length);
        }
        ptrdiff_t displacement = contents_number(contents, displacements + i);
        map_list_add(&list,
                     map_range_at(block, in_extents ? displacement * child.extent : displacement));
    }
    note_spacing(state, combiner == MPI_COMBINER_STRUCT ? SPACING_STRUCT : SPACING_INDEXED);
    return map_list_close(&list);
}

/* Returns the index of the array dimension that is `step` away from the fastest-varying one. */
static size_t dimension_at(size_t step, size_t dimensions, ptrdiff_t order)
{
    return order == MPI_ORDER_FORTRAN ? step : dimensions - 1 - step;
}

/* The arguments are n, then n sizes, n subsizes and n starts, and then the order. */
static struct map_range flatten_subarray(struct flattening *state,
                                         const struct type_contents *contents)
{
    size_t n = (size_t)contents_number(contents, 0);
    struct flat_type child = flatten(state, contents->children[0]);
    for (size_t step = 0; step < n; step++) {
        size_t sizes = 1 + dimension_at(step, n, contents_number(contents, 1 + 3 * n));
        child.range = map_range_at(adjacent(state, child, contents_number(contents, sizes + n)),
                                   contents_number(contents, sizes + 2 * n) * child.extent);
        child.extent *= contents_number(contents, sizes);
    }
    note_spacing(state, SPACING_SUBARRAY);
    return child.range;
}

/* Returns the layout of the elements that `process` gets when `size` elements are distributed
 * block-cyclically over `processes`, in blocks of `block` elements. */
static struct map_range distribute(struct flattening *state, struct flat_type child, ptrdiff_t size,
                                   ptrdiff_t block, ptrdiff_t processes, ptrdiff_t process)
{
    ptrdiff_t first = process * block;
    ptrdiff_t period = processes * block;
    ptrdiff_t whole = size >= first + block ? (size - first - block) / period + 1 : 0;
    ptrdiff_t rest = first + whole * period;
    struct map_list list = {.store = state->store};
    struct map_range blocks =
        repeat(state, adjacent(state, child, block), whole, period * child.extent);
    map_list_add(&list, map_range_at(blocks, first * child.extent));
    if (rest < size)
        map_list_add(&list, map_range_at(adjacent(state, child, size - rest), rest * child.extent));
    return map_list_close(&list);
}

static struct map_range flatten_darray(struct flattening *state,
                                       const struct type_contents *contents)
{
    size_t n = (size_t)contents_number(contents, 2);
    const size_t sizes = 3, distributions = sizes + n, blocks = sizes + 2 * n, grid = sizes + 3 * n;
    struct flat_type child = flatten(state, contents->children[0]);
    for (size_t step = 0; step < n; step++) {
        size_t d = dimension_at(step, n, contents_number(contents, grid + n));
        ptrdiff_t size = contents_number(contents, sizes + d);
        ptrdiff_t distribution = contents_number(contents, distributions + d);
        ptrdiff_t block = contents_number(contents, blocks + d);
        ptrdiff_t processes = contents_number(contents, grid + d);
        /* The grid of processes is in row-major order, whatever the array's. */
        ptrdiff_t process = contents_number(contents, 1);
        for (size_t later = d + 1; later < n; later++)
            process /= contents_number(contents, grid + later);
        if (distribution == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG)
            block = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
        child.range =
            distribute(state, child, size, block ? block : 1, processes, process % processes);
        child.extent *= size;
    }
    note_spacing(state, SPACING_SUBARRAY);
    return child.range;
}

/* Flattens a derived type. The result is empty if the constructor is unknown. */
static struct map_range flatten_derived(struct flattening *state,
                                        const struct type_contents *contents)
{
    switch (contents->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return flatten(state, contents->children[0]).range;
    case MPI_COMBINER_CONTIGUOUS:
        return adjacent(state, flatten(state, contents->children[0]), contents_number(contents, 0));
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
        struct flat_type child = flatten(state, contents->children[0]);
        ptrdiff_t unit = contents->combiner == MPI_COMBINER_VECTOR ? child.extent : 1;
        return repeat(state, adjacent(state, child, contents_number(contents, 1)),
                      contents_number(contents, 0), contents_number(contents, 2) * unit);
    }
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return flatten_blocks(state, contents);
    case MPI_COMBINER_SUBARRAY:
        return flatten_subarray(state, contents);
    case MPI_COMBINER_DARRAY:
        return flatten_darray(state, contents);
    default:
        return (struct map_range){0};
    }
}

/* The only predefined types with a gap inside are pairs of a value and an int. */
static struct map_range flatten_predefined(struct flattening *state, MPI_Datatype handle,
                                           size_t size)
{
    MPI_Count lower = 0, extent = 0;
    host.Type_get_true_extent_x(handle, &lower, &extent);
    if ((size_t)extent <= size)
        return (struct map_range){0, size, NULL};
    struct map_list list = {.store = state->store};
    map_list_add(&list, (struct map_range){0, size - sizeof(int), NULL});
    map_list_add(&list, (struct map_range){extent - (ptrdiff_t)sizeof(int), sizeof(int), NULL});
    return map_list_close(&list);
}

/* Flattens one element of any type. If following the constructor does not give the size that the
 * host reports, it falls back on probe_layout(). */
static struct map_range flatten_contents(struct flattening *state, MPI_Datatype handle,
                                         const struct type_contents *contents)
{
    MPI_Count size = 0;
    if ((state->error = host.Type_size_x(handle, &size)) || !size)
        return (struct map_range){0};
    struct map_range range = combiner_is_predefined(contents->combiner)
                                 ? flatten_predefined(state, handle, (size_t)size)
                                 : flatten_derived(state, contents);
    if (range.size != (size_t)size && !state->error && !state->store->failed)
        state->error = probe_layout(handle, state->store, &range);
    return range;
}

static struct flat_type flatten(struct flattening *state, MPI_Datatype handle)
{
    const struct datatype *known = datatype_if_predefined(handle);
    if (known)
        return (struct flat_type){known->one_element, known->extent};
    MPI_Count lower = 0, extent = 0;
    struct type_contents contents;
    if (state->error || (state->error = host.Type_get_extent_x(handle, &lower, &extent)) ||
        (state->error = contents_read(handle, &contents)))
        return (struct flat_type){{0}, 0};
    struct map_range range = flatten_contents(state, handle, &contents);
    contents_free(&contents);
    return (struct flat_type){range, (ptrdiff_t)extent};
}

/* Classifies the type's layout as an `enum spacing`. */
static enum spacing find_spacing(const struct datatype *type, enum spacing by_constructors)
{
    if (type->dense)
        return SPACING_DENSE;
    if (by_constructors != SPACING_DENSE || type->predefined)
        return type->predefined ? SPACING_STRUCT : by_constructors;
    struct map_range run = type->one_element;
    while (run.map)
        run = run.map->entries ? typemap_entry(run.map, 0) : run.map->body;
    return run.size <= LONGEST_STRIDED_RUN ? SPACING_STRIDED : SPACING_ROWS;
}

int analyse_layout(MPI_Datatype handle, const struct type_contents *contents, struct datatype *type)
{
    MPI_Count bounds[4] = {0};
    if (host.Type_get_extent_x(handle, &bounds[0], &bounds[1]) ||
        host.Type_get_true_extent_x(handle, &bounds[2], &bounds[3]))
        return MPI_ERR_TYPE;
    struct flattening state = {&type->maps, SPACING_DENSE, MPI_SUCCESS};
    type->one_element = flatten_contents(&state, handle, contents);
    type->size = type->one_element.size;
    type->lower = (ptrdiff_t)bounds[0];
    type->extent = (ptrdiff_t)bounds[1];
    type->true_lower = type->size ? (ptrdiff_t)bounds[2] : 0;
    type->true_extent = type->size ? (ptrdiff_t)bounds[3] : 0;
    type->predefined = combiner_is_predefined(contents->combiner);
    type->dense = !type->size || (!type->one_element.map && (ptrdiff_t)type->size == type->extent);
    if (type->size && (!type->dense || type->one_element.offset))
        type->array = typemap_loop(&type->maps, type->one_element, type->extent);
    type->spacing = find_spacing(type, state.spacing);
    return type->maps.failed ? MPI_ERR_NO_MEM : state.error;
}

/* Turns a datatype into a typemap, by recursively following its constructors (MPI 4.1, section
 * 5.1). */
#include "datatype/analysis.h"
#include "datatype/recipe.h"

struct flattening {
    struct map_store *store;
    /* The highest that any constructor met so far implies. */
    enum spacing spacing;
    int error;
};

/* A flattened type: where the bytes of one element lie, and the distance to the next element. */
struct flat_type {
    struct portion portion;
    ptrdiff_t extent;
};

static struct flat_type flatten(struct flattening *state, MPI_Datatype handle);

static void note_spacing(struct flattening *state, enum spacing spacing)
{
    state->spacing = spacing > state->spacing ? spacing : state->spacing;
}

static struct portion repeat(struct flattening *state, struct portion body, ptrdiff_t count,
                             ptrdiff_t stride)
{
    return typemap_repeat(state->store, body, (size_t)count, stride);
}

/* Returns the layout of `count` consecutive elements of a type. */
static struct portion adjacent(struct flattening *state, struct flat_type part, ptrdiff_t count)
{
    return repeat(state, part.portion, count, part.extent);
}

/* Flattens the indexed types and struct. Their arguments are a count, then the length of each block
 * or one length for all, and then the blocks' displacements. */
static struct portion flatten_blocks(struct flattening *state, const struct recipe *recipe)
{
    int combiner = recipe->combiner;
    bool one_length =
        combiner == MPI_COMBINER_INDEXED_BLOCK || combiner == MPI_COMBINER_HINDEXED_BLOCK;
    bool in_extents = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK;
    size_t count = (size_t)recipe_number(recipe, 0);
    size_t places = one_length ? 2 : 1 + count;
    struct map_list list = {.store = state->store};
    struct flat_type part = {{0}, 0};
    struct portion block = {0};
    ptrdiff_t length = -1;
    for (size_t i = 0; i < count && !state->error; i++) {
        if (!i || (combiner == MPI_COMBINER_STRUCT && recipe->parts[i] != recipe->parts[i - 1])) {
            part = flatten(state, recipe->parts[i]);
            length = -1;
        }
        if (recipe_number(recipe, one_length ? 1 : 1 + i) != length) {
            length = recipe_number(recipe, one_length ? 1 : 1 + i);
            block = adjacent(state, part, length);
        }
        ptrdiff_t place = recipe_number(recipe, places + i);
        map_list_add(&list, portion_at(block, in_extents ? place * part.extent : place));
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
static struct portion flatten_subarray(struct flattening *state, const struct recipe *recipe)
{
    size_t n = (size_t)recipe_number(recipe, 0);
    struct flat_type part = flatten(state, recipe->parts[0]);
    for (size_t step = 0; step < n; step++) {
        size_t sizes = 1 + dimension_at(step, n, recipe_number(recipe, 1 + 3 * n));
        part.portion = portion_at(adjacent(state, part, recipe_number(recipe, sizes + n)),
                                  recipe_number(recipe, sizes + 2 * n) * part.extent);
        part.extent *= recipe_number(recipe, sizes);
    }
    note_spacing(state, SPACING_SUBARRAY);
    return part.portion;
}

/* Returns the layout of the elements that `process` gets when `size` elements are distributed
 * block-cyclically over `processes`, in blocks of `block` elements. */
static struct portion deal(struct flattening *state, struct flat_type part, ptrdiff_t size,
                           ptrdiff_t block, ptrdiff_t processes, ptrdiff_t process)
{
    ptrdiff_t first = process * block;
    ptrdiff_t period = processes * block;
    ptrdiff_t whole = size >= first + block ? (size - first - block) / period + 1 : 0;
    ptrdiff_t rest = first + whole * period;
    struct map_list list = {.store = state->store};
    struct portion blocks =
        repeat(state, adjacent(state, part, block), whole, period * part.extent);
    map_list_add(&list, portion_at(blocks, first * part.extent));
    if (rest < size)
        map_list_add(&list, portion_at(adjacent(state, part, size - rest), rest * part.extent));
    return map_list_close(&list);
}

static struct portion flatten_darray(struct flattening *state, const struct recipe *recipe)
{
    size_t n = (size_t)recipe_number(recipe, 2);
    const size_t sizes = 3, distributions = sizes + n, blocks = sizes + 2 * n, grid = sizes + 3 * n;
    struct flat_type part = flatten(state, recipe->parts[0]);
    for (size_t step = 0; step < n; step++) {
        size_t d = dimension_at(step, n, recipe_number(recipe, grid + n));
        ptrdiff_t size = recipe_number(recipe, sizes + d);
        ptrdiff_t distribution = recipe_number(recipe, distributions + d);
        ptrdiff_t block = recipe_number(recipe, blocks + d);
        ptrdiff_t processes = recipe_number(recipe, grid + d);
        /* The grid of processes is in row-major order, whatever the array's. */
        ptrdiff_t process = recipe_number(recipe, 1);
        for (size_t later = d + 1; later < n; later++)
            process /= recipe_number(recipe, grid + later);
        if (distribution == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG)
            block = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
        part.portion = deal(state, part, size, block ? block : 1, processes, process % processes);
        part.extent *= size;
    }
    note_spacing(state, SPACING_SUBARRAY);
    return part.portion;
}

/* Flattens a derived type. The result is empty if the constructor is unknown. */
static struct portion follow(struct flattening *state, const struct recipe *recipe)
{
    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return flatten(state, recipe->parts[0]).portion;
    case MPI_COMBINER_CONTIGUOUS:
        return adjacent(state, flatten(state, recipe->parts[0]), recipe_number(recipe, 0));
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR: {
        struct flat_type part = flatten(state, recipe->parts[0]);
        ptrdiff_t unit = recipe->combiner == MPI_COMBINER_VECTOR ? part.extent : 1;
        return repeat(state, adjacent(state, part, recipe_number(recipe, 1)),
                      recipe_number(recipe, 0), recipe_number(recipe, 2) * unit);
    }
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return flatten_blocks(state, recipe);
    case MPI_COMBINER_SUBARRAY:
        return flatten_subarray(state, recipe);
    case MPI_COMBINER_DARRAY:
        return flatten_darray(state, recipe);
    default:
        return (struct portion){0};
    }
}

/* The only predefined types with a gap inside are pairs of a value and an int. */
static struct portion flatten_predefined(struct flattening *state, MPI_Datatype handle, size_t size)
{
    MPI_Count lower = 0, extent = 0;
    host.Type_get_true_extent_x(handle, &lower, &extent);
    if ((size_t)extent <= size)
        return (struct portion){0, size, NULL};
    struct map_list list = {.store = state->store};
    map_list_add(&list, (struct portion){0, size - sizeof(int), NULL});
    map_list_add(&list, (struct portion){extent - (ptrdiff_t)sizeof(int), sizeof(int), NULL});
    return map_list_close(&list);
}

/* Flattens one element of any type. If following the constructor does not give the size that the
 * host reports, it falls back on probe_layout(). */
static struct portion flatten_recipe(struct flattening *state, MPI_Datatype handle,
                                     const struct recipe *recipe)
{
    MPI_Count size = 0;
    if ((state->error = host.Type_size_x(handle, &size)) || !size)
        return (struct portion){0};
    struct portion portion = combiner_is_predefined(recipe->combiner)
                                 ? flatten_predefined(state, handle, (size_t)size)
                                 : follow(state, recipe);
    if (portion.size != (size_t)size && !state->error && !state->store->failed)
        state->error = probe_layout(handle, state->store, &portion);
    return portion;
}

static struct flat_type flatten(struct flattening *state, MPI_Datatype handle)
{
    const struct datatype *known = datatype_if_predefined(handle);
    if (known)
        return (struct flat_type){known->portion, known->extent};
    MPI_Count lower = 0, extent = 0;
    struct recipe recipe;
    if (state->error || (state->error = host.Type_get_extent_x(handle, &lower, &extent)) ||
        (state->error = recipe_read(handle, &recipe)))
        return (struct flat_type){{0}, 0};
    struct portion portion = flatten_recipe(state, handle, &recipe);
    recipe_free(&recipe);
    return (struct flat_type){portion, (ptrdiff_t)extent};
}

/* Classifies the type's layout as an `enum spacing`. */
static enum spacing find_spacing(const struct datatype *type, enum spacing by_constructors)
{
    if (type->dense)
        return SPACING_DENSE;
    if (by_constructors != SPACING_DENSE || type->predefined)
        return type->predefined ? SPACING_STRUCT : by_constructors;
    struct portion run = type->portion;
    while (run.map)
        run = run.map->entries ? typemap_entry(run.map, 0) : run.map->body;
    return run.size <= LONGEST_STRIDED_RUN ? SPACING_STRIDED : SPACING_ROWS;
}

int analyse_layout(MPI_Datatype handle, const struct recipe *recipe, struct datatype *type)
{
    MPI_Count bounds[4] = {0};
    if (host.Type_get_extent_x(handle, &bounds[0], &bounds[1]) ||
        host.Type_get_true_extent_x(handle, &bounds[2], &bounds[3]))
        return MPI_ERR_TYPE;
    struct flattening state = {&type->maps, SPACING_DENSE, MPI_SUCCESS};
    type->portion = flatten_recipe(&state, handle, recipe);
    type->size = type->portion.size;
    type->lower = (ptrdiff_t)bounds[0];
    type->extent = (ptrdiff_t)bounds[1];
    type->true_lower = type->size ? (ptrdiff_t)bounds[2] : 0;
    type->true_extent = type->size ? (ptrdiff_t)bounds[3] : 0;
    type->predefined = combiner_is_predefined(recipe->combiner);
    type->dense = !type->size || (!type->portion.map && (ptrdiff_t)type->size == type->extent);
    if (type->size && (!type->dense || type->portion.offset))
        type->array = typemap_loop(&type->maps, type->portion, type->extent);
    type->spacing = find_spacing(type, state.spacing);
    return type->maps.failed ? MPI_ERR_NO_MEM : state.error;
}

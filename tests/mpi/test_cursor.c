/* Tests the datatype cursor against the host's MPI_Pack and MPI_Unpack, on seeded random nested
 * types. This program has its own copy of the code that flattens a type. */
#include "datatype/analysis.h"

#include "datatype/contents.h"
#include "harness/harness.h"
#include "host/message.h"
#include "pack/cursor.h"

#include <stdlib.h>

enum {
    MOST_BLOCKS = 5,
    MOST_DIMENSIONS = 3,
    CUT_EVERYWHERE_UP_TO = 700,
    MOST_BYTES = 1 << 20
};

struct handle_map datatypes; /* It stays empty. */

static uint64_t dice;

static MPI_Datatype random_type(int depth);

static ptrdiff_t extent_of(MPI_Datatype type)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type, &lower, &extent);
    return extent;
}

static void release(MPI_Datatype type)
{
    if (!type_is_predefined(type))
        MPI_Type_free(&type);
}

/* Now and then long enough for the paths that take long runs. */
static int random_length(void)
{
    return draw(&dice, 12) ? 1 + draw(&dice, 4) : 1 + draw(&dice, 300);
}

/* Blocks that do not overlap, in any order, some of them empty. */
static int random_blocks(int *lengths, int *places, bool equal)
{
    int count = 1 + draw(&dice, MOST_BLOCKS), place = draw(&dice, 7) - 3;
    for (int i = 0; i < count; i++) {
        lengths[i] = i && equal ? lengths[0] : i && !draw(&dice, 6) ? 0 : random_length();
        places[i] = place;
        place += lengths[i] + draw(&dice, 3);
    }
    int other = draw(&dice, count), length = lengths[0];
    place = places[0];
    lengths[0] = lengths[other], places[0] = places[other];
    lengths[other] = length, places[other] = place;
    return count;
}

static MPI_Datatype random_indexed(MPI_Datatype child)
{
    int constructor = draw(&dice, 4 + HAS_LARGE_COUNTS), lengths[MOST_BLOCKS], places[MOST_BLOCKS];
    int count = random_blocks(lengths, places, constructor == 2 || constructor == 3);
    MPI_Aint addresses[MOST_BLOCKS];
    for (int i = 0; i < count; i++)
        addresses[i] = places[i] * extent_of(child);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (constructor == 0)
        MPI_Type_indexed(count, lengths, places, child, &type);
    else if (constructor == 1)
        MPI_Type_create_hindexed(count, lengths, addresses, child, &type);
    else if (constructor == 2)
        MPI_Type_create_indexed_block(count, lengths[0], places, child, &type);
    else if (constructor == 3)
        MPI_Type_create_hindexed_block(count, lengths[0], addresses, child, &type);
#if HAS_LARGE_COUNTS
    MPI_Count large[2][MOST_BLOCKS];
    for (int i = 0; i < count; i++)
        large[0][i] = lengths[i], large[1][i] = places[i];
    if (constructor == 4)
        MPI_Type_indexed_c(count, large[0], large[1], child, &type);
#endif
    return type;
}

static MPI_Datatype random_struct(int depth)
{
    int count = 1 + draw(&dice, MOST_BLOCKS), lengths[MOST_BLOCKS];
    MPI_Aint places[MOST_BLOCKS], place = draw(&dice, 32) - 16;
    MPI_Datatype children[MOST_BLOCKS], type;
    for (int i = 0; i < count; i++) {
        children[i] = random_type(draw(&dice, depth));
        lengths[i] = 1 + draw(&dice, 3);
        places[i] = place;
        place += lengths[i] * extent_of(children[i]) + draw(&dice, 2) * draw(&dice, 9);
    }
    MPI_Type_create_struct(count, lengths, places, children, &type);
    for (int i = 0; i < count; i++)
        release(children[i]);
    return type;
}

static MPI_Datatype random_subarray(MPI_Datatype child, int order)
{
    int dimensions = 1 + draw(&dice, MOST_DIMENSIONS);
    int sizes[MOST_DIMENSIONS], inside[MOST_DIMENSIONS], starts[MOST_DIMENSIONS];
    MPI_Count large[3][MOST_DIMENSIONS];
    for (int d = 0; d < dimensions; d++) {
        large[1][d] = inside[d] = d ? 1 + draw(&dice, 4) : random_length();
        large[2][d] = starts[d] = draw(&dice, 2);
        large[0][d] = sizes[d] = starts[d] + inside[d] + draw(&dice, 2);
    }
    MPI_Datatype type;
#if HAS_LARGE_COUNTS
    if (draw(&dice, 2)) {
        MPI_Type_create_subarray_c(dimensions, large[0], large[1], large[2], order, child, &type);
        return type;
    }
#endif
    (void)large;
    MPI_Type_create_subarray(dimensions, sizes, inside, starts, order, child, &type);
    return type;
}

static MPI_Datatype random_darray(MPI_Datatype child, int order)
{
    const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    int dimensions = 1 + draw(&dice, MOST_DIMENSIONS), processes = 1;
    int sizes[MOST_DIMENSIONS], how[MOST_DIMENSIONS], blocks[MOST_DIMENSIONS],
        grid[MOST_DIMENSIONS];
    for (int d = 0; d < dimensions; d++) {
        how[d] = distributions[draw(&dice, 3)];
        grid[d] = how[d] == MPI_DISTRIBUTE_NONE ? 1 : 1 + draw(&dice, 3);
        sizes[d] = 3 * grid[d] + draw(&dice, 8);
        blocks[d] = how[d] == MPI_DISTRIBUTE_CYCLIC && draw(&dice, 2) ? 1 + draw(&dice, 3)
                                                                      : MPI_DISTRIBUTE_DFLT_DARG;
        processes *= grid[d];
    }
    MPI_Datatype type;
    MPI_Type_create_darray(processes, draw(&dice, processes), dimensions, sizes, how, blocks, grid,
                           order, child, &type);
    return type;
}

static MPI_Datatype random_vector(MPI_Datatype child)
{
    int count = random_length(), length = random_length();
    /* Open MPI 4.1 takes a stride of -1 byte for a dense type. */
    int stride = draw(&dice, 4) ? length + draw(&dice, 3) : -length - 1 - draw(&dice, 3);
    MPI_Datatype type;
    if (draw(&dice, 2))
        MPI_Type_create_hvector(count, length, stride * extent_of(child), child, &type);
#if HAS_LARGE_COUNTS
    else if (draw(&dice, 2))
        MPI_Type_vector_c(count, length, stride, child, &type);
#endif
    else
        MPI_Type_vector(count, length, stride, child, &type);
    return type;
}

/* Open MPI 5.0 packs a vector of complex numbers that were resized to leave gaps as if it had
 * none. */
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION == 5
#define WIDEST MPI_DOUBLE
#else
#define WIDEST MPI_C_DOUBLE_COMPLEX
#endif

static MPI_Datatype random_type(int depth)
{
    const MPI_Datatype named[] = {MPI_CHAR,   MPI_SHORT,     MPI_INT,        MPI_DOUBLE,
                                  MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT, WIDEST};
    if (!depth)
        return named[draw(&dice, LENGTH(named))];
    int constructor = draw(&dice, 10), order = draw(&dice, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    if (constructor == 0)
        return random_struct(depth);
    MPI_Datatype child = random_type(depth - 1), type;
    MPI_Aint lower, extent;
    MPI_Type_get_extent(child, &lower, &extent);
    if (constructor == 1)
        MPI_Type_contiguous(random_length(), child, &type);
    else if (constructor == 2)
        MPI_Type_dup(child, &type);
    else if (constructor == 3)
        MPI_Type_create_resized(child, lower - draw(&dice, 3), extent + draw(&dice, 9), &type);
    else if (constructor == 4)
        type = random_subarray(child, order);
    else if (constructor == 5)
        type = random_darray(child, order);
    else
        type = constructor < 8 ? random_vector(child) : random_indexed(child);
    release(child);
    return type;
}

struct subject {
    struct datatype type, twin; /* the same maps twice, which the cursor takes for different */
    int count;
    size_t bytes, span;
    ptrdiff_t origin;
    char *memory, *packed; /* random bytes, and what the host packs of them */
    char *unpacked;        /* what the host unpacks of that into zeros; NULL if bytes overlap */
};

static struct cursor cursor_in(const struct subject *s, bool twin, char *memory, size_t position)
{
    struct map_range all = datatype_elements(twin ? &s->twin : &s->type, (size_t)s->count);
    struct cursor start = {displace(memory, s->origin + all.offset), all.map, 0};
    return cursor_at(start, (ptrdiff_t)position);
}

static void ask_host(struct subject *s, MPI_Datatype handle)
{
    s->memory = allocate(s->span, 1);
    s->unpacked = allocate(s->span, 1);
    s->packed = allocate(s->bytes, 1);
    for (size_t i = 0; i < s->span; i++)
        s->memory[i] = (char)(1 + mix(dice, i) % 255);
    int position = 0;
    MPI_Pack(displace(s->memory, s->origin), s->count, handle, s->packed, (int)s->bytes, &position,
             MPI_COMM_WORLD);
    position = 0;
    MPI_Unpack(s->packed, (int)s->bytes, &position, displace(s->unpacked, s->origin), s->count,
               handle, MPI_COMM_WORLD);
    size_t written = 0;
    for (size_t i = 0; i < s->span; i++)
        written += s->unpacked[i] != 0;
    if (written != s->bytes) {
        free(s->unpacked);
        s->unpacked = NULL;
    }
}

/* Packs and unpacks the data in three ranges, split at `cut` and `end`. The last range goes first,
 * so that one that wrote beyond its end would show. */
static void try_cuts(const struct subject *s, size_t cut, size_t end, char *room)
{
    const size_t edges[] = {s->bytes, end, cut, 0};
    memset(room, 0, s->bytes + 1);
    for (int i = 0; i < 3; i++)
        cursor_pack(room + edges[i + 1], cursor_in(s, false, s->memory, edges[i + 1]),
                    edges[i] - edges[i + 1]);
    expect(!memcmp(room, s->packed, s->bytes) && !room[s->bytes], "packing, cut at %zu and %zu",
           cut, end);
    for (int mapped = 0; s->unpacked && mapped < 3; mapped++) {
        memset(room, 0, s->span);
        for (int i = 0; i < 3; i++) {
            size_t at = edges[i + 1];
            cursor_copy(cursor_in(s, false, room, at),
                        mapped ? cursor_in(s, mapped == 2, s->memory, at)
                               : cursor_flat(s->packed + at),
                        edges[i] - at);
        }
        expect(!memcmp(room, s->unpacked, s->span), "unpacking, cut at %zu and %zu", cut, end);
    }
}

static void try_subject(const struct subject *s)
{
    char *room = allocate(larger(s->span, s->bytes) + 1, 1);
    bool everywhere = s->bytes <= CUT_EVERYWHERE_UP_TO;
    for (size_t i = 0; i <= (everywhere ? s->bytes : 5); i++) {
        size_t cut = everywhere ? i : (size_t)draw(&dice, (int)s->bytes);
        try_cuts(s, cut, cut + (size_t)draw(&dice, (int)(s->bytes - cut + 1)), room);
    }
    free(room);
}

/* Tests one type. Returns false, without testing it, if it is empty, too large or has a negative
 * extent. */
static bool try_type(MPI_Datatype handle, bool probed)
{
    MPI_Count size, lower, extent;
    MPI_Type_size_x(handle, &size);
    MPI_Type_get_true_extent_x(handle, &lower, &extent);
    struct subject s = {.count = 1 + draw(&dice, 3) * draw(&dice, 9), .origin = (ptrdiff_t)-lower};
    s.bytes = (size_t)(size * s.count);
    s.span = (size_t)(extent + (s.count - 1) * extent_of(handle));
    if (!size || extent_of(handle) < 0 || larger(s.span, s.bytes) > MOST_BYTES)
        return false;
    MPI_Type_commit(&handle);
    struct type_contents contents;
    expect_equal(contents_read(handle, &contents), MPI_SUCCESS);
    expect_equal(analyse_layout(handle, &contents, &s.type), MPI_SUCCESS);
    expect_equal((long long)s.type.size, size);
    if (probed) {
        expect_equal(probe_layout(handle, &s.type.maps, &s.type.one_element), MPI_SUCCESS);
        s.type.array = typemap_loop(&s.type.maps, s.type.one_element, s.type.extent);
    }
    expect_equal(analyse_layout(handle, &contents, &s.twin), MPI_SUCCESS);
    contents_free(&contents);
    ask_host(&s, handle);
    try_subject(&s);
    map_store_free(&s.type.maps);
    map_store_free(&s.twin.maps);
    free(s.memory);
    free(s.packed);
    free(s.unpacked);
    return true;
}

static void random_nested_types(void)
{
    struct error_message error;
    expect(host_open(&error), "%s", error.text);
    message_world = MPI_COMM_WORLD;
    contents_open();
    kernels_select(SIMD_BEST);
    long first = option("seed", 0), types = option("types", 3000), tried = 0;
    for (long seed = first; seed < first + types; seed++) {
        describe("seed %ld", seed);
        dice = (uint64_t)seed;
        MPI_Datatype type = random_type(1 + draw(&dice, 3));
        tried += try_type(type, seed % 10 == 9);
        release(type);
    }
    expect(2 * tried > types, "only %ld types were tried", tried);
}

HARNESS_MAIN(CASE(random_nested_types))

/* Finds the host's 16-bit float types, builds the derived datatypes, and implements the
 * user-defined sum. */
#include "measure/datatype.h"

#include "base/arithmetic.h"
#include "os/clock.h"

#include <choir.h>
#include <stdlib.h>
#include <string.h>

/* Returns whether the host gets 1 + 1 = 2 in this type, given the bit patterns of 1 and 2. The test
 * is needed because hosts define 16-bit types that they cannot sum, or that have another size. */
static bool host_sums(MPI_Datatype type, uint16_t one, uint16_t two)
{
    MPI_Count size = 0;
    uint16_t sum = one;
    MPI_Comm self = MPI_COMM_SELF;
    host.Comm_set_errhandler(host.world, MPI_ERRORS_RETURN);
    host.Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    bool sums = host.Type_size_x(type, &size) == MPI_SUCCESS && size == sizeof sum &&
                host.Reduce_local(&one, &sum, 1, type, MPI_SUM) == MPI_SUCCESS && sum == two;
    host.Comm_set_errhandler(host.world, MPI_ERRORS_ARE_FATAL);
    host.Comm_set_errhandler(self, MPI_ERRORS_ARE_FATAL);
    return sums;
}

/* Returns the host's float16 or bfloat16 type, or the null datatype. It tries known handles instead
 * of names from mpi.h, because the header that we were built with may be older than the host. */
static MPI_Datatype host_half(enum value_type type)
{
#if defined(OPEN_MPI)
    const MPI_Datatype known[] = {type == TYPE_FLOAT16 ? host_global("ompi_mpi_short_float")
                                                       : NULL};
#elif defined(MPI_ABI_VERSION) || defined(CHOIR_SIMULATED)
    const MPI_Datatype known[] = {0};
#else
    /* MPICH 4.0 aborts in host_sums(), where other hosts return an error. */
    if (strncmp(job.host_name, "MPICH ", 6) == 0 && strtol(job.host_name + 6, NULL, 10) < 5)
        return host.datatype_null;
    /* All hosts of this ABI share one handle for float16. MPICH and Intel MPI each have their own
     * for bfloat16. */
    const MPI_Datatype known[] = {type == TYPE_FLOAT16 ? 0x4c000246 : 0x4c00024c,
                                  type == TYPE_FLOAT16 ? 0 : 0x4c000247};
#endif
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i] && host_sums(known[i], type == TYPE_FLOAT16 ? 0x3c00 : 0x3f80, 0x4000))
            return known[i];
    return host.datatype_null;
}

MPI_Datatype datatype_of(const struct host *side, enum value_type type)
{
    switch (type) {
    case TYPE_DOUBLE:
        return MPI_DOUBLE;
    case TYPE_FLOAT:
        return MPI_FLOAT;
    case TYPE_INT:
        return MPI_INT;
    case TYPE_FLOAT16:
        return side == &host ? host_half(type) : CHOIR_FLOAT16;
    case TYPE_BFLOAT16:
        return side == &host ? host_half(type) : CHOIR_BFLOAT16;
    default:
        return host.byte;
    }
}

enum {
    LONGEST_INDEXED_RUN = 16, /* doubles */
    LONGEST_INDEXED_GAP = 4
};

/* Returns an edge length for arranging `count` elements in a square or cube. That is the least
 * power of two that reaches the square or cube root of `count` or, if it does not divide `count`,
 * the largest power of two that does. */
static int edge_length(int count, int dimensions)
{
    int side = 1;
    for (size_t volume = 1; volume < (size_t)count && count % (2 * side) == 0; side *= 2)
        volume <<= dimensions;
    return side;
}

/* Makes a type for the interior of a three-dimensional grid with one layer of ghost cells. */
static void make_subarray(int doubles, MPI_Datatype *type)
{
    int row = edge_length(doubles, 3);
    int rows = edge_length(doubles / row, 2);
    int inside[] = {doubles / row / rows, rows, row};
    host.Type_create_subarray(3, (int[]){inside[0] + 2, rows + 2, row + 2}, inside,
                              (int[]){1, 1, 1}, MPI_ORDER_C, MPI_DOUBLE, type);
}

/* Makes a type with runs and gaps of pseudo-random lengths, which are the same on every rank. */
static void make_indexed(int doubles, MPI_Datatype *type)
{
    int *lengths = job_allocate(2 * (size_t)doubles, sizeof *lengths);
    int *places = lengths + doubles;
    int runs = 0;
    for (int left = doubles, place = 0; left; left -= lengths[runs++]) {
        uint64_t random_bits = scramble((uint64_t)runs);
        lengths[runs] = (int)smaller((size_t)left, 1 + random_bits % LONGEST_INDEXED_RUN);
        places[runs] = place;
        place += lengths[runs] + 1 + (int)(random_bits >> 32 & (LONGEST_INDEXED_GAP - 1));
    }
    host.Type_indexed(runs, lengths, places, MPI_DOUBLE, type);
    free(lengths);
}

static void make_record(MPI_Datatype *type)
{
    struct particle {
        int id;
        double mass;
        float charge;
    };
    const MPI_Aint places[] = {offsetof(struct particle, id), offsetof(struct particle, mass),
                               offsetof(struct particle, charge)};
    host.Type_create_struct(3, (int[]){1, 1, 1}, places,
                            (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_FLOAT}, type);
}

struct sized_type derived_type_create(enum spacing spacing, size_t bytes)
{
    int doubles = (int)(bytes / sizeof(double));
    int row = spacing == SPACING_ROWS ? edge_length(doubles, 2) : 1;
    MPI_Datatype inner;
    if (spacing == SPACING_SUBARRAY)
        make_subarray(doubles, &inner);
    else if (spacing == SPACING_INDEXED)
        make_indexed(doubles, &inner);
    else if (spacing == SPACING_STRUCT)
        make_record(&inner);
    else /* every other double, or a tile of a wider matrix */
        host.Type_vector(doubles / row, row, row + row / 2 + 1, MPI_DOUBLE, &inner);
    MPI_Count lower = 0, extent = 0;
    host.Type_get_extent_x(inner, &lower, &extent);
    struct sized_type derived = {.size = spacing == SPACING_STRUCT ? RECORD_BYTES : bytes,
                                 .extent = round_up((size_t)extent, sizeof(double))};
    derived.extent += spacing == SPACING_STRUCT ? 0 : sizeof(double);
    host.Type_create_resized(inner, 0, (MPI_Aint)derived.extent, &derived.type);
    host.Type_commit(&derived.type);
    host.Type_free(&inner);
    return derived;
}

/* What add_ints() knows of one element: it holds `count` ints at `places`, within `extent`. All
 * three count in ints. */
static struct {
    size_t count, extent;
    int places[LONGEST_OPERAND / sizeof(int)];
    double seconds;
} operand;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void add_ints(void *in, void *inout, int *length, MPI_Datatype *type)
{
    (void)type;
    for (double end = operand.seconds > 0 ? clock_seconds() + operand.seconds : 0;
         end > 0 && clock_seconds() < end;)
        continue;
    const int *left = in;
    int *right = inout;
    size_t count = operand.count, extent = operand.extent, end = (size_t)*length * extent;
    if (extent == 1)
        for (size_t at = 0; at < end; at++)
            right[at] += left[at];
    else
        for (size_t at = 0; at < end; at += extent)
            for (size_t i = 0; i < count; i++)
                right[at + (size_t)operand.places[i]] += left[at + (size_t)operand.places[i]];
}

MPI_Op user_sum_create(struct sized_type element, bool commutative, double seconds)
{
    operand.count = element.size / sizeof(int);
    operand.extent = element.extent / sizeof(int);
    operand.seconds = seconds;
    /* Packing an element in which each int holds its own index yields the places of the data. */
    int *numbered = job_allocate(operand.extent, sizeof *numbered);
    for (size_t i = 0; i < operand.extent; i++)
        numbered[i] = (int)i;
    int position = 0;
    host.Pack(numbered, 1, element.type, operand.places, sizeof operand.places, &position,
              host.world);
    free(numbered);
    MPI_Op op;
    host.Op_create(add_ints, commutative, &op);
    return op;
}

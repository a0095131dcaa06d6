/* Tests every predefined operation on every type that it is defined for, and values that MPI
 * libraries have got wrong. */
#include "values/sample.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The standard's groups of operations, as bits of enum operation. */
enum {
    ARITHMETIC = 1 << OPERATION_SUM | 1 << OPERATION_PROD,
    NUMERIC = ARITHMETIC | 1 << OPERATION_MIN | 1 << OPERATION_MAX,
    LOGICAL = 1 << OPERATION_LAND | 1 << OPERATION_LOR | 1 << OPERATION_LXOR,
    BITWISE = 1 << OPERATION_BAND | 1 << OPERATION_BOR | 1 << OPERATION_BXOR,
    LOCATING = 1 << OPERATION_MINLOC | 1 << OPERATION_MAXLOC,
    C_INTEGER = NUMERIC | LOGICAL | BITWISE,
    OTHER_INTEGER = NUMERIC | BITWISE
};

struct type {
    const char *name;
    MPI_Datatype handle;
    enum element element;
    unsigned operations;
};

// clang-format off
#define TYPE(handle, element, operations) {#handle, handle, ELEMENT_##element, operations}
// clang-format on

static struct sample sample_of(const struct type *type, enum operation operation)
{
    const MPI_Op ops[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                          MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
    return (struct sample){MPI_COMM_WORLD, type->name,    type->handle,
                           ops[operation], type->element, .operation = operation};
}

/* Where the order of combination cannot change the result, the inputs may be any values
 * (oracle_fill_wild). Otherwise they are such that every order gives the same result. */
static void check_operation(const struct type *type, enum operation operation, size_t block)
{
    static uint64_t seed;
    struct sample sample = sample_of(type, operation);
    size_t count = sample_allocate(&sample, block), size = oracle_size(type->element);
    if (type->operations == LOGICAL)
        for (size_t i = 0; i < count; i++)
            memcpy(sample.inputs + i * size, &(uint64_t){random_next(&seed) % 4 > 0}, size);
    else if (world_size > 2 && operation <= OPERATION_PROD)
        oracle_fill_tame(type->element, sample.inputs, count, &seed);
    else
        oracle_fill_wild(type->element, sample.inputs, count, &seed);

    int turn = draw(&seed, 1000);
    sample_check(&sample, ALLREDUCE, BLOCKING, (unsigned)turn);
    sample_check(&sample,
                 (enum collective)(ALLREDUCE + draw(&seed, GLOBAL_COLLECTIVES - ALLREDUCE)),
                 (enum form)(turn % option("forms", FORMS)), (unsigned)draw(&seed, 1000));
    free(sample.inputs);
}

/* Open MPI gives a type that its Fortran compiler lacked no size. */
static bool host_has(MPI_Datatype handle)
{
    int size = 0;
    if (handle != MPI_DATATYPE_NULL)
        MPI_Type_size(handle, &size);
    return size > 0;
}

static void check_types(const struct type *types, size_t count)
{
    for (const struct type *type = types; type < types + count; type++)
        for (enum operation operation = 0; operation < OPERATIONS; operation++)
            if (host_has(type->handle) && type->operations >> operation & 1) {
                check_operation(type, operation, 1);
                check_operation(type, operation, 1 + 130 / (size_t)world_size);
                if (operation == OPERATION_SUM || operation == OPERATION_MAXLOC)
                    check_operation(type, operation, (size_t)(8000 / world_size / world_size));
            }
}

static void c_types(void)
{
    const struct type types[] = {
        TYPE(MPI_SIGNED_CHAR, INT8, C_INTEGER),
        TYPE(MPI_UNSIGNED_CHAR, UINT8, C_INTEGER),
        TYPE(MPI_SHORT, INT16, C_INTEGER),
        TYPE(MPI_UNSIGNED_SHORT, UINT16, C_INTEGER),
        TYPE(MPI_INT, INT32, C_INTEGER),
        TYPE(MPI_UNSIGNED, UINT32, C_INTEGER),
        TYPE(MPI_LONG, INT64, C_INTEGER),
        TYPE(MPI_UNSIGNED_LONG, UINT64, C_INTEGER),
        TYPE(MPI_LONG_LONG, INT64, C_INTEGER),
        TYPE(MPI_UNSIGNED_LONG_LONG, UINT64, C_INTEGER),
        TYPE(MPI_INT8_T, INT8, C_INTEGER),
        TYPE(MPI_INT16_T, INT16, C_INTEGER),
        TYPE(MPI_INT32_T, INT32, C_INTEGER),
        TYPE(MPI_INT64_T, INT64, C_INTEGER),
        TYPE(MPI_UINT8_T, UINT8, C_INTEGER),
        TYPE(MPI_UINT16_T, UINT16, C_INTEGER),
        TYPE(MPI_UINT32_T, UINT32, C_INTEGER),
        TYPE(MPI_UINT64_T, UINT64, C_INTEGER),
        TYPE(MPI_AINT, INT64, OTHER_INTEGER),
        TYPE(MPI_OFFSET, INT64, OTHER_INTEGER),
        TYPE(MPI_COUNT, INT64, OTHER_INTEGER),
        TYPE(MPI_BYTE, UINT8, BITWISE),
        TYPE(MPI_C_BOOL, UINT8, LOGICAL),
        TYPE(MPI_CXX_BOOL, UINT8, LOGICAL),
        TYPE(MPI_FLOAT, FLOAT, NUMERIC),
        TYPE(MPI_DOUBLE, DOUBLE, NUMERIC),
        TYPE(MPI_LONG_DOUBLE, LONG_DOUBLE, NUMERIC),
        TYPE(MPI_C_COMPLEX, COMPLEX_FLOAT, ARITHMETIC),
        TYPE(MPI_C_FLOAT_COMPLEX, COMPLEX_FLOAT, ARITHMETIC),
        TYPE(MPI_C_DOUBLE_COMPLEX, COMPLEX_DOUBLE, ARITHMETIC),
        TYPE(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX_LONG_DOUBLE, ARITHMETIC),
        TYPE(MPI_CXX_FLOAT_COMPLEX, COMPLEX_FLOAT, ARITHMETIC),
        TYPE(MPI_CXX_DOUBLE_COMPLEX, COMPLEX_DOUBLE, ARITHMETIC),
        TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX_LONG_DOUBLE, ARITHMETIC),
        TYPE(MPI_SHORT_INT, SHORT_INT, LOCATING),
        TYPE(MPI_2INT, INT_INT, LOCATING),
        TYPE(MPI_LONG_INT, LONG_INT, LOCATING),
        TYPE(MPI_FLOAT_INT, FLOAT_INT, LOCATING),
        TYPE(MPI_DOUBLE_INT, DOUBLE_INT, LOCATING),
        TYPE(MPI_LONG_DOUBLE_INT, LONG_DOUBLE_INT, LOCATING),
    };
    check_types(types, LENGTH(types));
}

static void fortran_types(void)
{
    const struct type types[] = {
        TYPE(MPI_INTEGER, INT32, OTHER_INTEGER),
        TYPE(MPI_INTEGER1, INT8, OTHER_INTEGER),
        TYPE(MPI_INTEGER2, INT16, OTHER_INTEGER),
        TYPE(MPI_INTEGER4, INT32, OTHER_INTEGER),
        TYPE(MPI_INTEGER8, INT64, OTHER_INTEGER),
#ifdef MPI_INTEGER16
        TYPE(MPI_INTEGER16, INT128, OTHER_INTEGER),
#endif
        TYPE(MPI_LOGICAL, INT32, LOGICAL),
#ifdef MPI_LOGICAL8
        TYPE(MPI_LOGICAL1, INT8, LOGICAL),
        TYPE(MPI_LOGICAL2, INT16, LOGICAL),
        TYPE(MPI_LOGICAL4, INT32, LOGICAL),
        TYPE(MPI_LOGICAL8, INT64, LOGICAL),
#endif
        TYPE(MPI_REAL, FLOAT, NUMERIC),
        TYPE(MPI_REAL4, FLOAT, NUMERIC),
        TYPE(MPI_REAL8, DOUBLE, NUMERIC),
        TYPE(MPI_DOUBLE_PRECISION, DOUBLE, NUMERIC),
        TYPE(MPI_COMPLEX, COMPLEX_FLOAT, ARITHMETIC),
        TYPE(MPI_COMPLEX8, COMPLEX_FLOAT, ARITHMETIC),
        TYPE(MPI_COMPLEX16, COMPLEX_DOUBLE, ARITHMETIC),
        TYPE(MPI_DOUBLE_COMPLEX, COMPLEX_DOUBLE, ARITHMETIC),
#ifdef MPI_REAL16
        TYPE(MPI_REAL16, FLOAT128, NUMERIC),
        TYPE(MPI_COMPLEX32, COMPLEX_FLOAT128, ARITHMETIC),
#endif
        TYPE(MPI_2INTEGER, INT_INT, LOCATING),
        TYPE(MPI_2REAL, FLOAT_FLOAT, LOCATING),
        TYPE(MPI_2DOUBLE_PRECISION, DOUBLE_DOUBLE, LOCATING),
    };
    check_types(types, LENGTH(types));
}

static MPI_Datatype f90_integer(int range)
{
    MPI_Datatype type;
    MPI_Type_create_f90_integer(range, &type);
    return type;
}

static MPI_Datatype f90_floating(int (*create)(int, int, MPI_Datatype *), int precision, int range)
{
    MPI_Datatype type;
    create(precision, range, &type);
    return type;
}

static void fortran_kinds(void)
{
    const struct type types[] = {
        TYPE(f90_integer(2), INT8, OTHER_INTEGER),
        TYPE(f90_integer(4), INT16, OTHER_INTEGER),
        TYPE(f90_integer(9), INT32, OTHER_INTEGER),
        TYPE(f90_integer(15), INT64, OTHER_INTEGER),
        TYPE(f90_floating(MPI_Type_create_f90_real, 6, MPI_UNDEFINED), FLOAT, NUMERIC),
        TYPE(f90_floating(MPI_Type_create_f90_real, 6, 100), DOUBLE, NUMERIC),
        TYPE(f90_floating(MPI_Type_create_f90_real, 15, 307), DOUBLE, NUMERIC),
        TYPE(f90_floating(MPI_Type_create_f90_complex, 6, 30), COMPLEX_FLOAT, ARITHMETIC),
        TYPE(f90_floating(MPI_Type_create_f90_complex, 15, 300), COMPLEX_DOUBLE, ARITHMETIC),
#if defined(OPEN_MPI) && LDBL_DIG == 18
        TYPE(f90_floating(MPI_Type_create_f90_real, 18, 4000), LONG_DOUBLE, NUMERIC),
        TYPE(f90_floating(MPI_Type_create_f90_complex, 18, 4000), COMPLEX_LONG_DOUBLE, ARITHMETIC),
#endif
    };
    check_types(types, LENGTH(types));
}

/* Rank `odd` gives `one` and the others `rest`, in every element. The buffers are misaligned. */
static void expect_everywhere(MPI_Op op, MPI_Datatype type, int count, int odd, const void *one,
                              const void *rest, const void *right)
{
    static _Alignas(64) char input[2048], output[2048];
    static int calls;
    int size;
    MPI_Type_size(type, &size);
    char *from = input + calls % 16 * 4, *to = output + calls++ / 16 % 16 * 4;
    for (int i = 0; i < count; i++)
        memcpy(from + i * size, world_rank == odd ? one : rest, (size_t)size);
    memset(output, 0xa5, sizeof output);
    MPI_Allreduce(from, to, count, type, op, MPI_COMM_WORLD);
    made(ALLREDUCE, BLOCKING);
    for (int i = 0; i < count; i++)
        expect(same_elements(to + i * size, right, 1, (size_t)size, "count %d", count), "at %d", i);
}

#define EXPECT(op, handle, count, odd, type, one, rest, right) \
    expect_everywhere(op, handle, count, odd, &(type){one}, &(type){rest}, &(type){right})

static void integers_wrap(void)
{
    int others = world_size - 1;
    for (int count = 1; count <= 130; count++) {
        EXPECT(MPI_SUM, MPI_UINT8_T, count, 0, uint8_t, 5, 253, (uint8_t)(5 - 3 * others));
        EXPECT(MPI_SUM, MPI_SHORT, count, 0, short, 16384, 16384, (short)(16384 * world_size));
        EXPECT(MPI_MIN, MPI_UNSIGNED_LONG, count, count % world_size, unsigned long, 0, ULONG_MAX,
               0);
    }
}

static void any_alignment(void)
{
    for (int i = 0; i < 16 * 16; i++)
        EXPECT(MPI_SUM, MPI_FLOAT, 67, 0, float, 0.5F, 1, (float)world_size - 0.5F);
}

static void nans_and_zeros(void)
{
    for (int odd = 0; odd < world_size; odd++) {
        EXPECT(MPI_MAX, MPI_DOUBLE, 37, odd, double, -nan("5"), 1, NAN);
        EXPECT(MPI_MIN, MPI_DOUBLE, 37, odd, double, NAN, 1, NAN);
        EXPECT(MPI_MAX, MPI_DOUBLE, 37, odd, double, 0.0, -0.0, 0.0);
        EXPECT(MPI_MIN, MPI_DOUBLE, 37, odd, double, -0.0, 0.0, -0.0);
    }
}

/* With the option sum=N, the result must be N. */
static void arrival_order_changes_no_bit(void)
{
    const double terms[] = {1e16, 1, -1e16, 1};
    double first = 0;
    for (uint64_t round = 0; round < 24; round++) {
        double sum;
        sleep_microseconds((long)(mix(round, (uint64_t)world_rank) % 4 * 300));
        MPI_Allreduce(&terms[world_rank % 4], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        made(ALLREDUCE, BLOCKING);
        if (round == 0) {
            first = (double)option("sum", (long)sum);
            MPI_Bcast(&first, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        }
        expect(sum == first, "%g in place of %g", sum, first);
    }
}

/* On one node the order is that of the ranks, so even inexact results have one right value. */
static void one_node_folds_from_the_left(void)
{
    const struct type types[] = {
        TYPE(MPI_C_DOUBLE_COMPLEX, COMPLEX_DOUBLE, ARITHMETIC),
        TYPE(MPI_C_FLOAT_COMPLEX, COMPLEX_FLOAT, ARITHMETIC),
    };
    uint64_t seed = 3;
    for (size_t i = 0; i < 2 * LENGTH(types) && option("left_fold", 0); i++) {
        struct sample sample = sample_of(&types[i / 2], i % 2 ? OPERATION_SUM : OPERATION_PROD);
        enum element part = i / 2 ? ELEMENT_FLOAT : ELEMENT_DOUBLE;
        size_t count = sample_allocate(&sample, 1000);
        for (size_t j = 0; j < 2 * count; j++)
            oracle_write(part, sample.inputs + j * oracle_size(part),
                         (int64_t)random_next(&seed) * 0x1p-62L);
        sample_check_calls(&sample, EXSCAN);
        free(sample.inputs);
    }
}

HARNESS_MAIN(CASE(c_types), CASE(fortran_types), CASE(fortran_kinds), CASE(integers_wrap),
             CASE(any_alignment), CASE(nans_and_zeros), CASE(arrival_order_changes_no_bit),
             CASE(one_node_folds_from_the_left))

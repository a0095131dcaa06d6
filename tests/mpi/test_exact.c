/* Tests sums that must round only once: exact ones, in a job with CHOIR_REPRODUCIBLE=1, and those
 * of 16-bit floats. The right results come from MPFR and from values/oracle.h. */
#include "values/rounded.h"
#include "values/sample.h"

#include <choir.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static uint64_t seed = 11;

static enum element real_part(enum element element)
{
    return element == ELEMENT_COMPLEX_FLOAT    ? ELEMENT_FLOAT
           : element == ELEMENT_COMPLEX_DOUBLE ? ELEMENT_DOUBLE
                                               : element;
}

static size_t reals_in(enum element element, size_t count)
{
    return count * oracle_size(element) / oracle_size(real_part(element));
}

static void fold_exactly(const struct sample *sample, void *out, const void *arrays,
                         size_t operand_count, size_t count)
{
    rounded_sums(real_part(sample->element), out, arrays, operand_count,
                 reals_in(sample->element, count));
}

static struct sample hard_sample(MPI_Comm comm, MPI_Datatype type, enum element element,
                                 size_t block)
{
    int ranks;
    MPI_Comm_size(comm, &ranks);
    struct sample sample = {comm,          "hard terms",        type, MPI_SUM, element,
                            OPERATION_SUM, .fold = fold_exactly};
    size_t count = sample_allocate(&sample, block) / (size_t)ranks;
    terms_fill(MIXED, real_part(element), sample.inputs, (size_t)ranks, reals_in(element, count),
               &seed);
    return sample;
}

static void check_exact(MPI_Comm comm, MPI_Datatype type, enum element element, size_t block)
{
    struct sample sample = hard_sample(comm, type, element, block);
    sample_check_calls(&sample, REDUCE_SCATTER_BLOCK);
    free(sample.inputs);
}

static void exact_types(void)
{
    MPI_Datatype real, complex;
    MPI_Type_create_f90_real(15, 300, &real);
    MPI_Type_create_f90_complex(6, 30, &complex);
    const struct {
        enum element element;
        MPI_Datatype types[5];
    } groups[] = {
        {ELEMENT_FLOAT, {MPI_FLOAT, MPI_REAL, MPI_REAL4}},
        {ELEMENT_DOUBLE, {MPI_DOUBLE, MPI_DOUBLE_PRECISION, MPI_REAL8, real}},
        {ELEMENT_COMPLEX_FLOAT,
         {MPI_C_FLOAT_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_COMPLEX, MPI_COMPLEX8, complex}},
        {ELEMENT_COMPLEX_DOUBLE,
         {MPI_C_DOUBLE_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX16}},
    };
    for (size_t i = 0; i < LENGTH(groups); i++)
        for (size_t j = 0; j < LENGTH(groups[i].types) && groups[i].types[j]; j++)
            check_exact(MPI_COMM_WORLD, groups[i].types[j], groups[i].element, 7);
}

static void exact_sizes(void)
{
    for (size_t block = 1; block < 200; block *= 5) {
        check_exact(MPI_COMM_WORLD, MPI_DOUBLE, ELEMENT_DOUBLE, block);
        check_exact(MPI_COMM_WORLD, MPI_FLOAT, ELEMENT_FLOAT, block + 1);
    }
    /* Long enough for several segments. */
    struct sample sample = hard_sample(MPI_COMM_WORLD, MPI_DOUBLE, ELEMENT_DOUBLE,
                                       (size_t)(option("longest", 40000) / world_size));
    sample_check(&sample, ALLREDUCE, BLOCKING, 1);
    sample_check(&sample, REDUCE, BLOCKING, 2);
    sample_check(&sample, REDUCE_SCATTER, BLOCKING, 3);
    free(sample.inputs);
}

static void exact_on_every_number_of_ranks(void)
{
    for (int ranks = 1; ranks < world_size; ranks++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank < ranks, -world_rank, &comm);
        seed = (uint64_t)ranks;
        check_exact(comm, MPI_DOUBLE, ELEMENT_DOUBLE, 1);
        check_exact(comm, MPI_FLOAT, ELEMENT_FLOAT, 19);
        MPI_Comm_free(&comm);
    }
    seed = 0;
}

static MPI_Comm between_even_and_odd(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank % 2, 0, &inter);
    MPI_Comm_free(&half);
    return inter;
}

/* This case and the next each make three calls on each rank whose sums choir cannot make exact. */
static void promise_broken_between_groups(void)
{
    MPI_Comm inter = between_even_and_odd();
    for (int i = 0; i < 3; i++) {
        double one = 1, sum = 0;
        MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, inter);
        made(ALLREDUCE, BLOCKING);
        expect_equal((int)sum, (world_size + world_rank % 2) / 2);
    }
    MPI_Comm_free(&inter);
}

static void promise_broken_without_progress(void)
{
    for (int i = 0; i < 3; i++) {
        double ones[5000], sums[LENGTH(ones)];
        for (size_t j = 0; j < LENGTH(ones); j++)
            ones[j] = 1;
        MPI_Request request;
        MPI_Iallreduce(ones, sums, LENGTH(ones), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        made(ALLREDUCE, NONBLOCKING);
        expect_equal((int)sums[LENGTH(ones) - 1], world_size);
    }
}

static void fold_in_floats(const struct sample *sample, void *out, const void *arrays,
                           size_t operand_count, size_t count)
{
    const void **inputs = allocate(operand_count, sizeof *inputs);
    for (size_t operand = 0; operand < operand_count; operand++)
        inputs[operand] = (const uint16_t *)arrays + operand * count;
    oracle_wide_sum(sample->element, out, inputs, operand_count, count);
    free(inputs);
}

/* With `tame`, the values do not show where a sum was rounded, so the host may take the calls. */
static void check_short_floats(const char *name, MPI_Datatype type, enum element element, bool tame)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    for (enum operation operation = 0; operation < LENGTH(ops); operation++)
        for (size_t block = 1; block < 1000; block *= 23) {
            struct sample sample = {MPI_COMM_WORLD, name,    type,
                                    ops[operation], element, .operation = operation};
            size_t count = sample_allocate(&sample, block);
            oracle_fill_tame(element, sample.inputs, count, &seed);
            if (operation >= OPERATION_MIN)
                oracle_fill_wild(element, sample.inputs, count, &seed);
            sample_check_calls(&sample, EXSCAN);
            if (operation == OPERATION_SUM && !tame) {
                oracle_fill_wild(element, sample.inputs, count, &seed);
                sample.fold = option("exactly", 0) ? fold_exactly : fold_in_floats;
                sample_check_calls(&sample, REDUCE_SCATTER_BLOCK);
            }
            free(sample.inputs);
        }
}

static void short_floats(void)
{
    check_short_floats("CHOIR_FLOAT16", CHOIR_FLOAT16, ELEMENT_FLOAT16, option("tame", 0));
    check_short_floats("CHOIR_BFLOAT16", CHOIR_BFLOAT16, ELEMENT_BFLOAT16, option("tame", 0));
}

static void short_floats_of_the_host(void)
{
#ifdef MPIX_C_FLOAT16
    if (MPIX_C_FLOAT16 != MPI_DATATYPE_NULL)
        check_short_floats("MPIX_C_FLOAT16", MPIX_C_FLOAT16, ELEMENT_FLOAT16, option("tame", 0));
#endif
#ifdef MPIX_BFLOAT16
    if (MPIX_BFLOAT16 != MPI_DATATYPE_NULL)
        check_short_floats("MPIX_BFLOAT16", MPIX_BFLOAT16, ELEMENT_BFLOAT16, option("tame", 0));
#endif
}

/* This case is for CHOIR_DISABLE=1. It makes only allreduces, because MPICH 4.0 crashes in a reduce
 * in place. */
static void short_floats_by_allreduce(void)
{
    struct sample sample = {MPI_COMM_WORLD, "CHOIR_FLOAT16", CHOIR_FLOAT16,
                            MPI_SUM,        ELEMENT_FLOAT16, .operation = OPERATION_SUM};
    size_t count = sample_allocate(&sample, 500);
    oracle_fill_tame(sample.element, sample.inputs, count, &seed);
    sample_check_calls(&sample, ALLREDUCE);
    free(sample.inputs);
}

static void short_floats_between_groups(void)
{
    MPI_Comm inter = between_even_and_odd();
    uint16_t mine, sum;
    oracle_write(ELEMENT_BFLOAT16, &mine, 1.5);
    MPI_Allreduce(&mine, &sum, 1, CHOIR_BFLOAT16, MPI_SUM, inter);
    made(ALLREDUCE, BLOCKING);
    int others = (world_size + world_rank % 2) / 2;
    expect(oracle_read(ELEMENT_BFLOAT16, &sum) == 1.5 * others, "the sum is 0x%04x", sum);
    MPI_Comm_free(&inter);
}

/* Gets choir's type back from MPI_Type_get_contents and frees that handle, as MPI-IO does with the
 * types that it is given. The type must still work afterwards. */
static void short_floats_taken_apart(void)
{
    MPI_Datatype pair, child;
    int length;
    MPI_Aint unused;
    MPI_Type_contiguous(2, CHOIR_FLOAT16, &pair);
    MPI_Type_get_contents(pair, 1, 0, 1, &length, &unused, &child);
    MPI_Type_free(&child);
    MPI_Type_free(&pair);
    short_floats_by_allreduce();
}

static MPI_Datatype kept_type;

static void last_short_sum(void)
{
    uint16_t sum;
    oracle_write(ELEMENT_FLOAT16, &sum, 1.5);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, kept_type, MPI_SUM, MPI_COMM_WORLD);
    expect(oracle_read(ELEMENT_FLOAT16, &sum) == 1.5 * world_size, "the sum is 0x%04x", sum);
}

static void short_floats_during_finalize(void)
{
    kept_type = CHOIR_FLOAT16;
    during_finalize(last_short_sum);
}

HARNESS_MAIN(CASE(exact_types), CASE(exact_sizes), CASE(exact_on_every_number_of_ranks),
             CASE(promise_broken_between_groups), CASE(promise_broken_without_progress),
             CASE(short_floats), CASE(short_floats_by_allreduce), CASE(short_floats_of_the_host),
             CASE(short_floats_between_groups), CASE(short_floats_taken_apart),
             CASE(short_floats_during_finalize))

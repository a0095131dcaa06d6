/* Tests user operations on padded, huge and absolutely addressed elements, and that inexact sums
 * have the same bits in every call. */
#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>

static MPI_Datatype type_in_use;
static size_t items_per_element;

/* The datatype leaves the padding out, and the operation writes it all the same. */
struct item {
    double digits;
    char length;
};

static void join(void *left, void *right, int *count, MPI_Datatype *type)
{
    expect(*type == type_in_use, "the operation got another datatype than the call");
    const struct item *from = left;
    struct item *to = right;
    for (size_t i = 0; i < (size_t)*count * items_per_element; i++) {
        struct item joined;
        memset(&joined, 0xee, sizeof joined);
        joined.digits = from[i].digits * (1 << 2 * to[i].length) + to[i].digits;
        joined.length = (char)(from[i].length + to[i].length);
        memcpy(&to[i], &joined, sizeof joined);
    }
}

static int digit(int rank, size_t index)
{
    return (int)(mix((uint64_t)rank << 32, index) & 3);
}

static MPI_Datatype items_type(size_t items)
{
    MPI_Datatype item, type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, offsetof(struct item, length)},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &item);
    MPI_Type_contiguous((int)items, item, &type);
    MPI_Type_free(&item);
    MPI_Type_commit(&type);
    return type;
}

static void check_items(const struct item *items, size_t count, size_t first, int inputs)
{
    for (size_t i = 0; i < count && inputs > 0; i++) {
        long long digits = 0;
        for (int rank = 0; rank < inputs; rank++)
            digits = 4 * digits + digit(rank, first + i);
        expect_equal((long long)items[i].digits, digits);
        expect_equal(items[i].length, inputs);
    }
}

/* In place, a rank without a result has a null receive buffer. */
static void reduce_items(struct call_spec spec, int count, MPI_Op operation)
{
    enum collective c = spec.collective;
    enum form form = spec.form;
    bool has_result = c != REDUCE || world_rank == spec.root;
    bool scatters = c == REDUCE_SCATTER || c == REDUCE_SCATTER_BLOCK;
    size_t out_items = (size_t)count * items_per_element;
    size_t in_items = out_items * (size_t)(scatters ? world_size : 1);
    struct item *in = allocate(in_items, sizeof *in), *out = allocate(out_items, sizeof *out);
    int *counts = allocate((size_t)world_size, sizeof *counts);
    for (size_t i = 0; i < in_items; i++)
        in[i] = (struct item){digit(world_rank, i), 1};
    for (int rank = 0; rank < world_size; rank++)
        counts[rank] = count;

    struct trial trial = {spec, .operation = operation, .request = MPI_REQUEST_NULL};
    struct item *result = !spec.in_place ? out : has_result ? in : NULL;
    describe("%s of %d times %zu items, root %d", call_name(c, form), count, items_per_element,
             spec.root);
    made(c, form);
    trial_invoke(&trial, &(struct side_arguments){.buffer = result == in ? MPI_IN_PLACE : in},
                 &(struct side_arguments){result, count, counts, .type = type_in_use});
    if (form == PERSISTENT)
        MPI_Start(&trial.request);
    MPI_Wait(&trial.request, MPI_STATUS_IGNORE);
    if (form == PERSISTENT)
        MPI_Request_free(&trial.request);

    if (has_result)
        check_items(result, out_items, scatters ? out_items * (size_t)world_rank : 0,
                    c >= SCAN ? world_rank + (c == SCAN) : world_size);
    free(in);
    free(out);
    free(counts);
}

static void reduce_elements_of(size_t items, int count)
{
    MPI_Op operation;
    MPI_Op_create(join, 0, &operation);
    items_per_element = items;
    type_in_use = items_type(items);
    struct call_spec spec = {.comm = MPI_COMM_WORLD, .root = world_size / 2};
    for (spec.collective = ALLREDUCE; spec.collective < GLOBAL_COLLECTIVES; spec.collective++)
        for (spec.form = 0; spec.form < option("forms", FORMS); spec.form++)
            reduce_items(spec, count, operation);

    spec = (struct call_spec){.comm = MPI_COMM_WORLD, ALLREDUCE, BLOCKING, .in_place = true};
    reduce_items(spec, count, operation);
    for (spec.collective = REDUCE; spec.root < world_size; spec.root++)
        reduce_items(spec, count, operation);
    MPI_Type_free(&type_in_use);
    MPI_Op_free(&operation);
}

static void padded_structs(void)
{
    reduce_elements_of(1, 1);
    reduce_elements_of(1, 151);
    reduce_elements_of(1, 9001);
    reduce_elements_of(100, 31);
    if (world_size == 2) /* on a small machine, this is written around the caches */
        reduce_elements_of(1, 500001);
}

/* Each element is larger than a shared-memory cell. */
static void huge_elements(void)
{
    reduce_elements_of(8000, 1);
    reduce_elements_of(8000, 3);
}

static int absolute_values[3];

static void add_absolute(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    MPI_Aint address;
    MPI_Get_address(absolute_values, &address);
    const int *from = (const int *)((MPI_Aint)left + address);
    int *to = (int *)((MPI_Aint)right + address);
    for (int i = 0; i < *count; i++)
        to[i] += from[i];
}

static void reduce_absolute(MPI_Datatype type)
{
    MPI_Op operation;
    MPI_Type_commit(&type);
    MPI_Op_create(add_absolute, 1, &operation);
    for (int i = 0; i < 3; i++)
        absolute_values[i] = i + 1;
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, MPI_BOTTOM, 3, type, operation, MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++)
        expect_equal(absolute_values[i], (i + 1) * world_size);
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
}

static void absolute_addresses(void)
{
    MPI_Aint address;
    MPI_Datatype type, from_zero;
    MPI_Get_address(absolute_values, &address);
    MPI_Type_create_hindexed(1, (int[]){1}, &address, MPI_INT, &type);
    MPI_Type_create_resized(type, 0, sizeof(int), &from_zero);
    reduce_absolute(type);
    reduce_absolute(from_zero);
}

/* A hash of sums whose every bit depends on the order of addition. Ranks arrive in any order, and
 * their buffers have any alignment. */
static uint64_t hash_sums(enum collective c, int count)
{
    size_t all = (size_t)count * (size_t)world_size, shift = (size_t)(MPI_Wtime() * 1e6) % 8;
    double *in = allocate(all + 8, sizeof *in), *out = allocate((size_t)count, sizeof *out);
    for (size_t i = 0; i < all; i++) {
        uint64_t bits = mix((uint64_t)world_rank << 32, i);
        in[shift + i] = (double)(int64_t)bits / (double)(1 << bits % 30);
    }
    sleep_microseconds((long)shift * 50);
    struct trial trial = {{.comm = MPI_COMM_WORLD, c, BLOCKING}, .operation = MPI_SUM};
    made(c, BLOCKING);
    trial_invoke(&trial, &(struct side_arguments){.buffer = in + shift},
                 &(struct side_arguments){out, count, .type = MPI_DOUBLE});
    uint64_t hash = 0, bits;
    for (int i = 0; i < count; i++) {
        memcpy(&bits, &out[i], sizeof bits);
        hash = mix(hash, bits);
    }
    free(in);
    free(out);
    return hash;
}

/* Rank 0 prints a hash of all results, to be compared between runs. */
static void same_bits(void)
{
    static const enum collective reductions[] = {ALLREDUCE, REDUCE, REDUCE_SCATTER_BLOCK, SCAN};
    uint64_t all = 0;
    for (size_t i = 0; i < LENGTH(reductions); i++)
        for (int count = 1; count < 30000; count *= 13) {
            describe("%s of %d doubles", collective_name(reductions[i]), count);
            uint64_t hash = hash_sums(reductions[i], count), neighbours;
            for (int again = 0; again < 2; again++)
                expect(hash_sums(reductions[i], count) == hash, "another call gave other bits");
            MPI_Sendrecv(&hash, 1, MPI_UINT64_T, (world_rank + 1) % world_size, 0, &neighbours, 1,
                         MPI_UINT64_T, (world_rank + world_size - 1) % world_size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            expect(reductions[i] != ALLREDUCE || neighbours == hash, "ranks got different bits");
            all = mix(mix(all, hash), neighbours);
        }
    if (world_rank == 0)
        printf("bits %016llx\n", (unsigned long long)all);
}

HARNESS_MAIN(CASE(padded_structs), CASE(huge_elements), CASE(absolute_addresses), CASE(same_bits))

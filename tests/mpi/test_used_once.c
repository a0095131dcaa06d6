/* Tests datatypes and operations that are made for one call, so that hosts reuse their handles. */
#include "harness/trial.h"

#include <stdlib.h>

enum {
    VALUES = 600
};

/* `count` of the numbers from `first` on, `step` apart. */
struct picking {
    int first, step, count;
};

static bool picks(struct picking p, int index)
{
    return index >= p.first && (index - p.first) % p.step == 0 &&
           (index - p.first) / p.step < p.count;
}

/* Makes the type by one of three constructions. In the last two, the arguments of the outermost
 * constructor do not show the step. */
static MPI_Datatype type_for(struct picking p, int construction)
{
    int places[VALUES];
    MPI_Datatype child = MPI_DATATYPE_NULL, type;
    for (int i = 0; i < p.count; i++)
        places[i] = p.first + i * p.step;
    if (construction == 0) {
        MPI_Type_create_indexed_block(p.count, 1, places, MPI_INT, &type);
    } else {
        if (construction == 1)
            MPI_Type_vector(p.count, 1, p.step, MPI_INT, &child);
        else
            MPI_Type_create_resized(MPI_INT, 0, p.step * (MPI_Aint)sizeof(int), &child);
        MPI_Type_create_hindexed_block(1, construction == 1 ? 1 : p.count,
                                       (MPI_Aint[]){p.first * (MPI_Aint)sizeof(int)}, child, &type);
        MPI_Type_free(&child);
    }
    MPI_Type_commit(&type);
    return type;
}

/* The last rank takes plain numbers. */
static void broadcast(struct picking p, MPI_Datatype type, int root, int base)
{
    int values[VALUES];
    bool is_plain = world_rank == world_size - 1 && base % 3 == 0;
    struct picking own = is_plain ? (struct picking){0, 1, p.count} : p;
    for (int i = 0; i < VALUES; i++)
        values[i] = world_rank == root && picks(own, i) ? base + (i - own.first) / own.step : -1;
    made(BCAST, BLOCKING);
    MPI_Bcast(values, is_plain ? p.count : 1, is_plain ? MPI_INT : type, root, MPI_COMM_WORLD);
    for (int i = 0; i < VALUES; i++)
        expect_equal(values[i], picks(own, i) ? base + (i - own.first) / own.step : -1);
}

static void gather_to_root(struct picking p, MPI_Datatype type, int root, int base)
{
    int values[VALUES], *all = allocate((size_t)world_size * VALUES, sizeof *all);
    for (int i = 0; i < VALUES; i++)
        values[i] = base + world_rank + i;
    made(GATHER, BLOCKING);
    MPI_Gather(values, 1, type, all, p.count, MPI_INT, root, MPI_COMM_WORLD);
    for (int i = 0; world_rank == root && i < world_size * p.count; i++)
        expect_equal(all[i], base + i / p.count + p.first + i % p.count * p.step);
    free(all);
}

/* There are few different types, so the same one is often made twice in a row. Some are used often
 * enough for choir to watch them with an attribute. */
static void datatypes(void)
{
    for (int turn = 0; turn < 3000; turn++) {
        uint64_t dice = mix(22, (uint64_t)turn);
        struct picking p = {(int)(dice % 2), 1 + (int)(dice / 2 % 2), dice / 4 % 8 ? 5 : 290};
        MPI_Datatype type = type_for(p, turn / 100 % 3);
        describe("turn %d", turn);
        for (int use = 0; use < (turn % 499 ? 1 : 300); use++)
            (turn / 300 % 2 ? gather_to_root : broadcast)(p, type, (turn + use) % world_size,
                                                          turn + use);
        (dice / 32 % 2 ? UNSEEN(MPI_Type_free) : MPI_Type_free)(&type);
    }
}

/* Uses more types than choir keeps records of, while a call on the first is in flight. */
static void many_datatypes_at_once(void)
{
    enum {
        TYPES = 1500
    };
    static MPI_Datatype types[TYPES];
    const struct picking p = {1, 2, 290};
    int values[VALUES];
    MPI_Request request;
    for (int i = 0; i < VALUES; i++)
        values[i] = world_rank;
    for (int i = 0; i < TYPES; i++)
        types[i] = type_for(p, 0);
    made(BCAST, NONBLOCKING);
    MPI_Ibcast(values, 1, *types, 1, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 2 * TYPES; i++)
        broadcast(p, types[i % TYPES], 0, i);
    for (int i = 0; i < TYPES; i++)
        MPI_Type_free(&types[i]);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < VALUES; i++)
        expect_equal(values[i], picks(p, i) ? 1 : world_rank);
}

/* An uncommitted type must be refused although it has the handle and the contents of one that was
 * committed. */
static void an_uncommitted_twin(void)
{
    int values[8] = {0};
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int turn = 0; turn < 4; turn++) {
        MPI_Datatype type;
        int class;
        MPI_Type_vector(2, 1, 2, MPI_INT, &type);
        if (turn % 2 == 0)
            MPI_Type_commit(&type);
        MPI_Error_class(MPI_Bcast(values, 1, type, 0, MPI_COMM_WORLD), &class);
        expect_equal(class, turn % 2 ? MPI_ERR_TYPE : MPI_SUCCESS);
        MPI_Type_free(&type);
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static void add(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)out)[i] += ((int *)in)[i];
}

static void keep_first(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)out)[i] = ((int *)in)[i];
}

/* With counts that grow and shrink, on one rank too. */
static void operations(void)
{
    enum {
        MOST = 70000
    };
    int *own = allocate(2 * (size_t)MOST, sizeof *own), *all = own + MOST;
    for (int turn = 0; turn < 400; turn++) {
        uint64_t dice = mix(23, (uint64_t)turn);
        int count = 1 + (int)(dice / 8 % (turn % 16 ? 300 : MOST)), ranks = world_size;
        bool adds = dice % 2, alone = dice / 2 % 4 == 0;
        MPI_Op op;
        MPI_Op_create(adds ? add : keep_first, adds && turn % 3, &op);
        for (int i = 0; i < count; i++)
            own[i] = turn + i + world_rank;
        made(ALLREDUCE, BLOCKING);
        MPI_Allreduce(own, all, count, MPI_INT, op, alone ? MPI_COMM_SELF : MPI_COMM_WORLD);
        MPI_Op_free(&op);
        describe("turn %d", turn);
        for (int i = 0; i < count; i++)
            expect_equal(all[i], alone  ? own[i]
                                 : adds ? ranks * (turn + i) + ranks * (ranks - 1) / 2
                                        : turn + i);
    }
    free(own);
}

/* choir's record of the operation ends with the nonblocking call, while a blocking call's plan
 * still names the handle. */
static void operations_freed_in_flight(void)
{
    for (int count = 1; count < 20; count++) {
        int own[20] = {1}, all[20];
        MPI_Op op;
        MPI_Request request;
        MPI_Op_create(add, true, &op);
        made(ALLREDUCE, BLOCKING);
        MPI_Allreduce(own, all, count, MPI_INT, op, MPI_COMM_WORLD);
        expect_equal(*all, world_size);
        made(ALLREDUCE, NONBLOCKING);
        MPI_Iallreduce(own, all, count, MPI_INT, op, MPI_COMM_WORLD, &request);
        MPI_Op_free(&op);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect_equal(*all, world_size);
    }
}

HARNESS_MAIN(CASE(operations_freed_in_flight), CASE(datatypes), CASE(many_datatypes_at_once),
             CASE(an_uncommitted_twin), CASE(operations))

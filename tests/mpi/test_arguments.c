/* Prints the answer to each bad call: its error class, and how often the communicator's handler
 * ran. check-arguments compares the answers with and without choir. */
#include "harness/trial.h"

#include <stdio.h>

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
    handled++;
}

enum mistake {
    NEGATIVE_COUNT,
    NULL_TYPE,
    UNCOMMITTED_TYPE,
    ROOT_TOO_HIGH,
    NEGATIVE_ROOT,
    NULL_OPERATION,
    UNFIT_OPERATION,
    ONE_SIDED_OPERATION,
    NULL_COMMUNICATOR,
    MISTAKES
};

static bool can_make(enum mistake mistake, enum collective c)
{
    if (mistake == ROOT_TOO_HIGH || mistake == NEGATIVE_ROOT)
        return collective_has_root(c);
    if (mistake >= NULL_OPERATION && mistake <= ONE_SIDED_OPERATION)
        return collective_reduces(c);
#ifdef MPICH
    /* MPICH 4.0 does not check the count of a reduction, and crashes. */
    if (mistake == NEGATIVE_COUNT && collective_reduces(c))
        return false;
#endif
    /* Open MPI does not check that the receive type of a scatter is committed. */
    if (mistake == UNCOMMITTED_TYPE && (c == SCATTER || c == SCATTERV))
        return false;
    /* And most of its calls crash on a null communicator. */
    return mistake == NULL_COMMUNICATOR ? c <= BCAST || c == ALLREDUCE : c != BARRIER;
}

static void make(enum mistake mistake, enum collective c, enum form form, MPI_Datatype uncommitted)
{
    double in[8] = {0}, out[8];
    int count = mistake == NEGATIVE_COUNT ? -1 : 1;
    MPI_Datatype type = mistake == NULL_TYPE          ? MPI_DATATYPE_NULL
                        : mistake == UNCOMMITTED_TYPE ? uncommitted
                                                      : MPI_DOUBLE;
    struct side_arguments send = {in,
                                  count,
                                  (int[]){count, count},
                                  (int[]){0, 0},
                                  .type = type,
                                  .types = (MPI_Datatype[]){type, type}};
    struct side_arguments receive = send;
    receive.buffer = out;
    struct trial trial = {
        {.comm = mistake == NULL_COMMUNICATOR ? MPI_COMM_NULL : MPI_COMM_WORLD, c, form},
        .operation = mistake == NULL_OPERATION        ? MPI_OP_NULL
                     : mistake == UNFIT_OPERATION     ? MPI_BAND
                     : mistake == ONE_SIDED_OPERATION ? MPI_NO_OP
                                                      : MPI_SUM};
    trial.plan.root = mistake == ROOT_TOO_HIGH ? world_size : mistake == NEGATIVE_ROOT ? -9 : 0;

    describe("mistake %d in %s", mistake, call_name(c, form));
    int class;
    handled = 0;
    MPI_Error_class(trial_invoke(&trial, &send, &receive), &class);
    expect(class != MPI_SUCCESS, "the call succeeded");
    if (world_rank == 0)
        printf("answer to mistake %d in %s: class %d, handled %d\n", mistake, call_name(c, form),
               class, handled);
}

static void mistakes(void)
{
    MPI_Errhandler handler;
    MPI_Datatype uncommitted;
    expect_equal(world_size, 2);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_Type_contiguous(2, MPI_DOUBLE, &uncommitted);
    for (enum mistake mistake = 0; mistake < MISTAKES; mistake++)
        for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++)
            for (enum form form = 0; form < option("forms", FORMS) && can_make(mistake, c); form++)
                make(mistake, c, form, uncommitted);
    MPI_Type_free(&uncommitted);
    check_world();
}

HARNESS_MAIN(CASE(mistakes))

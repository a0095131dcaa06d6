/* Makes calls with bad arguments, and prints the outcome of each: its error class, and how often
 * the communicator's handler ran. check-arguments compares the outcomes with and without choir. */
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
    NULL_INPUT,
    NULL_OUTPUT,
    NULL_COUNTS,
    MISTAKES
};

static bool can_make(enum mistake mistake, enum collective c)
{
    if (mistake == NULL_COUNTS)
        return collective_has_lists(c);
    if (mistake == NULL_INPUT && c == BCAST)
        return false;
    if (mistake == ROOT_TOO_HIGH || mistake == NEGATIVE_ROOT)
        return collective_has_root(c);
    if (mistake >= NULL_OPERATION && mistake <= ONE_SIDED_OPERATION)
        return collective_reduces(c);
    /* Most of Open MPI's calls crash on a null communicator. */
    return mistake == NULL_COMMUNICATOR ? c <= BCAST || c == ALLREDUCE : c != BARRIER;
}

/* Returns the error class that choir must give if this is a mistake that some host does not check,
 * and otherwise 0. */
static int overlooked(enum mistake mistake, enum collective c)
{
    if (mistake == NULL_INPUT || mistake == NULL_OUTPUT)
        return MPI_ERR_BUFFER;
    if (mistake == NULL_COUNTS)
        return MPI_ERR_ARG;
#ifdef OPEN_MPI
    return (mistake == NULL_TYPE || mistake == UNCOMMITTED_TYPE) && (c == SCATTER || c == SCATTERV)
               ? MPI_ERR_TYPE
               : 0;
#else
    return mistake == NEGATIVE_COUNT && collective_reduces(c) ? MPI_ERR_COUNT : 0;
#endif
}

/* Returns whether only the root has the bad argument. The other ranks must then skip the call, or
 * they would wait for the root. */
static bool only_root_errs(enum mistake mistake, enum collective c)
{
    bool scatters = c == SCATTER || c == SCATTERV;
    return collective_has_root(c) && c != BCAST &&
           (mistake == NULL_COUNTS || mistake == (scatters ? NULL_INPUT : NULL_OUTPUT));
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
    send.buffer = mistake == NULL_INPUT ? NULL : in;
    receive.buffer = mistake == NULL_OUTPUT ? NULL : out;
    if (mistake == NULL_COUNTS)
        send.counts = receive.counts = NULL;
    if ((only_root_errs(mistake, c) && world_rank) ||
        (mistake == NULL_OUTPUT && c == EXSCAN && !world_rank))
        return;
    struct trial trial = {
        {.comm = mistake == NULL_COMMUNICATOR ? MPI_COMM_NULL : MPI_COMM_WORLD, c, form},
        .operation = mistake == NULL_OPERATION        ? MPI_OP_NULL
                     : mistake == UNFIT_OPERATION     ? MPI_BAND
                     : mistake == ONE_SIDED_OPERATION ? MPI_NO_OP
                                                      : MPI_SUM};
    trial.spec.root = mistake == ROOT_TOO_HIGH ? world_size : mistake == NEGATIVE_ROOT ? -9 : 0;

    describe("mistake %d in %s", mistake, call_name(c, form));
    int class;
    handled = 0;
    MPI_Error_class(trial_invoke(&trial, &send, &receive), &class);
    expect(class != MPI_SUCCESS, "the call succeeded");
    if (overlooked(mistake, c))
        expect(class == overlooked(mistake, c) && handled == 1, "class %d, handled %d", class,
               handled);
    if (world_rank == 0)
        printf("answer to mistake %d in %s: class %d, handled %d\n", mistake, call_name(c, form),
               class, handled);
}

static void make_all(bool overlooked_ones)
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
                if (!overlooked(mistake, c) != overlooked_ones)
                    make(mistake, c, form, uncommitted);
    MPI_Type_free(&uncommitted);
    check_world();
}

static void mistakes(void)
{
    make_all(false);
}

static void overlooked_mistakes(void)
{
    make_all(true);
}

HARNESS_MAIN(CASE(mistakes), CASE(overlooked_mistakes))

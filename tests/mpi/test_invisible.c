/* Tests that a program cannot tell that choir is there: not by wildcard receives, attributes, error
 * handlers, the thread level, loaded libraries or the number of communicators that it can have. */
#include "harness/trial.h"

#include <dlfcn.h>
#include <stdlib.h>

static void wildcards_catch_nothing(void)
{
    MPI_Comm comms[3] = {MPI_COMM_WORLD, MPI_COMM_SELF};
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[2]);
    for (size_t i = 0; i < LENGTH(comms); i++) {
        MPI_Request request;
        MPI_Status status;
        MPI_Comm child;
        int cancelled;
        MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], &request);
        MPI_Comm_dup(comms[i], &child);
        try_communicator(comms[i], i, 40);
        try_communicator(child, i, 10);
        MPI_Comm_free(&child);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        expect(cancelled, "a wildcard receive got a message with tag %d", status.MPI_TAG);
    }
    MPI_Comm_free(&comms[2]);
}

static int copies, deletions;

#define CALLBACKS(Kind, Handle)                                                                  \
    static int copy_##Kind(Handle old, int key, void *state, void *value, void *copy, int *kept) \
    {                                                                                            \
        (void)old, (void)key, (void)state;                                                       \
        *(void **)copy = value;                                                                  \
        *kept = 1;                                                                               \
        copies++;                                                                                \
        return MPI_SUCCESS;                                                                      \
    }                                                                                            \
    static int delete_##Kind(Handle old, int key, void *value, void *state)                      \
    {                                                                                            \
        (void)old, (void)key, (void)value, (void)state;                                          \
        deletions++;                                                                             \
        return MPI_SUCCESS;                                                                      \
    }
CALLBACKS(comm, MPI_Comm)
CALLBACKS(type, MPI_Datatype)

static void attributes_are_not_copied(void)
{
    MPI_Comm comm;
    int comm_key, type_key;
    MPI_Comm_create_keyval(copy_comm, delete_comm, &comm_key, NULL);
    MPI_Type_create_keyval(copy_type, delete_type, &type_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, comm_key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    try_communicator(comm, 0, 40);

    struct trial trial;
    trial_create(&trial, &(struct call_spec){.comm = comm,
                                             BCAST,
                                             option("forms", FORMS) > 1,
                                             WORDS,
                                             8,
                                             .receive_layout = LAYOUT_SCATTERED});
    MPI_Type_set_attr(trial.receive.arguments.type, type_key, NULL);
    trial_start(&trial);
    trial_end(&trial);
    MPI_Comm_free(&comm);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, comm_key);
    expect_equal(copies, 1);
    expect_equal(deletions, 3);
    MPI_Comm_free_keyval(&comm_key);
    MPI_Type_free_keyval(&type_key);
}

static void expect_handler(MPI_Comm comm, MPI_Errhandler right)
{
    MPI_Errhandler found;
    MPI_Comm_get_errhandler(comm, &found);
    expect(found == right, "the error handler has changed");
    MPI_Errhandler_free(&found);
}

static void handlers_stay(void)
{
    MPI_Comm comm, child;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    expect_handler(comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_dup(comm, &child);
    try_communicator(child, 0, 10);
    expect_handler(child, MPI_ERRORS_RETURN);
    expect_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    expect_handler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&child);
    MPI_Comm_free(&comm);
}

static void thread_level_is_as_asked(void)
{
    int level, main_thread;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&main_thread);
    expect_equal(level, option("threads", 0) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    expect_equal(main_thread, 1);
}

/* The host may have put its own hwloc in the global scope, so hwloc is looked up through the handle
 * of choir's library. */
static void libraries_stay_private(void)
{
    Dl_info choir;
    expect(dladdr(dlsym(RTLD_DEFAULT, "choir_version"), &choir), "choir is not loaded");
    expect(!dlsym(RTLD_DEFAULT, "json_loadb"), "jansson is in the global scope");
    expect(!dlsym(RTLD_DEFAULT, "choir_support"), "the support module is in the global scope");
    void *library = dlopen(choir.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    expect(library, "%s", dlerror());
    expect(!dlsym(library, "hwloc_topology_init"), "the library depends on hwloc");
    expect(!dlsym(library, "PMPI_Comm_rank"), "the library depends on an MPI");
    dlclose(library);
}

/* MPICH allows about 2,000 communicators in all, so this fails if choir makes one of its own for
 * each of the program's. */
static void communicators_are_the_programs(void)
{
    const size_t count = 1900;
    MPI_Comm *comms = allocate(count, sizeof *comms);
    for (size_t i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        expect_equal(sum_of_ranks(comms[i]), world_size * (world_size - 1) / 2);
    }
    for (size_t i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    free(comms);
}

static void last_sum(void)
{
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect_equal(sum, world_size);
}

/* The root is blocked in the host while rank 1 needs its data. */
static void last_broadcast(void)
{
    const int count = 1 << 20;
    int *values = allocate(count, sizeof *values);
    MPI_Request request;
    values[count - 1] = world_rank + 1;
    MPI_Ibcast(values, count, MPI_INT, 0, MPI_COMM_WORLD, &request);
    if (world_rank == 0)
        hear(1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (world_rank == 1)
        tell(0);
    expect_equal(values[count - 1], 1);
    free(values);
}

static void collective_during_finalize(void)
{
    during_finalize(last_sum);
    during_finalize(last_broadcast);
}

HARNESS_MAIN(CASE(wildcards_catch_nothing), CASE(attributes_are_not_copied), CASE(handlers_stay),
             CASE(thread_level_is_as_asked), CASE(libraries_stay_private),
             CASE(communicators_are_the_programs), CASE(collective_during_finalize))

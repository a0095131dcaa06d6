/* Tests collectives on communicators from every constructor, on many at once, and on short-lived
 * ones. */
#include "harness/trial.h"

#include <stdlib.h>

static void try_and_free(MPI_Comm *comm)
{
    static uint64_t seed;
    seed++;
    if (*comm == MPI_COMM_NULL)
        return;
    try_communicator(*comm, seed, 12);
    MPI_Comm_free(comm);
}

static void duplicates(void)
{
    MPI_Comm comm, child;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &child);
    try_and_free(&comm);
    try_and_free(&child);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    try_and_free(&comm);
    try_communicator(MPI_COMM_SELF, 0, 40);
}

static void nonblocking_duplicates(void)
{
    MPI_Comm comms[3];
    MPI_Request requests[3];
    /* Rank 0 returns from MPI_Comm_idup before any other has called it. */
    if (world_rank > 0)
        hear(0);
    MPI_Comm_idup(MPI_COMM_WORLD, &comms[0], &requests[0]);
    for (int rank = 1; rank < world_size && world_rank == 0; rank++)
        tell(rank);
    check_world();
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

    MPI_Comm_idup(MPI_COMM_WORLD, &comms[1], &requests[1]);
#if MPI_VERSION >= 4
    MPI_Comm_idup_with_info(comms[0], MPI_INFO_NULL, &comms[2], &requests[2]);
#else
    MPI_Comm_idup(comms[0], &comms[2], &requests[2]);
#endif
    for (int done = 0; !done;)
        MPI_Testall(3, requests, &done, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++)
        try_and_free(&comms[i]);
}

static void splits(void)
{
    MPI_Comm comm, child;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &comm);
    MPI_Comm_split(comm, world_rank / 4, (int)(mix(1, (uint64_t)world_rank) % 100), &child);
    try_and_free(&comm);
    try_and_free(&child);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank == 0 ? MPI_UNDEFINED : 0, 0, &comm);
    try_and_free(&comm);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -world_rank, MPI_INFO_NULL, &comm);
    try_and_free(&comm);
}

static void groups(void)
{
    MPI_Group world, group;
    MPI_Comm comm, twin = MPI_COMM_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{world_size - 1, world_size > 2, -1}}, &group);
    MPI_Comm_create(MPI_COMM_WORLD, group, &comm);
    bool member = comm != MPI_COMM_NULL;
    try_and_free(&comm);
    if (member) {
        MPI_Comm_create_group(MPI_COMM_WORLD, group, 5, &comm);
        MPI_Comm_create_group(MPI_COMM_WORLD, group, 5, &twin);
    }
    try_and_free(&twin);
    try_and_free(&comm);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
}

static bool host_is(const char *name)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    return strstr(version, name);
}

static void topologies(void)
{
    MPI_Comm comm, line;
    int extents[2] = {0, 0}, next = (world_rank + 1) % world_size;
    int previous = (world_rank + world_size - 1) % world_size;
    MPI_Dims_create(world_size, 2, extents);
    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, (int[]){1, 0}, 1, &comm);
    MPI_Cart_sub(comm, (int[]){1, 0}, &line);
    try_and_free(&comm);
    try_and_free(&line);
    MPI_Graph_create(MPI_COMM_WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    try_and_free(&comm);
    /* This constructor hangs in MVAPICH 4.1 itself. */
    if (!host_is("MVAPICH"))
        MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &world_rank, (int[]){1}, &next, (int[]){1},
                              MPI_INFO_NULL, 0, &comm);
    try_and_free(&comm);

    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, (int[]){1}, 1, &next, (int[]){1},
                                   MPI_INFO_NULL, 0, &comm);
    int heard = -1;
    MPI_Neighbor_allgather(&world_rank, 1, MPI_INT, &heard, 1, MPI_INT, comm);
    expect_equal(heard, previous);
    try_and_free(&comm);
}

static void merges(void)
{
    MPI_Comm half, bridge, comm;
    int side = world_rank % 2;
    MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !side, 9, &bridge);
    MPI_Intercomm_merge(bridge, !side, &comm);
    MPI_Comm_free(&bridge);
    try_and_free(&comm);
    try_and_free(&half);
}

/* A new communicator often gets the handle of the one that was just freed. */
static void reused_handles(void)
{
    for (int round = 0; round < 40; round++) {
        MPI_Comm comm;
        uint64_t bits = mix((uint64_t)round * 100, (uint64_t)world_rank);
        MPI_Comm_split(MPI_COMM_WORLD, (int)(bits % 2), (int)(bits >> 50), &comm);
        try_communicator(comm, (uint64_t)round, 2);
        MPI_Comm_free(&comm);
    }
}

/* Keeps more communicators alive than there are shared-memory channels. Ranks differ in how many
 * they hold, and free some. */
static void many_alive(void)
{
    int count = (int)option("alive", 330);
    MPI_Comm *comms = allocate((size_t)count, sizeof *comms);
    for (int i = 0; i < count; i++)
        if (i % 8 == 0)
            MPI_Comm_split(MPI_COMM_WORLD, world_rank < 2 ? 0 : MPI_UNDEFINED, 0, &comms[i]);
        else
            MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 1; i < count; i += 8) {
        MPI_Comm_free(&comms[i]);
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    }
    for (int i = count - 1; i >= 0; i--)
        if (comms[i] != MPI_COMM_NULL)
            try_communicator(comms[i], (uint64_t)i, 2);
    for (int i = 0; i < count; i++)
        if (comms[i] != MPI_COMM_NULL)
            MPI_Comm_free(&comms[i]);
    free(comms);
}

HARNESS_MAIN(CASE(duplicates), CASE(nonblocking_duplicates), CASE(splits), CASE(groups),
             CASE(topologies), CASE(merges), CASE(reused_handles), CASE(many_alive))

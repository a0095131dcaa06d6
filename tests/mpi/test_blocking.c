/* Tests that a nonblocking or persistent collective advances while a rank is blocked in any other
 * kind of MPI call. There are two ranks. Rank 0 starts a long broadcast and blocks, and rank 1
 * releases it only after the broadcast has finished. */
#include "harness/trial.h"

enum {
    VALUES = 1 << 19
};

static MPI_Win window;
static MPI_Group other;

static void around(void (*blocks)(void), void (*releases)(void))
{
    for (enum form form = NONBLOCKING; form < option("forms", FORMS); form++) {
        struct trial trial;
        trial_begin(&trial,
                    &(struct call_spec){.comm = MPI_COMM_WORLD, BCAST, form, WORDS, VALUES});
        if (world_rank == 0)
            blocks();
        trial_end(&trial);
        if (world_rank == 1)
            releases();
    }
}

static void receive(void)
{
    hear(1 - world_rank);
}

static void send(void)
{
    tell(1 - world_rank);
}

static void send_synchronously(void)
{
    MPI_Ssend(NULL, 0, MPI_BYTE, 1, 1, MPI_COMM_WORLD);
}

static void probe(void)
{
    MPI_Message message;
    MPI_Probe(1, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(1, MPI_ANY_TAG, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(NULL, 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

static void receive_any(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void point_to_point(void)
{
    around(receive, send);
    around(send_synchronously, receive_any);
    around(probe, send);
}

static void expose(void)
{
    MPI_Win_post(other, 0, window);
    MPI_Win_wait(window);
}

static void put(void)
{
    int value = 42;
    MPI_Win_start(other, 0, window);
    MPI_Put(&value, 1, MPI_INT, 1 - world_rank, 0, 1, MPI_INT, window);
    MPI_Win_complete(window);
}

static void fence(void)
{
    MPI_Win_fence(0, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void lock(void)
{
    int value;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    MPI_Win_unlock(1, window);
    tell(1);
    hear(1);
}

static void unlock_and_lock(void)
{
    MPI_Win_unlock(1, window);
    hear(0);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    tell(0);
}

static void one_sided(void)
{
    static _Alignas(4096) int exposed;
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &world_rank, &other);
    MPI_Win_create(&exposed, sizeof exposed, sizeof exposed, MPI_INFO_NULL, MPI_COMM_WORLD,
                   &window);
    around(expose, put);
    around(put, expose);
    expect_equal(exposed, 42);
    around(fence, fence);
    if (world_rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    check_world();
    around(lock, unlock_and_lock);
    if (world_rank == 1)
        MPI_Win_unlock(1, window);
    MPI_Win_free(&window);
    MPI_Group_free(&other);
    MPI_Group_free(&world);
}

static MPI_Comm side;

static void split(void)
{
    MPI_Comm comm;
    MPI_Comm_split(side, 0, 0, &comm);
    MPI_Comm_free(&comm);
}

static void open_file(void)
{
    MPI_File file;
    expect_equal(MPI_File_open(side, "/proc/self/exe", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                 MPI_SUCCESS);
    MPI_File_close(&file);
}

static void constructors_and_files(void)
{
    MPI_Comm_dup(MPI_COMM_WORLD, &side);
    around(split, split);
    around(open_file, open_file);
    MPI_Comm_free(&side);
}

/* Rank 1 makes the matching calls before it finalizes. */
static void in_a_callback_of_finalize(void)
{
    if (world_rank == 0)
        during_finalize(point_to_point);
    else
        point_to_point();
}

HARNESS_MAIN(CASE(point_to_point), CASE(one_sided), CASE(constructors_and_files),
             CASE(in_a_callback_of_finalize))

/* A job that hangs, or is to be ended from outside. Rank 0 prints "ready" shortly before.
 *
 *   stuck CALL LATE [HANDLER]
 *
 * After three allreduces, the ranks in the list LATE sleep, and the others make CALL. With HANDLER,
 * the program catches SIGTERM: see set_handler(). */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static volatile sig_atomic_t told_to_stop;
static struct sigaction found;

static void note(int number)
{
    told_to_stop = number;
}

static void note_and_pass_on(int number, siginfo_t *information, void *context)
{
    note(number);
    if (found.sa_flags & SA_SIGINFO)
        found.sa_sigaction(number, information, context);
}

static void set_handler(const char *kind)
{
    /* The two "restores" kinds ignore the signal and then put back the handler that they found, as
     * a program does around a checkpoint. */
    if (strncmp(kind, "restores", strlen("restores")) == 0) {
        sighandler_t (*set)(int, sighandler_t) =
            strcmp(kind, "restores") == 0 ? signal : sysv_signal;
        set(SIGTERM, set(SIGTERM, SIG_IGN));
        return;
    }
    struct sigaction own = {.sa_handler = note};
    if (strncmp(kind, "chains", strlen("chains")) == 0)
        own = (struct sigaction){.sa_sigaction = note_and_pass_on, .sa_flags = SA_SIGINFO};
    if (strcmp(kind, "chains_once") == 0)
        own.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGTERM, &own, &found);
}

static void *receive(void *unused)
{
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void make_other(const char *call, MPI_Comm half)
{
    MPI_Comm made;
    MPI_Group world;
    MPI_Request request;
    MPI_Win window;
    pthread_t thread;
    void *memory;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    if (strcmp(call, "MPI_Recv") == 0 && pthread_create(&thread, NULL, receive, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(call, "MPI_Win_allocate") == 0)
        MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    if (strcmp(call, "MPI_Comm_split") == 0)
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &made);
    if (strcmp(call, "MPI_Comm_create_group") == 0)
        MPI_Comm_create_group(MPI_COMM_WORLD, world, 0, &made);
    if (strcmp(call, "MPI_Intercomm_create") == 0)
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1, 0, &made);
    if (strcmp(call, "MPI_Comm_idup") == 0 && !MPI_Comm_idup(MPI_COMM_WORLD, &made, &request))
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    MPI_Group_free(&world);
}

static void make(const char *call, MPI_Comm half, bool is_late)
{
    double values[64] = {0};
    MPI_Request request;
    if (strcmp(call, "overlap") == 0) {
        /* A request may stay open for as long as the program likes. */
        if (is_late)
            sleep(2);
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int done = false; !done; usleep(1000))
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    } else if (strcmp(call, "brief") == 0 || strcmp(call, "slow") == 0) {
        for (int naps = 0; is_late && naps < (*call == 'b' ? 50 : 160); naps++)
            usleep(10000);
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (is_late && strcmp(call, "epoll") == 0) {
        /* A stop by ptrace would make this fail. */
        if (epoll_wait(epoll_create(1), &(struct epoll_event){0}, 1, -1) < 0)
            abort();
    } else if (is_late) {
        while (!told_to_stop)
            usleep(1000);
    } else if (strcmp(call, "ibarrier") == 0) {
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    } else if (strcmp(call, "poll") == 0) {
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
        for (int done = false; !done;)
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    } else if (strncmp(call, "MPI_", 4) == 0) {
        make_other(call, half);
    } else if (strcmp(call, "gather") == 0) {
        MPI_Gather(values, 1, MPI_DOUBLE, values + 1, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        sleep(60);
    } else {
        MPI_Allreduce(values, values + 2, 2, MPI_DOUBLE, MPI_SUM,
                      strcmp(call, "half") == 0 ? half : MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    const char *handler = argc > 3 ? argv[3] : "";
    if (strcmp(handler, "first") == 0)
        set_handler(handler);
    int rank, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    if (*handler && strcmp(handler, "first") != 0)
        set_handler(handler);
    MPI_Comm half;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Comm_set_name(half, rank % 2 ? "odd\033[2J" : "even");
    printf("rank %d is process %d\n", rank, (int)getpid());
    fflush(stdout);
    for (int call = 0, sum = 0; call < 3; call++)
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        puts("ready");
    fflush(stdout);
    make(argv[1], half, strchr(argv[2], '0' + rank));
    if (told_to_stop)
        printf("rank %d was told to stop\n", rank);
    if (told_to_stop && strcmp(handler, "exits") == 0)
        return usleep(rank ? 500000 : 0);
    return MPI_Finalize();
}

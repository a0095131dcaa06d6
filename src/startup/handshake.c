/* Before choir sends anything of its own, this handshake makes sure that every rank has choir, and
 * the same release of it.
 *
 * A rank without choir must not take our first message for one of the program's. Hosts keep
 * blocking and nonblocking collectives apart, and give each nonblocking one the communicator's next
 * tag. So the handshake is a nonblocking collective, made after using up the tags that such a
 * rank's first calls would get. */
#include "base/arithmetic.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "startup/startup.h"

#include <choir.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SKIPPED_TAGS = 128
};

/* Returns the seconds for which this rank waits for the handshake. A rank cannot know which others
 * have choir, so they give up one after another, and the first prints the message and aborts. */
static double seconds_to_wait(void)
{
    int turn = job.rank < 8 ? job.rank : 8 + (31 - __builtin_clz((unsigned)job.rank / 8));
    return 9 + 0.25 * turn + 1e-3 * job.ranks;
}

static void give_up(void)
{
    notice("rank %d has waited %.0f s in MPI_Init for ranks that do not have choir, or have an "
           "older release; %s",
           job.rank, seconds_to_wait(),
           settings_site_mode() ? "run this job after `module unload choir/auto`"
                                : "start every program of the job with the same `choir run`");
    usleep(100000); /* an abort may lose what the launcher has not yet passed on */
    host_abort(EXIT_FAILURE);
}

static int await(MPI_Request *request, double deadline)
{
    if (SIMULATED) /* Polling costs simulated time. */
        return host.Wait(request, MPI_STATUS_IGNORE);
    int error = MPI_SUCCESS;
    for (int done = false; !(error = host.Test(request, &done, MPI_STATUS_IGNORE)) && !done;) {
        if (clock_running_seconds() > deadline)
            give_up();
        sched_yield();
    }
    return error;
}

int startup_wait(MPI_Request *request)
{
    return await(request, INFINITY);
}

/* Uses up the host's next tags on MPI_COMM_WORLD, with nonblocking collectives that have no
 * data. */
static int skip_tags(double deadline)
{
    int error = MPI_SUCCESS;
    char nothing[2];
    int *zeros = calloc((size_t)job.ranks, sizeof *zeros);
    if (!zeros)
        return host_raise(host.world, MPI_ERR_NO_MEM);
    for (int i = 0; i < SKIPPED_TAGS && !error; i++) {
        MPI_Request request;
        error = host.Ialltoallv(&nothing[0], zeros, zeros, host.byte, &nothing[1], zeros, zeros,
                                host.byte, host.world, &request);
        error = error ? error : await(&request, deadline);
    }
    free(zeros);
    return error;
}

/* Returns a hash of the version, and of the sizes in which two builds from between releases are
 * likeliest to differ. */
static int64_t release_of_this_rank(void)
{
    uint64_t hash = scramble(sizeof(struct settings) ^ scramble(sizeof(struct region)));
    hash = scramble(hash ^ algorithm_count);
    for (const char *letter = choir_version(); *letter; letter++)
        hash = scramble(hash ^ (unsigned char)*letter);
    return (int64_t)(hash >> 1);
}

/* All releases must make exactly these host calls, or they will not recognise each other. The
 * maximum of the negated hashes gives the minimum, so one allreduce shows whether all are equal. */
int startup_shake_hands(bool *same)
{
    *same = true;
    if (SIMULATED) /* All ranks are one program. */
        return MPI_SUCCESS;
    double deadline = clock_running_seconds() + seconds_to_wait();
    int64_t own[2] = {release_of_this_rank(), -release_of_this_rank()}, highest[2];
    MPI_Request request;
    int error = skip_tags(deadline);
    error = error ? error
                  : host.Iallreduce(own, highest, 2, MPI_INT64_T, MPI_MAX, host.world, &request);
    error = error ? error : await(&request, deadline);
    *same = !error && highest[0] == -highest[1];
    if (!error && !*same && job.rank == 0)
        notice("the ranks have different releases of choir, and rank 0 has %s; the host gets every "
               "call",
               choir_version());
    return error;
}

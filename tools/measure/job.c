/* Starts and ends MPI, finds the job's nodes and memory, and keeps its ranks in step. */
#include "measure/job.h"

#include "base/arithmetic.h"
#include "measure/load.h"
#include "os/clock.h"
#include "settings/settings.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#ifdef CHOIR_SIMULATED
#include <simgrid/actor.h>
#endif

struct job job;
struct host program;

static MPI_Datatype double_type;
static MPI_Op maximum, sum;

/* The side that carries the untimed communication. Real jobs use choir. Where ranks outnumber
 * cores, a host that spins takes whole time slices for each call, and would leave the ranks that
 * far apart. */
static const struct host *const control_side = SIMULATED ? &host : &program;

void job_fail(const char *format, ...)
{
    struct error_message error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    notice("rank %d: %s", job.rank, error.text);
    /* When a job aborts, MPICH's launcher Hydra drops the output that it has not yet forwarded. */
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    host_abort(EXIT_FAILURE);
}

void *job_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        job_fail("out of memory");
    return memory;
}

void job_maximum(double *values, int count)
{
    control_side->Allreduce(MPI_IN_PLACE, values, count, double_type, maximum, job.control);
}

void job_sum(double *values, int count)
{
    control_side->Allreduce(MPI_IN_PLACE, values, count, double_type, sum, job.control);
}

void job_broadcast(void *data, size_t bytes)
{
    control_side->Bcast(data, (int)bytes, host.byte, 0, job.control);
}

bool job_agree(bool succeeded, const struct error_message *error)
{
    if (job.rank == 0 && !succeeded)
        notice("%s", error->text);
    job_broadcast(&succeeded, sizeof succeeded);
    return succeeded;
}

#ifdef CHOIR_SIMULATED

double job_clock(void)
{
    return host.Wtime();
}

void job_sleep_until(double time)
{
    double left = time - job_clock();
    if (left > 0)
        sg_actor_sleep_for(left);
}

/* A barrier would release the ranks one after another. Simulated ranks share one clock, so they
 * agree on a time and sleep until then. */
double job_synchronise(const struct host *side)
{
    (void)side;
    const double margin = 0.1;
    double start = job_clock() + margin;
    job_maximum(&start, 1);
    if (job_clock() > start)
        job_fail("this network takes more than %g s for a small allreduce", margin);
    job_sleep_until(start);
    return start;
}

#else

double job_clock(void)
{
    return clock_seconds();
}

void job_sleep_until(double time)
{
    /* The kernel wakes a sleeper late by about this much, so the end of the wait polls. */
    const double lateness = 100e-6;
    double wake = time - lateness;
    if (wake > job_clock()) {
        struct timespec until = {.tv_sec = (time_t)wake};
        until.tv_nsec = (long)((wake - (double)until.tv_sec) * 1e9);
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
    while (job_clock() < time)
        sched_yield();
}

/* Ranks that waited long in the first barrier leave it slowly; the second finds them all awake. */
double job_synchronise(const struct host *side)
{
    side->Barrier(job.control);
    program.Barrier(job.control);
    return job_clock();
}

#endif

/* `groups` gives each rank's group, as a number below job.ranks. Returns the size of the
 * largest. */
static int largest_group(const int *groups)
{
    int *members = job_allocate((size_t)job.ranks, sizeof *members);
    int most = 0;
    for (int rank = 0; rank < job.ranks; rank++)
        if (++members[groups[rank]] > most)
            most = members[groups[rank]];
    free(members);
    return most;
}

/* Finds out which ranks share a machine, applies CHOIR_NODES, and sets the memory for buffers. */
static void survey_nodes(void)
{
    MPI_Comm node;
    int leader = job.rank;
    host.Comm_split_type(host.world, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &node);
    host.Bcast(&leader, 1, MPI_INT, 0, node);
    host.Comm_free(&node);

    int *node_of = job_allocate((size_t)job.ranks, sizeof *node_of);
    host.Allgather(&leader, 1, MPI_INT, node_of, 1, MPI_INT, host.world);
    job.most_per_machine = SIMULATED ? job.ranks : largest_group(node_of);
    struct error_message error;
    if (job.rank == 0 &&
        !settings_split_nodes(getenv("CHOIR_NODES"), job.ranks, node_of, &job.nodes, &error))
        job_fail("%s", error.text);
    job_broadcast(node_of, (size_t)job.ranks * sizeof *node_of);
    if (!(job.layout = layout_create(job.ranks, node_of, NULL)))
        job_fail("out of memory");
    job.nodes = job.layout->nodes;
    free(node_of);

    /* Buffers may take a third of the smallest machine's memory, since both sides need scratch
     * space too. The value is negated so that the maximum finds the minimum. */
    double memory = -(double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 3;
    job_maximum(&memory, 1);
    job.memory_per_rank = (size_t)(-memory / job.most_per_machine);
}

/* Sets job.host_name to the start of the host's version string, with single spaces. */
static void name_host(void)
{
    /* Hosts of one ABI differ in MPI_MAX_LIBRARY_VERSION_STRING. */
    char *version = job_allocate(1, (size_t)1 << 16);
    int length = 0;
    host.Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    char *rest = strstr(version, ". Copyright");
    if (rest)
        *rest = '\0';
    rest = version;
    for (char *word; (word = strsep(&rest, " \t"));) {
        size_t used = strlen(job.host_name);
        if (*word && strcmp(word, "Version:") != 0)
            snprintf(job.host_name + used, sizeof job.host_name - used, "%s%s", used ? " " : "",
                     word);
    }
    free(version);
}

bool job_start(const char *library, struct error_message *error)
{
    if (!load_host(library, &program, error))
        return false;
    program.Init(NULL, NULL);
    prctl(PR_SET_TIMERSLACK, 1UL);
    double_type = MPI_DOUBLE;
    maximum = MPI_MAX;
    sum = MPI_SUM;
    host.Comm_rank(host.world, &job.rank);
    host.Comm_size(host.world, &job.ranks);
    program.Comm_dup(host.world, &job.control);
    survey_nodes();
    name_host();
    return true;
}

struct job_text job_describe(void)
{
    struct job_text job_text;
    snprintf(job_text.text, sizeof job_text.text, "%d rank%s on %d node%s%s", job.ranks,
             job.ranks == 1 ? "" : "s", job.nodes, job.nodes == 1 ? "" : "s",
             SIMULATED ? ", simulated" : "");
    return job_text;
}

void job_finish(void)
{
    program.Comm_free(&job.control);
    program.Finalize();
    layout_destroy(job.layout);
}

/* Gathers the ranks' records into the report.
 *
 * To estimate how long ranks waited for each other, all ranks' samples of one call must meet. Each
 * sampled call has an owner, a rank chosen by its hash, to which its samples travel in log2(ranks)
 * hops. The owners join the samples, and the tallies, which become the report's rows, then merge up
 * a binomial tree. No rank holds more than a few ranks' samples plus a few calls' worth of the
 * whole job's, nor talks to more than 2 log2(ranks) others. */
#include "shutdown/gather_report.h"

#include "base/arithmetic.h"
#include "recording/join.h"
#include "settings/settings.h"
#include "shutdown/clocks.h"
#include "shutdown/tree_gather.h"
#include "text/words.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct job {
    MPI_Comm world;
    int rank, ranks;
};

/* The samples that are on this rank. */
struct pool {
    struct sample *samples; /* with space for twice `most`, so that as many can arrive */
    size_t count, most;
};

static struct clock_fix first_fix;
static double started;

/* Keeps a partial report from being written beside, or after, the whole one. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool running;
static struct report known; /* the facts of the report that do not come from the records */

/* Gets the host's name, such as "Open MPI v4.1.4" or "MPICH Version: 4.0.2", without the details
 * that follow it. */
static void name_host(char *name, size_t size)
{
    static char version[8192]; /* room for any host's longest text, which may exceed mpi.h's */
    int length = 0;
    host.Get_library_version(version, &length);
    size_t used = 0;
    for (const char *from = version; !strchr(",\n", *from) && used + 1 < size; from++)
        if (!isblank((unsigned char)*from))
            name[used++] = *from;
        else if (used && name[used - 1] != ' ')
            name[used++] = ' ';
    name[used] = '\0';
}

void report_start(MPI_Comm world)
{
    first_fix = clock_compare(world, TAG_REPORT);
    pthread_mutex_lock(&lock);
    host.Comm_size(world, &known.ranks);
    name_host(known.host, sizeof known.host);
    started = record_clock();
    running = true;
    pthread_mutex_unlock(&lock);
}

void report_add_learning(const struct race_row *races, size_t count, double latency,
                         double overhead, double bandwidth)
{
    pthread_mutex_lock(&lock);
    free(known.races);
    known.races = count ? calloc(count, sizeof *races) : NULL;
    known.race_count = known.races ? count : 0;
    if (known.races)
        memcpy(known.races, races, count * sizeof *races);
    else if (count)
        notice("out of memory for the report's races");
    known.network.latency = latency;
    known.network.overhead = overhead;
    known.network.bandwidth = bandwidth;
    pthread_mutex_unlock(&lock);
}

/* Moves those samples to the end of the pool whose route to their owner includes this hop. Returns
 * the number of the others, which stay. */
static size_t set_aside(const struct job *job, struct pool *pool, size_t hop)
{
    size_t ranks = (size_t)job->ranks;
    size_t staying = 0;
    for (size_t i = 0; i < pool->count; i++) {
        struct sample sample = pool->samples[i];
        size_t distance = (sample.call % ranks + ranks - (size_t)job->rank) % ranks;
        if (!(distance & hop)) {
            pool->samples[i] = pool->samples[staying];
            pool->samples[staying++] = sample;
        }
    }
    return staying;
}

static void forward(const struct job *job, struct pool *pool, int hop)
{
    size_t staying = set_aside(job, pool, (size_t)hop);
    struct sample *leaving = pool->samples + staying;
    struct sample *arriving = pool->samples + pool->count;
    MPI_Status status;
    int bytes = 0;
    host.Sendrecv(leaving, (int)((pool->count - staying) * sizeof *leaving), host.byte,
                  (job->rank + hop) % job->ranks, TAG_REPORT, arriving,
                  (int)(pool->most * sizeof *arriving), host.byte,
                  (job->rank + job->ranks - hop) % job->ranks, TAG_REPORT, job->world, &status);
    host.Get_count(&status, host.byte, &bytes);
    memmove(leaving, arriving, (size_t)bytes);
    pool->count = staying + (size_t)bytes / sizeof *arriving;
    if (pool->count > pool->most) {
        /* Sorting by call loses a few calls whole, rather than some samples of each. */
        samples_sort(pool->samples, pool->count);
        pool->count = pool->most;
    }
}

/* Sends the samples to their owners, which add the time that ranks waited for each other to their
 * tallies. `most_room` is the most samples that any rank's journal has room for. If any rank lacks
 * the memory, the report goes without these estimates. */
static void find_waiting(const struct job *job, struct journal *journal, size_t most_room,
                         const struct clock_fix *last_fix)
{
    struct pool pool = {0};
    pool.most = smaller(3 * most_room + 4 * (size_t)job->ranks, INT_MAX / sizeof *pool.samples);
    pool.samples = malloc(2 * pool.most * sizeof *pool.samples);
    if (!host_highest(job->world, !pool.samples) && pool.samples) {
        pool.count = journal_samples(journal, job->rank, pool.samples);
        for (struct sample *sample = pool.samples; sample < pool.samples + pool.count; sample++) {
            sample->entered = clock_translate(&first_fix, last_fix, sample->entered);
            sample->left = clock_translate(&first_fix, last_fix, sample->left);
        }
        for (int hop = 1; hop < job->ranks; hop *= 2)
            forward(job, &pool, hop);
        samples_join(pool.samples, pool.count, &journal->tallies);
    }
    free(pool.samples);
}

static void gather_rows(const struct job *job, struct tallies *tallies)
{
    struct tree_gather gather = {job->world, job->rank, job->ranks,
                                 .item_bytes = sizeof(struct tally)};
    for (struct tally tally; tree_gather_receive(&gather, &tally);)
        tallies_merge(tallies, &tally);
    for (const struct tally_entry *entry = tallies->first; entry; entry = entry->next)
        tree_gather_send(&gather, &entry->tally);
    tree_gather_send(&gather, NULL);
    host.Allreduce(MPI_IN_PLACE, &tallies->unrecorded, 1, MPI_UINT64_T, MPI_SUM, job->world);
}

static bool write_rows(const struct tallies *tallies, struct report *report, const char *path,
                       const struct support *support, bool reads_files,
                       struct error_message *error_message)
{
    snprintf(report->program, sizeof report->program, "%s", program_invocation_short_name);
    make_printable(report->program);
    report->waits_timed = true;
    bool written = tallies_to_report(tallies, report)
                       ? support->write_report(path, report, reads_files, error_message)
                       : error_set(error_message, "out of memory");
    free(report->rows);
    return written;
}

/* Writes the report, or prints its tables if the file cannot be written. With CHOIR_SITE=1 there
 * are no tables in its place, since the user has not asked for a report. */
static void write_out(const struct tallies *tallies, struct report *report, const char *path,
                      const struct support *support)
{
    struct error_message error_message;
    if (write_rows(tallies, report, path, support, true, &error_message))
        return;
    notice("CHOIR_REPORT: %s", error_message.text);
    if (strcmp(path, "-") != 0 && !settings_site_mode())
        write_rows(tallies, report, "-", support, true, &error_message);
}

void report_abandon(const char *cause, const char *message, const char *path,
                    const struct support *support)
{
    pthread_mutex_lock(&lock);
    if (running) {
        struct tallies tallies = {0};
        struct report report = known;
        report.busy = record_copy(&tallies);
        report.elapsed = record_clock() - started;
        report.ranks_counted = 1;
        snprintf(report.partial, sizeof report.partial, "%s",
                 cause ? cause : "killed, or still running");
        make_printable(report.partial);
        snprintf(report.message, sizeof report.message, "%s", message);
        tallies_name_sites(&tallies);
        /* A draft without the names of functions is written first, because the launcher may kill
         * this process before the program's debug information has been read. */
        struct stat file;
        if (strcmp(path, "-") != 0 && (stat(path, &file) != 0 || S_ISREG(file.st_mode)))
            write_rows(&tallies, &report, path, support, false, &(struct error_message){0});
        if (cause)
            write_out(&tallies, &report, path, support);
        tallies_clear(&tallies);
    }
    pthread_mutex_unlock(&lock);
}

void report_finish(MPI_Comm world, const char *path, const struct support *support)
{
    pthread_mutex_lock(&lock);
    running = false;
    struct report report = known;
    known = (struct report){0};
    pthread_mutex_unlock(&lock);

    struct job job = {.world = world};
    host.Comm_rank(world, &job.rank);
    host.Comm_size(world, &job.ranks);
    struct journal journal;
    record_take(&journal);

    /* Rank 0 gets through this only once every rank has come, so the job's time ends here. */
    size_t most_room = (size_t)host_highest(world, (int)journal.room);
    report.elapsed = record_clock() - started;
    struct clock_fix last_fix = clock_compare(world, TAG_REPORT);
    report.clock_error = fmax(first_fix.error, last_fix.error);
    report.busy = journal.busy;
    find_waiting(&job, &journal, most_room, &last_fix);
    tallies_name_sites(&journal.tallies);
    gather_rows(&job, &journal.tallies);
    host.Allreduce(MPI_IN_PLACE, &report.clock_error, 1, MPI_DOUBLE, MPI_MAX, world);
    host.Allreduce(MPI_IN_PLACE, &report.busy, 1, MPI_DOUBLE, MPI_SUM, world);
    report.ranks_counted = job.ranks;
    if (job.rank == 0)
        write_out(&journal.tallies, &report, path, support);
    tallies_clear(&journal.tallies);
    free(report.races);
}

/* The start and the end of a job. A program that never comes through here, such as one that uses
 * only MPI Sessions, has no communicator that we know, and the host gets all of its calls. */
#include "call/communicator.h"
#include "call/drivers.h"
#include "datatype/float16.h"
#include "host/message.h"
#include "mpi/constructors.h"
#include "mpi/entry.h"
#include "mpi/gather_report.h"
#include "mpi/startup.h"

#include <stdlib.h>

static char *report_path;
static int level_shown = MPI_THREAD_MULTIPLE; /* the most that the program is told */

/* What is local, and has to hold on all ranks or on none. */
struct doubts {
    int gpu, threads, no_thread, no_hook, lowest_tag_negated;
};

static void agree(struct doubts *doubts)
{
    host.Allreduce(MPI_IN_PLACE, doubts, sizeof *doubts / sizeof(int), MPI_INT, MPI_MAX,
                   message_world);
}

static void settle_doubts(bool gpu_loaded, int level)
{
    int *highest_tag = NULL;
    int found = 0;
    host.Comm_get_attr(host.world, MPI_TAG_UB, &highest_tag, &found);
    bool wants_thread = settings_want_thread() && !job.settings.disable;
    struct doubts doubts = {
        .gpu = !job.settings.host_buffers && (gpu_loaded || startup_host_takes_gpu_memory()),
        .threads = level == MPI_THREAD_MULTIPLE,
        .no_thread = !wants_thread || level != MPI_THREAD_MULTIPLE || !drivers_start_thread(),
        .no_hook = !drivers_find_hook(),
        .lowest_tag_negated = -(found ? *highest_tag : 32767),
    };
    agree(&doubts);
    job.threads = doubts.threads;
    job.driven = !doubts.no_hook || !doubts.no_thread;
    job.highest_tag = (-doubts.lowest_tag_negated - (HOST_TAGS_PER_TAG - 1)) / HOST_TAGS_PER_TAG;
    job.serving = !job.settings.disable && !doubts.gpu;
    job.idle_reason = job.settings.disable ? REASON_DISABLED : REASON_GPU;
    progress_lock.alone = !job.threads;
    if (doubts.no_thread || !job.serving)
        drivers_stop_thread();
    if (doubts.no_thread && wants_thread && job.rank == 0)
        notice("CHOIR_PROGRESS=thread has no effect: every rank needs the setting, a host with "
               "MPI_THREAD_MULTIPLE and room for a thread");
}

/* Requests that the program freed are still owed to the other ranks. */
static void finish_tasks(void)
{
    for (unsigned turns = 0; progress_pending();)
        progress_drive(&turns);
}

/* The rest of our state stays: some hosts go on to the callbacks of other communicators, which may
 * still call collectives, and the shared memory goes with the process. */
static int end_job(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    finish_tasks();
    float16_close();
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm self, int key, void *state, void *value, void *copy, int *kept)
{
    (void)self, (void)key, (void)state, (void)value, (void)copy;
    *kept = false;
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes MPI_COMM_SELF's attributes in the reverse order of their setting, while all
 * of MPI still works. So this one goes after the program's callbacks have made their last calls. */
static int arrange_end(void)
{
    int key;
    int error = host.Comm_create_keyval(copy_nothing, end_job, &key, NULL);
    error = error ? error : host.Comm_set_attr(host.self, key, NULL);
    return error ? error : host.Comm_free_keyval(&key);
}

static int start_job(bool gpu_loaded, int level)
{
    MPI_Comm parent = host.comm_null;
#ifndef CHOIR_SIMULATED
    host.Comm_get_parent(&parent);
#endif
    int error = message_open();
    error = error ? error : arrange_end();
    if (error)
        return error;
    host.Comm_rank(message_world, &job.rank);
    host.Comm_size(message_world, &job.ranks);
    if (!operation_open())
        return host_raise(host.world, MPI_ERR_NO_MEM);
    /* A spawned world has the first one's environment, and would write over its report. */
    struct setting_texts texts = {0};
    job.settings.simd = SIMD_BEST;
    job.idle_reason = REASON_UNKNOWN_COMMUNICATOR;
    if (parent == host.comm_null) {
        startup_read_settings(&texts, &report_path);
        settle_doubts(gpu_loaded, level);
    }
    kernels_select(job.settings.simd);
    job.started = true;
    if (job.settings.report)
        report_start(message_world);
    if (!job.serving)
        return MPI_SUCCESS;
    startup_find_nodes();
    startup_read_topology(&texts);
    error = adopt_communicator(host.self, host.self);
    return error ? error : adopt_communicator(host.world, host.world);
}

static int start(int *count, char ***words, int wanted, int *provided)
{
    bool gpu_loaded = startup_gpu_runtime_loaded();
    bool raised =
        settings_want_thread() && wanted >= MPI_THREAD_SINGLE && wanted < MPI_THREAD_MULTIPLE;
    int level = MPI_THREAD_SINGLE;
    int error = provided || raised
                    ? host.Init_thread(count, words, raised ? MPI_THREAD_MULTIPLE : wanted, &level)
                    : host.Init(count, words);
    if (error)
        return error;
    host.Query_thread(&level);
    if (raised)
        level_shown = wanted;
    if (provided)
        *provided = level < level_shown ? level : level_shown;
    return start_job(gpu_loaded, level);
}

ENTRY(Init, (int *count, char ***words), (count, words))
{
    return start(count, words, MPI_THREAD_SINGLE, NULL);
}

ENTRY(Init_thread, (int *count, char ***words, int wanted, int *provided),
      (count, words, wanted, provided))
{
    int unread;
    return start(count, words, wanted, provided ? provided : &unread);
}

ENTRY(Query_thread, (int *level), (level))
{
    int error = host.Query_thread(level);
    if (!error && *level > level_shown)
        *level = level_shown;
    return error;
}

ENTRY(Finalize, (void), ())
{
    finish_tasks();
    /* MPICH drops its locks before it runs the program's callbacks, so no thread may serve them. */
    drivers_stop_thread();
    job.driven = drivers_hook_outlasts_finalize();
    if (job.settings.report) {
        struct complaint complaint;
        job.settings.report = false;
        report_finish(message_world, report_path, job.rank ? NULL : startup_support(&complaint));
        free(report_path);
    }
    return host.Finalize();
}

/* MPI_Init and MPI_Init_thread: starts the host, and then choir. A program that never comes through
 * here, such as one that uses only MPI Sessions, has no communicator that choir knows, and the host
 * gets all of its calls. */
#include "diagnosis/query.h"
#include "diagnosis/timeout.h"
#include "host/message.h"
#include "host/simulator.h"
#include "mpi/constructors.h"
#include "mpi/entry.h"
#include "os/ordinary_memory.h"
#include "progress/helper.h"
#include "progress/hook.h"
#include "progress/request.h"
#include "shutdown/early_end.h"
#include "shutdown/finalize.h"
#include "shutdown/gather_report.h"
#include "startup/startup.h"
#include "text/words.h"

#include <stdlib.h>

static struct destinations destinations;
static bool all_want_thread; /* every rank has CHOIR_PROGRESS=thread */
/* The highest thread level that the program is told. Where choir has asked the host for more than
 * the program did, this is the program's level. */
static int level_shown = MPI_THREAD_MULTIPLE;

/* What each rank finds out for itself, and all must treat alike. The ranks take the maximum of each
 * field, so a flag ends up set if any rank has set it. `asked` and `not_asked` are about
 * CHOIR_PROGRESS=thread. */
struct capabilities {
    int gpu, fault_tolerance, threads, asked, not_asked, no_hook, no_sharp, lowest_tag_negated;
};

static void agree(struct capabilities *capabilities)
{
    host.Allreduce(MPI_IN_PLACE, capabilities, sizeof *capabilities / sizeof(int), MPI_INT, MPI_MAX,
                   message_world);
}

/* Returns whether the host runs with fault tolerance (ULFM). It then gets every call, because only
 * the host learns that a rank has died or a communicator is revoked, and only in its own calls. */
static bool host_tolerates_faults(void)
{
    const bool *enabled = host_global("ompi_ftmpi_enabled");
    if (enabled)
        return *enabled;
    const char *value = HOST_IS_OPEN_MPI ? NULL : getenv("MPIR_CVAR_ENABLE_FT");
    bool on = false;
    return value && word_parse_switch(word_of(value), &on) && on;
}

static void settle_capabilities(int level)
{
    int *highest_tag = NULL;
    int found = 0;
    host.Comm_get_attr(host.world, MPI_TAG_UB, &highest_tag, &found);
    struct capabilities capabilities = {
        .gpu = !job.settings.host_buffers && startup_may_meet_gpu_memory(),
        .fault_tolerance = host_tolerates_faults(),
        .threads = level == MPI_THREAD_MULTIPLE,
        .asked = settings_want_thread(),
        .not_asked = !settings_want_thread(),
        .no_hook = !hook_find(),
        .no_sharp = !host_has_loaded("libsharp_coll"),
        .lowest_tag_negated = -(found ? *highest_tag : 32767),
    };
    agree(&capabilities);
    /* CHOIR_PROGRESS=thread has raised the thread level of the ranks that have it, and the
     * broadcasts of MPICH 5 and MVAPICH hang if the ranks' levels differ. Their launchers pass
     * every variable to all ranks, unlike Open MPI's. */
    static const struct error_message uneven = {
        "only some ranks have CHOIR_PROGRESS=thread; pass it to "
        "all, as with Open MPI's `mpirun -x CHOIR_PROGRESS`"};
    if (capabilities.asked && capabilities.not_asked) {
        if (!(job.settings.site && HOST_IS_OPEN_MPI))
            startup_stop(uneven.text);
        if (job.rank == 0)
            settings_ignore_error(true, &uneven);
    }
    all_want_thread = !capabilities.not_asked;
    job.threads = capabilities.threads;
    job.has_progress_driver = !capabilities.no_hook;
    job.policy.network_sums = !capabilities.no_sharp;
    job.highest_tag = -capabilities.lowest_tag_negated;
    job.serving = !job.settings.disable && !capabilities.fault_tolerance;
    job.idle_reason = job.settings.disable ? REASON_DISABLED : REASON_FAULT_TOLERANCE;
    job.has_gpus = capabilities.gpu;
    job.host_packs_gpu_memory = job.has_gpus && startup_host_packs_gpu_memory();
    if (job.has_gpus)
        ordinary_memory_find();
    if (job.threads) {
        progress_expect_threads();
    } else {
        datatypes_expect_one_thread();
        requests_expect_one_thread();
    }
}

/* Starts the helper thread if nonblocking calls depend on it. All ranks must agree on whether choir
 * or the host takes such a call, and the call cannot wait for them to find out. So they agree here
 * on whether every helper has started. Where the host's progress hook drives the calls, the helper
 * starts only when it is first needed. */
static void settle_helper(int level)
{
    bool calls_host = all_want_thread;
    job.has_helpers = job.settings.helper && !SIMULATED;
    if (!calls_host && (job.has_progress_driver || !job.has_helpers))
        return;
    bool is_ready = calls_host ? level == MPI_THREAD_MULTIPLE && helper_start(true)
                               : !job.node || helper_start(false);
    if (!host_highest(message_world, !is_ready)) {
        job.has_progress_driver |= calls_host;
        return;
    }
    job.has_helpers = false;
    helper_stop();
    if (calls_host && job.rank == 0)
        notice("CHOIR_PROGRESS=thread has no effect: every rank needs a host with "
               "MPI_THREAD_MULTIPLE and room for a thread");
}

static int start_job(int level)
{
    MPI_Comm parent = host.comm_null;
    host.Comm_get_parent(&parent);
    host.Comm_rank(host.world, &job.rank);
    host.Comm_size(host.world, &job.ranks);
    bool same;
    int error = startup_shake_hands(&same);
    if (!same)
        return error;
    error = message_open();
    error = error ? error : finalize_arrange(&destinations);
    if (error)
        return error;
    if (!operation_open() || !datatypes_open() || !communicators_open() || !requests_open())
        return host_raise(host.world, MPI_ERR_NO_MEM);
    /* A spawned world reads no settings, and leaves its calls to the host. It has the first world's
     * environment, and would write over that one's report. */
    struct setting_texts texts = {0};
    job.settings.simd = SIMD_BEST;
    job.idle_reason = REASON_UNKNOWN_COMMUNICATOR;
    if (parent == host.comm_null) {
        startup_read_settings(&texts, &destinations);
        settle_capabilities(level);
    }
    kernels_select(job.settings.simd);
    job.started = true;
    if (job.settings.report) {
        report_start(message_world);
        early_end_open(destinations.report);
    }
    if (!job.serving)
        return MPI_SUCCESS;
    startup_find_nodes();
    startup_read_topology(&texts);
    settle_helper(level);
    startup_measure_network();
    if (job.settings.timeout > 0 && !timeout_open(early_end_time_out))
        startup_out_of_memory();
    query_start();
    hook_listen();
    error = adopt_communicator(host.self, host.self);
    return error ? error : adopt_communicator(host.world, host.world);
}

/* Initialises the host, and then choir. `provided` is NULL for MPI_Init. With CHOIR_PROGRESS=thread
 * the host is asked for MPI_THREAD_MULTIPLE, which is hidden from the program. */
static int start(int *argc, char ***argv, int required, int *provided)
{
    bool raised =
        settings_want_thread() && required >= MPI_THREAD_SINGLE && required < MPI_THREAD_MULTIPLE;
    int level = MPI_THREAD_SINGLE;
    int error = provided || raised
                    ? host.Init_thread(argc, argv, raised ? MPI_THREAD_MULTIPLE : required, &level)
                    : host.Init(argc, argv);
    if (error)
        return error;
    host.Query_thread(&level);
    if (raised)
        level_shown = required;
    if (provided)
        *provided = level < level_shown ? level : level_shown;
    return start_job(level);
}

ENTRY(Init, (int *argc, char ***argv), (argc, argv))
{
    return start(argc, argv, MPI_THREAD_SINGLE, NULL);
}

ENTRY(Init_thread, (int *argc, char ***argv, int required, int *provided),
      (argc, argv, required, provided))
{
    int unread;
    return start(argc, argv, required, provided ? provided : &unread);
}

ENTRY(Query_thread, (int *level), (level))
{
    int error = host.Query_thread(level);
    if (!error && *level > level_shown)
        *level = level_shown;
    return error;
}

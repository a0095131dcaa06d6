/* MPI_Finalize, and the order in which choir shuts down.
 *
 * MPI_Finalize first deletes MPI_COMM_SELF's attributes, the latest first, while all of MPI still
 * works. Libraries make their last calls in those delete callbacks, and other ranks may make the
 * matching calls before they finalize. So choir goes on serving calls until the callback of its own
 * attribute, the oldest, runs. */
#include "shutdown/finalize.h"

#include "datatype/float16.h"
#include "diagnosis/mismatch.h"
#include "diagnosis/query.h"
#include "host/detached.h"
#include "host/host.h"
#include "host/message.h"
#include "host/simulator.h"
#include "mpi/entry.h"
#include "progress/helper.h"
#include "progress/hook.h"
#include "progress/request.h"
#include "progress/request_timing.h"
#include "shutdown/early_end.h"
#include "shutdown/gather_report.h"
#include "startup/startup.h"

#include <stdlib.h>

static const struct destinations *destinations;
static int end_key = MPI_KEYVAL_INVALID;
static int end_error;

/* Finishes the calls that are still in flight. Other ranks may depend on one even if the program
 * has freed its request. */
static void finish_tasks(void)
{
    for (unsigned turns = 0; progress_pending();)
        wait_drive(&turns, true, (struct awaited){0});
}

/* The delete callback of our attribute, which shuts choir down. Afterwards the host gets every
 * call, because an MPI session that begins later gets the same handles again. The shared memory is
 * released when the process ends. */
static int end_job(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    finish_tasks();
    helper_stop();
    if (job.serving) {
        end_error = mismatch_end_job();
        if (job.settings.report || job.settings.save_tuning)
            learnt_rules_finish(destinations->tuning);
    }
    hook_stop();
    query_stop();
    if (job.settings.report) {
        struct error_message error_message;
        job.settings.report = false;
        request_timing_close();
        report_finish(message_world, destinations->report,
                      job.rank ? NULL : startup_support(&error_message));
        early_end_close();
    }
    job.started = job.serving = false;
    float16_close();
    communicators_close();
    detached_finish();
    requests_close();
    datatypes_close();
    host.Comm_free_keyval(&end_key);
    return MPI_SUCCESS;
}

int finalize_arrange(const struct destinations *paths)
{
    destinations = paths;
    int error = host.Comm_create_keyval(copy_no_comm_attribute, end_job, &end_key, NULL);
    return error ? error : host.Comm_set_attr(host.self, end_key, NULL);
}

#if defined(MPICH_VERSION) || defined(MPI_ABI_VERSION)

/* MPICH drops its locks before it runs the delete callbacks, so a helper thread that calls the host
 * could not serve the calls that they make. With such a helper we therefore keep a list of the
 * program's attributes on MPI_COMM_SELF, and delete them ourselves before the host's
 * MPI_Finalize. */
static struct noted {
    struct noted *earlier;
    int key;
} * latest;
static struct lock noting;

static void forget_attribute(MPI_Comm comm, int key)
{
    if (comm != host.self)
        return;
    lock_take(&noting);
    struct noted **link = &latest;
    while (*link && (*link)->key != key)
        link = &(*link)->earlier;
    struct noted *noted = *link;
    if (noted)
        *link = noted->earlier;
    lock_release(&noting);
    free(noted);
}

/* Puts an attribute that the host has set at the head of the list, and passes on `error`, the
 * host's result. If memory runs out, the attribute is left for the host to delete. */
static int note_attribute(MPI_Comm comm, int key, int error)
{
    if (error || comm != host.self || !helper_calls_host())
        return error;
    forget_attribute(comm, key);
    struct noted *noted = malloc(sizeof *noted);
    lock_take(&noting);
    if (noted) {
        *noted = (struct noted){latest, key};
        latest = noted;
    }
    lock_release(&noting);
    return MPI_SUCCESS;
}

ENTRY(Comm_set_attr, (MPI_Comm comm, int key, void *value), (comm, key, value))
{
    return note_attribute(comm, key, host.Comm_set_attr(comm, key, value));
}

ENTRY(Comm_delete_attr, (MPI_Comm comm, int key), (comm, key))
{
    forget_attribute(comm, key);
    return host.Comm_delete_attr(comm, key);
}

ENTRY_POINTS(MPI_Attr_put, our_Comm_set_attr, (comm, key, value))
ENTRY_POINTS(MPI_Attr_delete, our_Comm_delete_attr, (comm, key))

/* What MPICH's Fortran bindings call in place of MPI_Comm_set_attr. */
static int set_from_fortran(MPI_Comm comm, int key, void *value, int kind)
{
    int (*set)(MPI_Comm, int, void *, int) = host_function("MPII_Comm_set_attr");
    return note_attribute(comm, key, set(comm, key, value, kind));
}

ENTRY_POINT(MPII_Comm_set_attr, set_from_fortran, (comm, key, value, kind))

static void prepare_end(void)
{
    while (latest && helper_calls_host())
        our_Comm_delete_attr(host.self, latest->key);
    finish_tasks();
}

#else

/* On Open MPI the progress hook serves the calls that the callbacks make, so there is nothing to
 * do. SimGrid would run the callbacks when MPI no longer works, so ours is run here. */
static void prepare_end(void)
{
    if (SIMULATED && end_key != MPI_KEYVAL_INVALID)
        host.Comm_delete_attr(host.self, end_key);
}

#endif

ENTRY(Finalize, (void), (none))
{
    status_finalize();
    prepare_end();
    if (helper_calls_host())
        helper_stop();
    int error = host.Finalize();
    return error ? error : end_error;
}

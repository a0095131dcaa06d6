/* Keeps the open records of nonblocking and persistent calls by request handle, and times the
 * program's Start, Wait and Test calls on them. */
#include "progress/request_timing.h"

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "progress/request.h"

#include <string.h>

/* The records by handle. They are taken out for the duration of a Start, Wait or Test, because the
 * host may give a handle to another thread as soon as it has completed the request. */
static struct handle_map records;

/* Enters a record under its handle, or closes it if the handle is null. A record that is already
 * there is closed, because a host may return one handle for all calls that complete immediately. */
static void keep(struct open_record *record, MPI_Request handle)
{
    record_close(handle_remove(&records, (uintptr_t)handle));
    if (handle == host.request_null || handle_add(&records, (uintptr_t)handle, record) != record)
        record_close(record);
}

void request_timing_add(struct open_record *record, MPI_Request handle)
{
    if (!record)
        return;
    record_pause(record, record_clock(), 1);
    keep(record, handle);
}

static bool close_one(void *record)
{
    record_close(record);
    return true;
}

void request_timing_close(void)
{
    handle_remove_if(&records, close_one);
}

/* If memory runs out, only the records that fit in `few` are timed. */
void request_timer_start(struct request_timer *timer, const MPI_Request *handles, int count,
                         bool starts)
{
    int room = LENGTH(timer->few);
    timer->handles = handles;
    timer->starts = starts;
    timer->count = timer->timed = 0;
    timer->all = timer->few;
    for (int i = 0; handles && i < count; i++) {
        if (!handle_find(&records, (uintptr_t)handles[i]))
            continue;
        if (timer->count == room) {
            struct timed_request *all = malloc((size_t)count * sizeof *all);
            if (!all)
                break;
            timer->all = memcpy(all, timer->few, sizeof timer->few);
            room = count;
        }
        struct open_record *record = handle_remove(&records, (uintptr_t)handles[i]);
        if (record)
            timer->all[timer->count++] = (struct timed_request){i, record};
    }
    double now = timer->count ? record_clock() : 0;
    for (int i = 0; i < timer->count; i++)
        if (starts || !record_is_idle(timer->all[i].record)) {
            (starts ? record_restart : record_resume)(timer->all[i].record, now);
            timer->timed++;
        }
}

static bool has_finished(MPI_Request handle)
{
    const struct request *ours = request_find(handle);
    int done = false;
    if (!ours)
        host.Request_get_status(handle, &done, MPI_STATUS_IGNORE);
    return ours ? !ours->active : done;
}

int request_timer_stop(struct request_timer *timer, int error)
{
    double now = timer->timed ? record_clock() : 0;
    for (const struct timed_request *each = timer->all; each < timer->all + timer->count; each++) {
        MPI_Request handle = timer->handles[each->index];
        if (!record_is_idle(each->record)) {
            record_pause(each->record, now, 1.0 / timer->timed);
            if (!timer->starts && !error && record_persists(each->record) && has_finished(handle))
                record_set_idle(each->record);
        }
        keep(each->record, handle);
    }
    if (timer->all != timer->few)
        free(timer->all);
    return error;
}

/* Keeps the open records of nonblocking and persistent calls by request handle, and times the
 * program's Start, Wait and Test calls on them. */
#include "progress/followed.h"

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "progress/request.h"

#include <string.h>

/* The records by handle. They are taken out for the duration of a Start, Wait or Test, because the
 * host may give a handle to another thread as soon as it has completed the request. */
static struct handle_map followed;

/* Enters a record under its handle, or closes it if the handle is null. A record that is already
 * there is closed, because a host may return one handle for all calls that complete immediately. */
static void keep(struct open_record *record, MPI_Request handle)
{
    record_close(handle_remove(&followed, (uintptr_t)handle));
    if (handle == host.request_null || handle_add(&followed, (uintptr_t)handle, record) != record)
        record_close(record);
}

void followed_add(struct open_record *record, MPI_Request handle)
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

void followed_close(void)
{
    handle_remove_some(&followed, close_one);
}

/* If memory runs out, only the records that fit in `few` are timed. */
void visit_begin(struct visit *visit, const MPI_Request *handles, int count, bool starts)
{
    int room = LENGTH(visit->few);
    visit->handles = handles;
    visit->starts = starts;
    visit->count = visit->timed = 0;
    visit->all = visit->few;
    for (int i = 0; handles && i < count; i++) {
        if (!handle_find(&followed, (uintptr_t)handles[i]))
            continue;
        if (visit->count == room) {
            struct visited *all = malloc((size_t)count * sizeof *all);
            if (!all)
                break;
            visit->all = memcpy(all, visit->few, sizeof visit->few);
            room = count;
        }
        struct open_record *record = handle_remove(&followed, (uintptr_t)handles[i]);
        if (record)
            visit->all[visit->count++] = (struct visited){i, record};
    }
    double now = visit->count ? record_clock() : 0;
    for (int i = 0; i < visit->count; i++)
        if (starts || !record_is_idle(visit->all[i].record)) {
            (starts ? record_restart : record_resume)(visit->all[i].record, now);
            visit->timed++;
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

int visit_end(struct visit *visit, int error)
{
    double now = visit->timed ? record_clock() : 0;
    for (const struct visited *each = visit->all; each < visit->all + visit->count; each++) {
        MPI_Request handle = visit->handles[each->index];
        if (!record_is_idle(each->record)) {
            record_pause(each->record, now, 1.0 / visit->timed);
            if (!visit->starts && !error && record_persists(each->record) && has_finished(handle))
                record_set_idle(each->record);
        }
        keep(each->record, handle);
    }
    if (visit->all != visit->few)
        free(visit->all);
    return error;
}

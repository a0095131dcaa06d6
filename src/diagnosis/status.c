/* Creates the status table, hands out its rows, and makes the updates that are not inline. */
#include "diagnosis/status.h"

#include "communicator/job.h"
#include "host/simulator.h"
#include "os/clock.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The index of the dummy row. */
enum {
    DUMMY_ROW = STATUS_TABLE_ROWS
};

/* The dummy table. Only its head and the host's row are ever touched. */
static struct status_table dummy_table;
static struct status_row dummy_row;
struct status_table *status_table = &dummy_table;

static struct lock lock;
static uint32_t first_free; /* the list of released rows; 0 if it is empty */

void status_open(uint64_t job_identity)
{
    if (SIMULATED) /* All ranks are one process. */
        return;
    int file = memfd_create(STATUS_TABLE_NAME, MFD_CLOEXEC);
    struct status_table *table = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof *table) == 0)
        table = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (table == MAP_FAILED) {
        if (file >= 0)
            close(file);
        return;
    }
    table->head =
        (struct status_head){STATUS_TABLE_FORMAT,      getpid(), job_identity, job.rank, job.ranks,
                             .rows_used = HOST_ROW + 1};
    status_table = table;
}

void status_finalize(void)
{
    status_table->head.finalizing = true;
}

struct status status_claim(void)
{
    if (status_table == &dummy_table)
        return (struct status){&dummy_row, DUMMY_ROW};
    lock_take(&lock);
    uint32_t index = first_free ? first_free : status_table->head.rows_used;
    if (first_free)
        first_free = status_table->rows[index].next_free;
    else if (index < STATUS_TABLE_ROWS)
        status_table->head.rows_used++;
    lock_release(&lock);
    if (index == DUMMY_ROW)
        return (struct status){&dummy_row, DUMMY_ROW};
    memset(&status_table->rows[index], 0, sizeof(struct status_row));
    return (struct status){&status_table->rows[index], index};
}

void status_release(struct status status)
{
    if (status.index == DUMMY_ROW)
        return;
    status.row->inside = false;
    lock_take(&lock);
    status.row->next_free = first_free;
    first_free = status.index;
    lock_release(&lock);
}

void status_label(struct status status, uint64_t identity, int size)
{
    atomic_store_explicit(&status.row->identity, identity, memory_order_relaxed);
    atomic_store_explicit(&status.row->size, size, memory_order_relaxed);
}

void status_name(struct status status, MPI_Comm comm)
{
    char name[512] = ""; /* room for any host's longest name, which may exceed mpi.h's */
    int length;
    if (status.index != DUMMY_ROW && comm != host.comm_null &&
        !host.Comm_get_name(comm, name, &length))
        memcpy(status.row->name, name, STATUS_COMM_NAME_ROOM - 1);
}

/* Reading even the coarse clock would add a tenth to the time of the shortest calls. So in a long
 * run of quick calls ever fewer have their end timed, down to one in 256. */
void status_note_end(struct status_row *row)
{
    enum {
        LONG_RUN = 16
    };
    static const double quick = 0.02;
    double now = clock_coarse_seconds();
    unsigned run = atomic_load_explicit(&row->quick_calls, memory_order_relaxed);
    bool is_quick = now - atomic_load_explicit(&row->ended, memory_order_relaxed) < quick;
    run = !is_quick ? 0 : run < LONG_RUN ? run + 1 : run < 128 ? 2 * run : UINT8_MAX;
    atomic_store_explicit(&row->quick_calls, (uint8_t)run, memory_order_relaxed);
    atomic_store_explicit(&row->untimed_calls, (uint8_t)(run < LONG_RUN ? 0 : run),
                          memory_order_relaxed);
    atomic_store_explicit(&row->ended, now, memory_order_relaxed);
    atomic_store_explicit(&row->ended_number, row->number, memory_order_relaxed);
}

void status_wait(struct status status, double now)
{
    atomic_store_explicit(&status.row->untimed_calls, 0, memory_order_relaxed);
    atomic_store_explicit(&status.row->inside, true, memory_order_relaxed);
    atomic_store_explicit(&status.row->since, now, memory_order_relaxed);
    atomic_store_explicit(&status.row->timed_number, status.row->number, memory_order_relaxed);
}

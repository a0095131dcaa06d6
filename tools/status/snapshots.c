/* Finds the ranks' status tables among the file descriptors in /proc, copies them, and turns their
 * rows into snapshots. */
#include "status/snapshots.h"

#include "base/arithmetic.h"
#include "collective/phrases.h"
#include "os/clock.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_READ_ATTEMPTS = 3
};

/* Terminates the text and replaces all but printable ASCII, so that it is safe both on a terminal
 * and in JSON. */
static void keep_to_ascii(char *text, size_t room)
{
    text[room - 1] = '\0';
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || (unsigned char)*text > '~')
            *text = '?';
}

static bool process_descends_from(int process, int ancestor)
{
    while (process > 0 && process != ancestor)
        process = process_parent(process);
    return process == ancestor;
}

static bool add(struct snapshots *snapshots, struct snapshot snapshot)
{
    if (snapshots->count == snapshots->room) {
        struct snapshot *all = reallocarray(snapshots->all, 2 * snapshots->room + 64, sizeof *all);
        if (!all)
            return false;
        *snapshots = (struct snapshots){all, snapshots->count, 2 * snapshots->room + 64};
    }
    snapshots->all[snapshots->count++] = snapshot;
    return true;
}

/* Returns whether the row holds a call, and its values are plausible. */
static bool shows_call(const struct status_table *table, size_t index)
{
    const struct status_row *row = &table->rows[index];
    return (row->number || (index == HOST_ROW && (row->inside || row->call))) &&
           call_is_valid(row->call) && row->size >= 0 && row->size <= table->head.ranks;
}

static struct snapshot in_call(struct snapshot snapshot, const struct status_row *row,
                               enum activity where)
{
    snapshot.where = where;
    snapshot.has_call = true;
    snapshot.call = signature_of(row->call, row->bytes, 0, 0);
    snapshot.number = row->number;
    snapshot.identity = row->identity;
    snapshot.size = row->is_world ? snapshot.ranks : row->size;
    memcpy(snapshot.name, row->name, sizeof snapshot.name);
    if (row->is_world)
        strcpy(snapshot.name, "MPI_COMM_WORLD");
    keep_to_ascii(snapshot.name, sizeof snapshot.name);
    bool inside = where <= IN_HOST;
    double seconds = clock_seconds() - (inside ? row->since : fmax(row->since, row->ended));
    bool is_timed = (!inside || row->timed_number == row->number) && seconds > 0 && seconds < 1e9;
    snapshot.seconds = is_timed ? seconds : 0;
    snapshot.is_upper_bound = !inside && (!row->number || row->ended_number != row->number);
    return snapshot;
}

/* Fills in the fields of the row for the host's call that the rank leaves out to save stores. They
 * follow from the table's head. */
static void complete_host_row(struct status_table *table, size_t rows)
{
    const struct status_head *head = &table->head;
    struct status_row *row = &table->rows[HOST_ROW];
    const struct status_row *context =
        head->host_context_row < rows ? &table->rows[head->host_context_row] : row;
    row->identity = context->identity;
    row->size = context->size;
    bool blocks = signature_form((struct signature){.call = row->call}) == BLOCKING;
    row->timed_number = blocks ? row->number : UINT64_MAX;
    row->since = (double)head->host_start.tv_sec + 1e-9 * (double)head->host_start.tv_nsec;
}

/* Adds a snapshot for each call that the rank is in, or if there is none, one with its last call.
 * Returns false if memory runs out. */
static bool add_table(struct snapshots *snapshots, struct status_table *table, size_t rows,
                      int process, uid_t user)
{
    const struct status_head *head = &table->head;
    struct snapshot snapshot = {user,        head->job,
                                head->ranks, head->rank,
                                process,     .where = head->finalizing ? IN_FINALIZE : OUTSIDE};
    process_read(process, "comm", snapshot.program, sizeof snapshot.program);
    snapshot.program[strcspn(snapshot.program, "\n")] = '\0';
    keep_to_ascii(snapshot.program, sizeof snapshot.program);
    complete_host_row(table, rows);
    size_t before = snapshots->count;
    for (size_t index = 0; index < rows; index++)
        if (table->rows[index].inside && shows_call(table, index) &&
            !add(snapshots,
                 in_call(snapshot, &table->rows[index], index == HOST_ROW ? IN_HOST : IN_CHOIR)))
            return false;
    if (snapshots->count > before)
        return true;
    if (head->latest < rows && shows_call(table, head->latest))
        snapshot = in_call(snapshot, &table->rows[head->latest], snapshot.where);
    return add(snapshots, snapshot);
}

/* Copies a status table into copies[0], and returns its number of rows, or 0 if it is unreadable or
 * invalid. A running rank may change a row during a read, so this tries a few times to get two
 * reads that agree. */
static size_t read_table(int file, struct status_table copies[2])
{
    const struct status_head *head = &copies->head;
    if (pread(file, copies, sizeof *head, 0) != sizeof *head)
        return 0;
    size_t rows = smaller(head->rows_used, STATUS_TABLE_ROWS);
    size_t bytes = offsetof(struct status_table, rows) + rows * sizeof *copies->rows;
    for (int reads = 0; reads < MOST_READ_ATTEMPTS; reads++) {
        if (pread(file, &copies[1], bytes, 0) != (ssize_t)bytes ||
            pread(file, &copies[0], bytes, 0) != (ssize_t)bytes)
            return 0;
        if (memcmp(&copies[0], &copies[1], bytes) == 0)
            break;
    }
    return head->format == STATUS_TABLE_FORMAT && head->rank >= 0 && head->rank < head->ranks ? rows
                                                                                              : 0;
}

/* Opens `path`, a file descriptor in /proc, if it is a status table of this user's, or of anybody's
 * with `of_all_users`. Sets `user` to the owner of the process. Returns the new descriptor, or
 * -1. */
static int open_table(const char *path, bool of_all_users, uid_t *user)
{
    static const char wanted[] = "/memfd:" STATUS_TABLE_NAME " (deleted)";
    char target[sizeof wanted + 1] = "";
    struct stat facts;
    if (readlink(path, target, sizeof wanted) < 0 || strcmp(target, wanted) != 0 ||
        lstat(path, &facts) != 0 || (facts.st_uid != geteuid() && !of_all_users))
        return -1;
    *user = facts.st_uid;
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Returns whether the process's parent has the same file under the same descriptor. The process is
 * then a forked child of a rank, and not a rank itself. */
static bool is_inherited(const char *descriptor, int process, int file)
{
    char path[64];
    struct stat own, parents;
    snprintf(path, sizeof path, "/proc/%d/fd/%s", process_parent(process), descriptor);
    return fstat(file, &own) == 0 && stat(path, &parents) == 0 && own.st_dev == parents.st_dev &&
           own.st_ino == parents.st_ino;
}

/* Keeps only the jobs that have a rank that is the process `wanted` or descends from it. */
static void keep_jobs_of(struct snapshots *snapshots, int wanted)
{
    struct snapshot *all = snapshots->all;
    size_t kept = 0;
    for (size_t next = 0; next < snapshots->count; next++) {
        if (!process_descends_from(all[next].process, wanted))
            continue;
        const struct snapshot found = all[next];
        for (size_t i = kept; i < snapshots->count; i++)
            if (snapshots_share_job(&all[i], &found)) {
                struct snapshot member = all[i];
                all[i] = all[kept];
                all[kept++] = member;
            }
        next = kept - 1;
    }
    snapshots->count = kept;
}

static void read_stacks(struct snapshots *snapshots)
{
    struct symbols *symbols = NULL;
    for (size_t i = 0; i < snapshots->count; i++) {
        struct snapshot *each = &snapshots->all[i];
        each->stack = i && each[-1].process == each->process ? each[-1].stack
                                                             : stack_find(each->process, &symbols);
        keep_to_ascii(each->stack.mpi_call, sizeof each->stack.mpi_call);
        keep_to_ascii(each->stack.place, sizeof each->stack.place);
    }
    symbols_free(symbols);
}

bool snapshots_collect(struct snapshots *snapshots, bool of_all_users, int wanted,
                       struct error_message *error)
{
    static struct status_table copies[2];
    glob_t found;
    if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &found) != 0)
        return error_set(error, "cannot list the processes in /proc: %s", strerror(errno));
    bool added = true;
    for (size_t i = 0; added && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        uid_t user;
        int file = open_table(path, of_all_users, &user);
        if (file < 0)
            continue;
        int process = (int)strtol(path + strlen("/proc/"), NULL, 10);
        size_t rows =
            is_inherited(strrchr(path, '/') + 1, process, file) ? 0 : read_table(file, copies);
        close(file);
        added = !rows || add_table(snapshots, copies, rows, process, user);
    }
    globfree(&found);
    if (wanted)
        keep_jobs_of(snapshots, wanted);
    read_stacks(snapshots);
    return added || error_set(error, "out of memory");
}

/* Takes snapshots of what the ranks on this node are doing, from their status tables and their
 * stacks.
 *
 * Each rank writes the calls that it is in to its status table (diagnosis/status_table.h). That
 * table is in a program's memory, so its contents are not trusted: it is copied, never mapped, and
 * values that make no sense are left out. */
#ifndef CHOIR_TOOLS_SNAPSHOTS_H
#define CHOIR_TOOLS_SNAPSHOTS_H

#include "collective/signature.h"
#include "diagnosis/status_table.h"
#include "status/stack.h"
#include "text/error.h"

#include <sys/types.h>

enum activity {
    IN_CHOIR,   /* in a collective that choir runs */
    IN_HOST,    /* in a collective that the host runs */
    OUTSIDE,    /* in no collective */
    IN_FINALIZE /* in or past MPI_Finalize */
};

/* A rank and the call that it is in, or its last call if it is in none. A rank that is in several
 * calls at once has a snapshot for each. */
struct snapshot {
    uid_t user;
    uint64_t job;
    int ranks, rank, process;
    char program[32];
    enum activity where;
    bool has_call;
    struct signature call;
    uint64_t number;                  /* the call's number in its context; 0 if it is not counted */
    uint64_t identity;                /* of its communicator or persistent request, or 0 */
    int size;                         /* the communicator's number of ranks; 0 if unknown */
    char name[STATUS_COMM_NAME_ROOM]; /* the communicator's; "" if unknown */
    /* In one of choir's calls, the time since it began to wait. In one of the host's, the time
     * since it began. Outside a call, the time since the last one ended. It is 0 where unknown. */
    double seconds;
    bool is_upper_bound; /* the end was not timed, so `seconds` may be too large */
    struct stack_place stack;
};

struct snapshots {
    struct snapshot *all; /* the caller frees this */
    size_t count, room;
};

/* Fills `snapshots`, which starts zeroed, from this user's processes or from everybody's. Unless
 * `wanted` is 0, it keeps only the jobs of which that process is a rank or an ancestor of one. On
 * failure, sets `error` and returns false. */
bool snapshots_collect(struct snapshots *snapshots, bool of_all_users, int wanted,
                       struct error_message *error);

static inline bool snapshots_share_job(const struct snapshot *a, const struct snapshot *b)
{
    return a->user == b->user && a->job == b->job;
}

#endif

/* What the boards of this node's ranks show. A board is a program's memory, so nothing on it is
 * believed: it is copied, never mapped, and what makes no sense is left out. */
#ifndef CHOIR_TOOLS_SNAPSHOTS_H
#define CHOIR_TOOLS_SNAPSHOTS_H

#include "collective/signature.h"
#include "diagnosis/board.h"
#include "status/stack.h"
#include "text/error.h"

#include <sys/types.h>

enum activity {
    IN_CHOIR,
    IN_HOST,
    OUTSIDE,
    IN_FINALIZE
};

/* A rank in one call, or else outside after its last. A rank in several is sighted in each. */
struct snapshot {
    uid_t user;
    uint64_t job;
    int ranks, rank, process;
    char program[32];
    enum activity where;
    bool has_call;
    struct signature call;
    uint64_t number;   /* 0 where the call is not counted */
    uint64_t identity; /* of its communicator or persistent request, or 0 */
    int size;          /* 0 if unknown */
    char name[BOARD_NAME_ROOM];
    double seconds;      /* inside the call, or since its end */
    bool is_upper_bound; /* the end was not timed, and may have been later */
    struct stack_place stack;
};

struct snapshots {
    struct snapshot *all; /* for free() */
    size_t count, room;
};

/* Looks at this user's processes, or at everybody's. Unless `wanted` is 0, it keeps only the jobs
 * of which that process is a rank or an ancestor. */
bool snapshots_collect(struct snapshots *snapshots, bool of_all_users, int wanted,
                       struct error_message *error);

static inline bool snapshots_share_job(const struct snapshot *a, const struct snapshot *b)
{
    return a->user == b->user && a->job == b->job;
}

#endif

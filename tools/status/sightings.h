/* What the boards of this node's ranks show. A board is a program's memory, so nothing on it is
 * believed: it is copied, never mapped, and what makes no sense is left out. */
#ifndef CHOIR_TOOLS_SIGHTINGS_H
#define CHOIR_TOOLS_SIGHTINGS_H

#include "base/complaint.h"
#include "base/signature.h"
#include "report/board.h"

enum whereabouts {
    IN_CHOIR,
    IN_HOST,
    OUTSIDE,
    IN_FINALIZE
};

/* A rank in one call, or else outside after its last. A rank in several is sighted in each. */
struct sighting {
    uint64_t job;
    int ranks, rank, process;
    char program[32];
    enum whereabouts where;
    bool has_call;
    struct signature call;
    uint64_t number;   /* 0 where the call is not counted */
    uint64_t identity; /* of its communicator or persistent request, or 0 */
    int size;          /* 0 if unknown */
    char name[BOARD_NAME_ROOM];
    double seconds; /* inside the call */
};

struct sightings {
    struct sighting *all; /* for free() */
    size_t count, room;
};

/* Looks at all of this user's processes. */
bool sightings_collect(struct sightings *sightings, struct complaint *complaint);

/* Whether `process` is that one, or a descendant of it. */
bool process_descends_from(int process, int ancestor);

#endif

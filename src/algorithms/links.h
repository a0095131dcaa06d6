/* Presents a sparse exchange as this rank's lists of links, each a block that is not empty together
 * with its peer. So one builder can serve both a neighbourhood collective and an alltoall with
 * lists of counts.
 *
 * Where several edges lead to one peer, their messages match by order alone. So a list has either
 * all of their blocks, empty ones included, or none of them. Then a count that is wrongly 0 cannot
 * put a block in another edge's place. */
#ifndef CHOIR_ALGORITHMS_LINKS_H
#define CHOIR_ALGORITHMS_LINKS_H

#include "schedule/schedule.h"

enum {
    /* The stream of links_move(). Builders that call it use lower ones for their own messages. */
    STREAM_LINKS = 8
};

struct link {
    int peer;
    struct span span;
};

struct links {
    /* In the order of edge_turn(), and without the links from this rank to itself. */
    struct link *of;
    int count;
};

/* Returns this rank's outward or inward links. The list is empty if memory runs out. */
struct links links_of(struct schedule *s, enum direction direction);

/* Sends or receives each link as one message, and copies the blocks that this rank has for itself.
 * `links` is indexed by direction. */
void links_move(struct schedule *s, const struct links links[2]);

#endif

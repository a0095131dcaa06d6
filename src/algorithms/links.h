/* A sparse exchange as this rank's list of blocks that are not empty, each with its peer. It is the
 * same for a neighbourhood collective and for an alltoall with lists.
 *
 * Where several edges lead to one peer, their messages match by order alone. So the list has all of
 * their blocks or none, and a wrong count of 0 cannot put a block in another edge's place. */
#ifndef CHOIR_ALGORITHMS_LINKS_H
#define CHOIR_ALGORITHMS_LINKS_H

#include "schedule/schedule.h"

enum {
    STREAM_LINKS = 8
};

struct link {
    int peer;
    struct span span;
};

struct links {
    struct link *of; /* in the order of their turns, and without those to this rank itself */
    int count;
};

/* Empty without memory. */
struct links links_of(struct schedule *s, enum direction direction);

/* Sends and receives each as a message, and copies the blocks that this rank has for itself. */
void links_move(struct schedule *s, const struct links links[2]);

#endif

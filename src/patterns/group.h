/* Ordered sets of a communicator's ranks. Builders work on a group's members 0 to size - 1, so one
 * body serves all ranks, a node or a line of a torus. A group is a small value
 * that is made in constant time. */
#ifndef CHOIR_PATTERNS_GROUP_H
#define CHOIR_PATTERNS_GROUP_H

#include "schedule/schedule.h"

enum {
    MOST_RADIX = 64,
    NODE_RADIX = 4 /* for the stages inside a node */
};

struct group {
    int size;
    int self; /* the member that this rank is */
    int root; /* the member that is, or stands for, the call's root; 0 in a call without one */

    /* Member i is entry base + i * stride of `table`, or that number itself without a table. */
    int base, stride;
    const int *table;
    const struct box *box; /* after group_in_box() */
};

/* All ranks in rank order. */
struct group group_all(const struct schedule *s);

/* All ranks node by node, so that a ring or chain enters each node once. */
struct group group_by_node(const struct schedule *s);

/* The ranks of this rank's node, ascending. */
struct group group_node(const struct schedule *s);

/* All ranks, one on each node, in the order of their places in the layout's box. */
struct group group_in_box(const struct schedule *s);

/* `ranks` must last as long as the group. Its root is the first. */
struct group group_listed(const int *ranks, int size, int self);

/* The members first, first + stride, ... of `g`, of which this rank is number `self`. */
struct group group_part(const struct group *g, int first, int stride, int size, int self);

/* Sees `g` as a grid, and gives the line through this rank of `extent` members `stride` apart. */
struct group group_line(const struct group *g, int stride, int extent);

int group_rank(const struct group *g, int member);

/* The member `distance` places after this rank, round the ring. */
int group_shift(const struct group *g, long distance);

/* That member's rank. */
int group_peer(const struct group *g, long distance);

/* The call's radix, or `usual` if it names none; from 2 to MOST_RADIX. */
int chosen_radix(const struct schedule *s, int usual);

#endif

/* A group is an ordered set of a communicator's ranks. Builders work on its members 0 to size - 1,
 * so the same code serves all ranks, one node or one line of a torus. A group is a small value that
 * is made in constant time and needs no freeing. */
#ifndef CHOIR_PATTERNS_GROUP_H
#define CHOIR_PATTERNS_GROUP_H

#include "schedule/schedule.h"

enum {
    MOST_RADIX = 64,
    NODE_RADIX = 4 /* the radix for the stages inside a node */
};

struct group {
    int size;
    int self; /* the member that this rank is */
    int root; /* the member that is, or stands for, the call's root; 0 in a call without one */

    /* Member i is entry base + i * stride of `table`, or that number itself without a table. */
    int base, stride;
    const int *table;
    const struct box *box; /* set by group_in_box(), and otherwise NULL */
};

/* All ranks in rank order. */
struct group group_all(const struct schedule *s);

/* All ranks node by node, so that a ring or chain enters each node once. */
struct group group_by_node(const struct schedule *s);

/* The ranks of this rank's node, ascending. */
struct group group_node(const struct schedule *s);

/* All ranks in the order of their places in the layout's box. The layout must have one rank on each
 * node. */
struct group group_in_box(const struct schedule *s);

/* The ranks in the list, of which this rank is number `self`. The root is member 0. `ranks` must
 * last as long as the group. */
struct group group_listed(const int *ranks, int size, int self);

/* The `size` members first, first + stride, ... of `g`, of which this rank is number `self`. The
 * root is member 0. */
struct group group_subset(const struct group *g, int first, int stride, int size, int self);

/* Treats `g` as a grid, and returns the line through this rank that has `extent` members, `stride`
 * apart. The line's root is the member that has the same coordinate along it as the root of `g`. */
struct group group_line(const struct group *g, int stride, int extent);

/* Returns a member's rank in the communicator. */
int group_rank(const struct group *g, int member);

/* Returns the member `distance` places after this rank, round the ring. The distance may be
 * negative. */
int group_shift(const struct group *g, long distance);

/* Returns the rank of the member that group_shift() gives. */
int group_peer(const struct group *g, long distance);

/* Returns the call's radix parameter, or `usual` if the call sets none, limited to the range from 2
 * to MOST_RADIX. */
int chosen_radix(const struct schedule *s, int usual);

#endif

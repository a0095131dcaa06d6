/* The node's shared memory and its ranks' private memory, as the kernel offers them.
 *
 * The segment is System V memory: it takes no room in a small /dev/shm, is accounted when it is
 * made, needs no right to trace another process, and can be marked for removal before the others
 * attach, so that it goes with its last user however the job ends. */
#ifndef CHOIR_SHM_SEGMENT_H
#define CHOIR_SHM_SEGMENT_H

#include "shm/node.h"

/* What the maker sends to the others. */
struct segment_name {
    int id; /* negative if there is no segment */
    uint64_t token;
};

/* Each returns NULL and sets errno if it fails: to EIDRM if the name means nothing here. */
struct region *segment_create(int local_size, struct segment_name *name);
struct region *segment_attach(int local_size, struct segment_name name);

/* A page lies in the NUMA node of whoever touches it first. For a chunk that is its owner, who
 * fills it. The owner calls this for the parts that others may look at first. */
void segment_touch(const void *start, size_t bytes);

/* Touches this rank's inbox, and signs its region. */
void segment_occupy(struct region *region);

/* For one who is about to read the long chunk at `place`. The kernel maps System V memory a page at
 * a fault, which takes three times as long as asking for all at once. */
void segment_populate_cell(struct node *node, int place);

void segment_detach(struct region *regions);

/* Copies from the private memory of the rank that owns `region`. False if the kernel refuses. */
bool segment_read_owner(const struct region *region, void *to, const void *from, size_t bytes);

/* Whether that works, and reaches the right process: across PID namespaces it may not. */
bool segment_can_read_owner(const struct region *region);

#endif

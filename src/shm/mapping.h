/* The kernel's side of the shared-memory path: creating and mapping the node's shared memory, and
 * reading another rank's private memory.
 *
 * The mapping is System V shared memory. That takes no room in a small /dev/shm, is accounted when
 * it is created, and needs no right to trace another process. It can also be marked for removal
 * before the other ranks attach, so that it disappears with its last user however the job ends. */
#ifndef CHOIR_SHM_MAPPING_H
#define CHOIR_SHM_MAPPING_H

#include "shm/node.h"

/* What the rank that creates the mapping sends to the others. */
struct mapping_name {
    /* The System V identifier; negative if there is no mapping. */
    int id;
    /* A value that the first region holds too, by which a rank knows that it has the right
     * memory. */
    uint64_t token;
};

/* Create or attach the mapping for `local_size` ranks, and return its array of regions. On failure
 * they return NULL and set errno. EIDRM means that the name refers to nothing here, or to other
 * memory, as in another IPC namespace. */
struct region *mapping_create(int local_size, struct mapping_name *name);
struct region *mapping_attach(int local_size, struct mapping_name name);

/* Touches every page of a range. A page lies in the NUMA node of the rank that touches it first.
 * For a cell that is its owner, who fills it. The owner calls this for the memory that other ranks
 * may look at first. */
void mapping_touch(const void *start, size_t bytes);

/* Touches the head of this rank's own region, and fills in the fields that other ranks need in
 * order to read its private memory. */
void mapping_init_region(struct region *region);

/* Maps all pages of the large or migrating cell at `place`, the first time that this rank is about
 * to read it. The kernel would otherwise map System V memory with one fault for each page, which
 * takes three times as long. */
void mapping_populate_cell(struct node *node, int place);

void mapping_detach(struct region *regions);

/* Copies from the private memory of the rank that owns `region`. Returns false if the kernel
 * refuses. */
bool mapping_read_owner(const struct region *region, void *to, const void *from, size_t bytes);

/* Returns whether mapping_read_owner() works and reaches the right process. Across PID namespaces,
 * the owner's process ID may name another one. */
bool mapping_can_read_owner(const struct region *region);

#endif

/* Finds whether a communicator's nodes fill a box (a rectangular block) of the job's mesh or torus,
 * as the algorithms for such networks require. */
#ifndef CHOIR_TOPOLOGY_BOX_H
#define CHOIR_TOPOLOGY_BOX_H

#include "topology/layout.h"

/* Fills in layout->box, whose tables must have room for every node. Its `dimensions` stays 0 if the
 * nodes fill no box. On a torus a box may wrap round an edge. `job_node_of` gives each rank's node
 * in the job's numbering. Returns false only if memory runs out. */
bool box_find(struct layout *layout, const int *job_node_of, const struct network *network);

#endif

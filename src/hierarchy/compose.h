/* Makes a hierarchical collective of an algorithm that knows nothing about nodes. The data goes to
 * a leader on each node, the algorithm runs among the leaders, and the result goes back to the
 * other ranks (as in Open MPI's HAN: Luo, Wu, Bosilca, Pei, Cao, Patinyasakdikul, Zhong and
 * Dongarra 2020). Long calls are cut into parts here too.
 *
 * So the builder of a COMPOSED algorithm sees one rank on each node, and at most one part of the
 * data. The nodes are in level order, in which those under one switch are consecutive (see
 * topology/levels.h), or in rank order if the operation needs that. Every rank counts as a node of
 * its own if the call has only one node, or if the operation needs rank order and the nodes do not
 * hold consecutive ranks. That does not apply to an algorithm with NEEDS_OFFLOAD, which always runs
 * among the nodes' lowest ranks.
 *
 * The builder may see another collective than the program called. Nodes may differ in their numbers
 * of ranks, so an allgather, gather, scatter or reduce-scatter always comes in its form with a list
 * of blocks. A scan among leaders comes as an exscan. A long allreduce or reduce may run the
 * builder on several segments of a part, and an allreduce among several sets of leaders (see
 * compose_reductions.c). An allgather that needs no scratch space for its blocks may come whole,
 * however long it is. */
#ifndef CHOIR_HIERARCHY_COMPOSE_H
#define CHOIR_HIERARCHY_COMPOSE_H

#include "algorithms/table.h"

/* Builds the part s->part of a call, with the builder and flags of a row in the table of
 * algorithms. A builder with neither COMPOSED nor IN_PARTS is given the call as it is. */
void compose_part(struct schedule *s, builder *build, unsigned flags);

/* Builds all parts of a call into one schedule, one after another. Returns the most scratch space
 * that any part needs. */
size_t compose_all_parts(struct schedule *s, builder *build, unsigned flags);

/* Whether a COMPOSED algorithm runs among node leaders, either because some node has several ranks
 * or because the nodes must be put into level order. If not, it runs among all ranks. */
bool compose_uses_nodes(const struct shape *shape);

#endif

/* One hierarchy: a call goes up to the leaders of the nodes, across the network by its algorithm,
 * and down again (as in Open MPI's HAN: Luo, Wu, Bosilca, Pei, Cao, Patinyasakdikul, Zhong and
 * Dongarra 2020). So a COMPOSED builder sees one rank on each node, in level order, and at most one
 * part of the data. Where there is one node, or the placement would break the order that an
 * operation needs, every rank counts as a node. */
#ifndef CHOIR_HIERARCHY_COMPOSE_H
#define CHOIR_HIERARCHY_COMPOSE_H

#include "algorithms/table.h"

/* Builds the part s->part of a call, for a row of the table with these flags. */
void compose_part(struct schedule *s, builder *build, unsigned flags);

/* All parts, one after another. Returns the most scratch space of any. */
size_t compose_all_parts(struct schedule *s, builder *build, unsigned flags);

/* Whether the call has a stage on each node, or an order of nodes to follow. */
bool compose_uses_nodes(const struct shape *shape);

#endif

/* Reads CHOIR_TOPOLOGY, which describes a mesh, a torus or a tree of switches, and places a job's
 * nodes in that network. docs/files.md describes the files. */
#ifndef CHOIR_FILES_TOPOLOGY_H
#define CHOIR_FILES_TOPOLOGY_H

#include "base/arithmetic.h"
#include "text/error.h"
#include "topology/network.h"

#define TOPOLOGY_FILE_LIMIT (16 * MIB)

enum {
    MOST_PLACES = 1 << 24 /* the limit on the product of a network's extents */
};

/* Fills in `network` from `text`, which is "torus:4x4x4", "mesh:8x2", "tree:8x4", "switched" or the
 * path of a topology file. A tree's extents go from the bottom up: "tree:8x4" has 8 nodes under
 * each of 4 leaf switches.
 *
 * `host_names` has the machine name of each node. If it is NULL, as for the imagined job of `choir
 * explain`, the nodes take the lowest places that the file lists. The caller frees
 * network->place_of. On failure that is NULL, `error` is set and the result is false. */
bool topology_read(const char *text, int nodes, const char *const *host_names,
                   struct network *network, struct error_message *error);

#endif

/* Reads the description of a mesh, a torus or a tree of switches, and places a job's nodes in
 * it. */
#ifndef CHOIR_FILES_TOPOLOGY_H
#define CHOIR_FILES_TOPOLOGY_H

#include "base/arithmetic.h"
#include "text/error.h"
#include "topology/network.h"

#define TOPOLOGY_FILE_LIMIT (16 * MIB)

enum {
    MOST_PLACES = 1 << 24
};

/* `text` is "torus:4x4x4", "mesh:8x2", "tree:8x8", "switched" or a file's path. `host_names` has
 * each node's; with NULL the nodes are those of a file's hosts that have the first places. The
 * caller frees network->place_of, which is NULL after a failure. */
bool topology_read(const char *text, int nodes, const char *const *host_names,
                   struct network *network, struct error_message *error);

#endif

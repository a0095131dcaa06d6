/* The "hosts" of a topology file, and where they put a job's nodes. */
#ifndef CHOIR_FILES_HOSTS_H
#define CHOIR_FILES_HOSTS_H

#include "files/document.h"
#include "topology/network.h"

/* Sets network->place_of and, for a tree, its levels. The rest is as for topology_read(). */
bool hosts_place(json_t *hosts, int nodes, const char *const *host_names, struct network *network,
                 struct error_message *error);

#endif

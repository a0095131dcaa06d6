/* Reads the "hosts" object of a topology file, and finds each of the job's nodes in it. Here a host
 * is a machine, not the MPI library. */
#ifndef CHOIR_FILES_HOSTS_H
#define CHOIR_FILES_HOSTS_H

#include "files/document.h"
#include "topology/network.h"

/* Sets network->place_of and, for a tree, the number of levels in network->dimensions. The caller
 * must have set the network's kind and extents. The other parameters and the result are as for
 * topology_read(). */
bool hosts_place(json_t *hosts, int nodes, const char *const *host_names, struct network *network,
                 struct error_message *error);

#endif

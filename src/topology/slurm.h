/* The switches above a node, from the address that Slurm gives every step: SLURM_TOPOLOGY_ADDR is
 * as "s[4-5].s1.n7", top first, and SLURM_TOPOLOGY_ADDR_PATTERN as "switch.switch.node". */
#ifndef CHOIR_TOPOLOGY_SLURM_H
#define CHOIR_TOPOLOGY_SLURM_H

#include "text/error.h"
#include "topology/network.h"

#include <stdint.h>

/* Plain data. */
struct slurm_address {
    int depth; /* -1 if it makes no sense */
    int switches[MOST_DIMENSIONS];
    uint64_t whole;
};

/* Either text may be NULL. */
struct slurm_address slurm_parse(const char *address, const char *pattern);

/* Makes a tree of a job's nodes. `hosts` tells for each the lowest rank of its real node. The
 * caller frees network->place_of. False, with the network unchanged, if the addresses are to be
 * ignored. */
bool slurm_network(const struct slurm_address *addresses, const int *hosts, int nodes,
                   struct network *network, struct error_message *error);

#endif

/* Finds the switches above each node from the address that Slurm gives every job step.
 * SLURM_TOPOLOGY_ADDR looks like "s[4-5].s1.n7", with the top switch first, and
 * SLURM_TOPOLOGY_ADDR_PATTERN like "switch.switch.node". */
#ifndef CHOIR_TOPOLOGY_SLURM_H
#define CHOIR_TOPOLOGY_SLURM_H

#include "text/error.h"
#include "topology/network.h"

#include <stdint.h>

/* A parsed address. It holds no pointers, so ranks can send it as bytes. */
struct slurm_address {
    int depth; /* the number of switches, or -1 if the address is missing or malformed */
    int switches[MOST_DIMENSIONS]; /* their numbers from switch_number(), the top one first */
    uint64_t whole;                /* a hash of the whole address, with the node's name */
};

/* Parses the values of the two variables, either of which may be NULL. */
struct slurm_address slurm_parse(const char *address, const char *pattern);

/* Makes a tree network from the address of each of the job's nodes. `lowest_ranks` gives for each
 * node the lowest rank on its physical machine. CHOIR_NODES can divide a machine into several
 * nodes, and those may have the same address. The caller frees network->place_of.
 *
 * If the addresses are to be ignored, it sets the error, leaves the network unchanged and returns
 * false. */
bool slurm_network(const struct slurm_address *addresses, const int *lowest_ranks, int nodes,
                   struct network *network, struct error_message *error);

#endif

/* Parses Slurm's topology addresses, checks them, and makes a tree of switches from them. */
#include "topology/slurm.h"

#include "base/arithmetic.h"
#include "text/words.h"

#include <stdlib.h>

struct slurm_address slurm_parse(const char *address, const char *pattern)
{
    const struct slurm_address malformed = {.depth = -1};
    if (!address || !pattern)
        return malformed;
    struct word names = word_of(address), kinds = word_of(pattern);
    struct slurm_address parsed = {.whole = word_hash(names)};
    /* The pattern says where the node's name begins, which may hold dots. */
    for (struct word kind; kind = word_take(&kinds, "."), !word_is(kind, "node") || kinds.start;) {
        if (!kinds.start || !(word_is(kind, "switch") || word_is(kind, "block")) ||
            parsed.depth == MOST_DIMENSIONS)
            return malformed;
        parsed.switches[parsed.depth++] = switch_number(word_hash(word_take(&names, ".")));
        if (!names.start)
            return malformed;
    }
    return names.length ? parsed : malformed;
}

struct claim {
    uint64_t address;
    int lowest_rank;
};

static int by_address(const void *left, const void *right)
{
    return COMPARE(((const struct claim *)left)->address, ((const struct claim *)right)->address);
}

/* Returns false, and sets the error, if two different machines claim the same address or memory
 * runs out. Addresses can repeat because mpirun may forward the first node's variables to all
 * nodes. */
static bool are_distinct(const struct slurm_address *addresses, const int *lowest_ranks, int nodes,
                         struct error_message *error)
{
    struct claim *claims = calloc((unsigned)nodes, sizeof *claims);
    if (!claims)
        return error_set(error, "no memory");
    for (int node = 0; node < nodes; node++)
        claims[node] = (struct claim){addresses[node].whole, lowest_ranks[node]};
    qsort(claims, (size_t)nodes, sizeof *claims, by_address);
    bool distinct = true;
    for (int i = 1; distinct && i < nodes; i++)
        if (claims[i].address == claims[i - 1].address &&
            claims[i].lowest_rank != claims[i - 1].lowest_rank)
            distinct =
                error_set(error, "ranks %d and %d are on different nodes and have the same one",
                          claims[i - 1].lowest_rank, claims[i].lowest_rank);
    free(claims);
    return distinct;
}

bool slurm_network(const struct slurm_address *addresses, const int *lowest_ranks, int nodes,
                   struct network *network, struct error_message *error)
{
    int depth = 1;
    for (int node = 0; node < nodes; node++) {
        if (addresses[node].depth < 0)
            return error_set(error, "that of rank %d is missing, or does not fit its pattern",
                             lowest_ranks[node]);
        depth = addresses[node].depth > depth ? addresses[node].depth : depth;
    }
    if (!are_distinct(addresses, lowest_ranks, nodes, error))
        return false;
    int *domains = calloc((size_t)nodes * (size_t)depth, sizeof *domains);
    if (!domains)
        return error_set(error, "no memory");
    for (int node = 0; node < nodes; node++)
        for (int level = 0; level < depth; level++)
            domains[(ptrdiff_t)node * depth + level] = addresses[node].switches[level];
    *network = (struct network){.kind = NETWORK_TREE, .dimensions = depth, .place_of = domains};
    return true;
}

/* The names of the collectives in their three forms. */
#include "collective/collective.h"

#include <strings.h>

#define NAMES(name)                     \
    {                                   \
#name, "i" #name, #name "_init" \
    }

static const char *const names[COLLECTIVES][FORMS] = {
    [BARRIER] = NAMES(barrier),
    [BCAST] = NAMES(bcast),
    [ALLGATHER] = NAMES(allgather),
    [ALLGATHERV] = NAMES(allgatherv),
    [GATHER] = NAMES(gather),
    [GATHERV] = NAMES(gatherv),
    [SCATTER] = NAMES(scatter),
    [SCATTERV] = NAMES(scatterv),
    [ALLTOALL] = NAMES(alltoall),
    [ALLTOALLV] = NAMES(alltoallv),
    [ALLTOALLW] = NAMES(alltoallw),
    [ALLREDUCE] = NAMES(allreduce),
    [REDUCE] = NAMES(reduce),
    [REDUCE_SCATTER] = NAMES(reduce_scatter),
    [REDUCE_SCATTER_BLOCK] = NAMES(reduce_scatter_block),
    [SCAN] = NAMES(scan),
    [EXSCAN] = NAMES(exscan),
    [NEIGHBOR_ALLGATHER] = NAMES(neighbor_allgather),
    [NEIGHBOR_ALLGATHERV] = NAMES(neighbor_allgatherv),
    [NEIGHBOR_ALLTOALL] = NAMES(neighbor_alltoall),
    [NEIGHBOR_ALLTOALLV] = NAMES(neighbor_alltoallv),
    [NEIGHBOR_ALLTOALLW] = NAMES(neighbor_alltoallw),
};

const char *collective_name(enum collective collective)
{
    return names[collective][BLOCKING];
}

const char *call_name(enum collective collective, enum form form)
{
    return names[collective][form];
}

bool call_parse(const char *text, enum collective *collective, enum form *form)
{
    if (strncasecmp(text, "mpi_", 4) == 0)
        text += 4;
    for (enum collective c = 0; c < COLLECTIVES; c++)
        for (enum form f = 0; f < FORMS; f++)
            if (strcasecmp(text, names[c][f]) == 0) {
                *collective = c;
                *form = f;
                return true;
            }
    return false;
}

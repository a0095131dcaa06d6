/* Merges the ranks' lists into rank 0's, up a binomial tree, at the end of a job. Every rank first
 * receives its children's items and merges them into its own list, and then sends that list. */
#ifndef CHOIR_SHUTDOWN_TREE_GATHER_H
#define CHOIR_SHUTDOWN_TREE_GATHER_H

#include "host/message.h"

struct tree_gather {
    MPI_Comm world;
    int rank, ranks;
    int item_bytes;
    int children_done; /* starts at 0 */
};

/* Receives the next item from this rank's children. Returns false once all of them have ended their
 * lists. */
static inline bool tree_gather_receive(struct tree_gather *gather, void *item)
{
    for (;; gather->children_done++) {
        int distance = 1 << gather->children_done, bytes = 0;
        if (gather->rank & distance || distance >= gather->ranks - gather->rank)
            return false;
        MPI_Status status;
        host.Recv(item, gather->item_bytes, host.byte, gather->rank + distance, TAG_REPORT,
                  gather->world, &status);
        host.Get_count(&status, host.byte, &bytes);
        if (bytes)
            return true;
    }
}

/* Sends an item to the parent, if this rank has one. NULL ends the list. */
static inline void tree_gather_send(const struct tree_gather *gather, const void *item)
{
    int parent = gather->rank & (gather->rank - 1);
    if (gather->rank)
        host.Send(item, item ? gather->item_bytes : 0, host.byte, parent, TAG_REPORT,
                  gather->world);
}

#endif

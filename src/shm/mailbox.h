/* A schedule's messages between ranks of one node. Each rank has one inbox, a bounded queue that
 * all the others write. Mail from one sender with one tag arrives in order. Nothing here waits. */
#ifndef CHOIR_SHM_MAILBOX_H
#define CHOIR_SHM_MAILBOX_H

#include "pack/cursor.h"
#include "shm/node.h"

enum delivery {
    DELIVERY_NOT_YET, /* the inbox is full, or the mail has not come */
    DELIVERY_DONE,
    DELIVERY_BY_MESSAGE /* only a notice went through: the host must carry the data, now */
};

/* Without `data` only a notice goes. */
enum delivery mailbox_send(struct node *node, int local_rank, int tag, const struct header *header,
                           const struct cursor *data);

/* Empties this rank's inbox into its private list, so that no sender stays blocked. */
void mailbox_collect(struct node *node);

/* Takes the oldest collected mail from that local_rank with that tag. */
enum delivery mailbox_receive(struct node *node, int local_rank, int tag, struct header *header,
                              struct cursor data, size_t room);

#endif

/* The inbox follows Dmitry Vyukov's bounded queue: a sender claims a cell by a compare-and-swap,
 * and the cell's own counter says whose turn it is. */
#include "shm/mailbox.h"

#include "base/arithmetic.h"
#include "shm/pool.h"

#include <limits.h>
#include <stdlib.h>

struct mail {
    struct mail *next;
    struct message message;
};

static uint64_t free_turn(uint64_t number)
{
    return number / CELLS * 2;
}

static struct cell *claim_cell(struct region *region, uint64_t *number)
{
    *number = atomic_load_explicit(&region->cells_claimed, memory_order_relaxed);
    for (;;) {
        struct cell *cell = &region->cells[*number % CELLS];
        /* Acquire: the receiver has copied what the cell held a lap ago. */
        if (atomic_load_explicit(&cell->turn, memory_order_acquire) < free_turn(*number))
            return NULL;
        if (atomic_compare_exchange_weak_explicit(&region->cells_claimed, number, *number + 1,
                                                  memory_order_relaxed, memory_order_relaxed))
            return cell;
    }
}

enum delivery mailbox_send(struct node *node, int local_rank, int tag, const struct header *header,
                           const struct cursor *data)
{
    uint64_t number;
    struct cell *cell = claim_cell(&node->regions[local_rank], &number);
    if (!cell)
        return DELIVERY_NOT_YET;
    struct message *message = &cell->message;
    struct lent lent = {.where = data ? WHERE_INLINE : WHERE_MESSAGE};
    if (data && header->bytes > CELL_ROOM)
        lent = pool_lend(node, header->bytes, (struct loan){0});
    message->tag = tag;
    message->sender = (unsigned)node->local_rank & INT_MAX;
    message->is_outside = lent.where != WHERE_INLINE;
    message->header = *header;
    message->outside.where = lent.where;
    message->outside.chunk = lent.chunk;
    if (data && lent.where != WHERE_MESSAGE)
        cursor_pack(lent.where == WHERE_INLINE ? message->payload
                                               : memory_at(node->regions, lent.where),
                    *data, header->bytes);
    /* Release: whoever sees the turn sees the data. */
    atomic_store_explicit(&cell->turn, free_turn(number) + 1, memory_order_release);
    return lent.where == WHERE_MESSAGE ? DELIVERY_BY_MESSAGE : DELIVERY_DONE;
}

static struct mail_queue *queue_of(struct node *node, unsigned local_rank, int tag)
{
    uint64_t key = (uint64_t)local_rank << 32 | (unsigned)tag;
    return &node->arrived[(key * 0x9e3779b97f4a7c15U >> 48) % MAIL_QUEUES];
}

static bool collect_one(struct node *node)
{
    struct cell *cell = &node_region(node)->cells[node->cells_read % CELLS];
    uint64_t full = free_turn(node->cells_read) + 1;
    if (atomic_load_explicit(&cell->turn, memory_order_acquire) != full)
        return false;
    struct mail *mail = node->unused_mail;
    if (mail)
        node->unused_mail = mail->next;
    else if (!(mail = malloc(sizeof *mail)))
        return false;
    *mail = (struct mail){NULL, cell->message};
    atomic_store_explicit(&cell->turn, full + 1, memory_order_release);
    node->cells_read++;
    struct mail_queue *queue = queue_of(node, mail->message.sender, mail->message.tag);
    *(queue->first ? &queue->last->next : &queue->first) = mail;
    queue->last = mail;
    return true;
}

void mailbox_collect(struct node *node)
{
    lock_take(&node->lock);
    while (collect_one(node))
        continue;
    lock_give(&node->lock);
}

static bool take_mail(struct node *node, int local_rank, int tag, struct message *copy)
{
    struct mail *previous = NULL;
    lock_take(&node->lock);
    struct mail_queue *queue = queue_of(node, (unsigned)local_rank, tag);
    struct mail *mail = queue->first;
    for (; mail && (mail->message.sender != local_rank || mail->message.tag != tag);
         mail = mail->next)
        previous = mail;
    if (mail) {
        *copy = mail->message;
        *(previous ? &previous->next : &queue->first) = mail->next;
        if (queue->last == mail)
            queue->last = previous;
        mail->next = node->unused_mail;
        node->unused_mail = mail;
    }
    lock_give(&node->lock);
    return mail;
}

enum delivery mailbox_receive(struct node *node, int local_rank, int tag, struct header *header,
                              struct cursor data, size_t room)
{
    struct message message;
    if (!take_mail(node, local_rank, tag, &message))
        return DELIVERY_NOT_YET;
    *header = message.header;
    if (message.is_outside && message.outside.where == WHERE_MESSAGE)
        return DELIVERY_BY_MESSAGE;
    size_t bytes = smaller(header->bytes, room);
    cursor_unpack(data,
                  message.is_outside ? memory_at(node->regions, message.outside.where)
                                     : message.payload,
                  bytes);
    /* Release: our reads come before the sender's next writes. */
    if (message.is_outside)
        atomic_store_explicit(&node->regions[local_rank].mailed[message.outside.chunk], false,
                              memory_order_release);
    return DELIVERY_DONE;
}

/* The inbox follows Dmitry Vyukov's bounded queue: a sender claims a cell by a compare-and-swap,
 * and the cell's own counter says whose turn it is. */
#include "node/mailbox.h"

#include "base/arithmetic.h"
#include "node/pool.h"

#include <stdlib.h>
#include <string.h>

struct mail {
    struct mail *next;
    int sender, tag, where, chunk;
    char payload[CELL_ROOM];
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

enum delivery mailbox_send(struct node *node, int seat, int tag, const void *data, size_t bytes)
{
    uint64_t number;
    struct cell *cell = claim_cell(&node->regions[seat], &number);
    if (!cell)
        return DELIVERY_NOT_YET;
    struct lent lent = {.where = WHERE_INLINE};
    if (bytes > CELL_ROOM)
        lent = pool_lend(node, bytes, (struct loan){0});
    int where = lent.where;
    if (where != WHERE_MESSAGE && bytes)
        memcpy(where == WHERE_INLINE ? cell->payload : memory_at(node->regions, where), data,
               bytes);
    cell->chunk = lent.chunk;
    cell->sender = node->seat;
    cell->tag = tag;
    cell->where = where;
    /* Release: whoever sees the turn sees the data. */
    atomic_store_explicit(&cell->turn, free_turn(number) + 1, memory_order_release);
    return where == WHERE_MESSAGE ? DELIVERY_BY_MESSAGE : DELIVERY_DONE;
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
    *mail = (struct mail){
        .sender = cell->sender, .tag = cell->tag, .where = cell->where, .chunk = cell->chunk};
    if (mail->where == WHERE_INLINE)
        memcpy(mail->payload, cell->payload, CELL_ROOM);
    atomic_store_explicit(&cell->turn, full + 1, memory_order_release);
    node->cells_read++;
    *(node->arrived ? &node->last_arrived->next : &node->arrived) = mail;
    node->last_arrived = mail;
    return true;
}

void mailbox_collect(struct node *node)
{
    lock_take(&node->lock);
    while (collect_one(node))
        continue;
    lock_give(&node->lock);
}

static bool take_mail(struct node *node, int seat, int tag, struct mail *copy)
{
    struct mail *previous = NULL;
    lock_take(&node->lock);
    struct mail *mail = node->arrived;
    for (; mail && (mail->sender != seat || mail->tag != tag); mail = mail->next)
        previous = mail;
    if (mail) {
        *copy = *mail;
        *(previous ? &previous->next : &node->arrived) = mail->next;
        if (node->last_arrived == mail)
            node->last_arrived = previous;
        mail->next = node->unused_mail;
        node->unused_mail = mail;
    }
    lock_give(&node->lock);
    return mail;
}

enum delivery mailbox_receive(struct node *node, int seat, int tag, void *data, size_t bytes)
{
    struct mail mail;
    if (!take_mail(node, seat, tag, &mail))
        return DELIVERY_NOT_YET;
    if (mail.where == WHERE_MESSAGE)
        return DELIVERY_BY_MESSAGE;
    if (mail.where == WHERE_INLINE) {
        if (bytes)
            memcpy(data, mail.payload, smaller(bytes, CELL_ROOM));
        return DELIVERY_DONE;
    }
    memcpy(data, memory_at(node->regions, mail.where), smaller(bytes, LARGE_CHUNK));
    /* Release: our reads come before the sender's next writes. */
    atomic_store_explicit(&node->regions[seat].mailed[mail.chunk], false, memory_order_release);
    return DELIVERY_DONE;
}

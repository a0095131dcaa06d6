/* Places received operands in an inbox, and adds the steps that combine them. */
#include "patterns/inbox.h"

#include "patterns/blocks.h"
#include "patterns/group.h"

/* An inbox gets more space than it needs only while the schedule's scratch space stays within this
 * size. The extra lets short messages from many peers all arrive at once. */
#define SMALL_SCRATCH (128 * KIB)

void inbox_open(struct schedule *s, struct inbox *inbox, size_t need, size_t wish)
{
    size_t spare = SMALL_SCRATCH - smaller(s->scratch_bytes, SMALL_SCRATCH);
    size_t element = s->problem->shape.element;
    size_t bytes = larger(need, smaller(wish, spare) / element * element);
    *inbox = (struct inbox){.space = schedule_scratch(s, bytes), .cleared = AT_START};
}

/* Returns the position for a message of `bytes`, which never wraps round the end of the space. It
 * drops the oldest messages until both their space and a record are free, and makes `cleared` wait
 * until those have been combined. */
static size_t make_room(struct schedule *s, struct inbox *inbox, size_t bytes)
{
    size_t capacity = inbox->space.bytes;
    size_t start = inbox->end;
    if (start % capacity + bytes > capacity)
        start = round_up(start, capacity);
    inbox->end = start + bytes;
    while (inbox->held == INBOX_MESSAGES ||
           (inbox->held && inbox->messages[inbox->oldest].start + capacity < inbox->end)) {
        inbox->cleared = schedule_join(s, inbox->cleared, inbox->messages[inbox->oldest].combined);
        inbox->oldest = (inbox->oldest + 1) % INBOX_MESSAGES;
        inbox->held--;
    }
    return start;
}

/* Records that the message at `start` needs its space until `combined` finishes, and returns that
 * step. */
static step note_combined(struct inbox *inbox, size_t start, step combined)
{
    int newest = (inbox->oldest + inbox->held++) % INBOX_MESSAGES;
    inbox->messages[newest].start = start;
    inbox->messages[newest].combined = combined;
    return combined;
}

struct operand {
    struct span span;
    step ready;
    bool is_own; /* it is the caller's data, which must not be overwritten with a partial result */
};

/* Combines the lower half of the operands, then the upper half, and then the two. The result goes
 * into `to` or, if that is NULL, overwrites one of the received operands. */
static struct operand fold(struct schedule *s, const struct operand *operands, int count,
                           const struct span *to)
{
    if (count == 1)
        return *operands;
    struct operand left = fold(s, operands, count / 2, NULL);
    struct operand right = fold(s, operands + count / 2, count - count / 2, NULL);
    struct span sum = to ? *to : left.is_own ? right.span : left.span;
    step ready = schedule_join(s, left.ready, right.ready);
    return (struct operand){sum, schedule_reduce(s, left.span, right.span, sum, ready), false};
}

static step fold_in_inbox(struct schedule *s, struct inbox *inbox, const int *ranks, int count,
                          struct span own, struct span to, step after)
{
    if (!own.bytes || count < 2)
        return copy_data(s, own, to, after);
    size_t start = make_room(s, inbox, (size_t)(count - 1) * own.bytes);
    struct span place = subspan(inbox->space, start % inbox->space.bytes, own.bytes);
    struct operand operands[MOST_RADIX];
    for (int i = 0; i < count; i++) {
        operands[i] = (struct operand){own, after, true};
        if (ranks[i] == s->problem->rank)
            continue;
        operands[i] =
            (struct operand){place, schedule_receive(s, ranks[i], place, inbox->cleared), false};
        place = subspan(place, own.bytes, own.bytes);
    }
    return note_combined(inbox, start, fold(s, operands, count, &to).ready);
}

/* If there is one operand to receive and `to` is free from the start, it is received straight into
 * `to`. That touches two buffers instead of three, and so takes a third less cache. */
step inbox_fold(struct schedule *s, struct inbox *inbox, const int *ranks, int count,
                struct span own, struct span to, step after)
{
    if (count != 2 || !own.bytes || after != AT_START || own.buffer != BUFFER_INPUT ||
        to.buffer == BUFFER_INPUT)
        return fold_in_inbox(s, inbox, ranks, count, own, to, after);
    bool is_left = ranks[0] == s->problem->rank;
    step arrived = schedule_receive(s, ranks[is_left], to, AT_START);
    return schedule_reduce(s, is_left ? own : to, is_left ? to : own, to, arrived);
}

step inbox_combine(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                   struct span to, step after)
{
    int rank = s->problem->rank;
    const int ranks[] = {peer < rank ? peer : rank, peer < rank ? rank : peer};
    return fold_in_inbox(s, inbox, ranks, 2, own, to, after);
}

step inbox_append(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                  struct span to, step after)
{
    return fold_in_inbox(s, inbox, (const int[]){s->problem->rank, peer}, 2, own, to, after);
}

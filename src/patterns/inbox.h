/* Bounded scratch space for the partial results that a rank receives. Messages take turns in it, so
 * a reduction needs no more scratch space for many peers than for one. */
#ifndef CHOIR_PATTERNS_INBOX_H
#define CHOIR_PATTERNS_INBOX_H

#include "schedule/schedule.h"

enum {
    INBOX_MESSAGES = 64
};

/* A ring buffer. Positions count up for ever, and lie in `space` modulo its size. */
struct inbox {
    struct span space;
    size_t end;
    int oldest, held;
    struct {
        size_t start;
        step combined;
    } messages[INBOX_MESSAGES];
    step cleared; /* every message that is no longer held has been combined */
};

/* Reserves `need` bytes, which no message may exceed, or up to `wish` while the schedule's scratch
 * space is still small. */
void inbox_open(struct schedule *s, struct inbox *inbox, size_t need, size_t wish);

/* Receives own.bytes from `peer` as soon as there is room and, after `after`, combines them with
 * `own` into `to`. The operand of the lower rank goes on the left. */
step inbox_combine(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                   struct span to, step after);

/* The same with the peer's operand on the right, whatever its rank. */
step inbox_append(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                  struct span to, step after);

/* Combines one operand from each of `ranks`, in halves (see rounds.h), as one message. This rank is
 * among them with `own`, which is read, and `to` written, after `after`. */
step inbox_fold(struct schedule *s, struct inbox *inbox, const int *ranks, int count,
                struct span own, struct span to, step after);

#endif

/* An inbox is bounded scratch space for the partial results that a rank receives in a reduction.
 * Each message reuses the space of earlier ones that have been combined, so a reduction needs no
 * more scratch space for many peers than for one. The functions that receive return the step that
 * writes `to`. */
#ifndef CHOIR_PATTERNS_INBOX_H
#define CHOIR_PATTERNS_INBOX_H

#include "schedule/schedule.h"

enum {
    INBOX_MESSAGES = 64 /* the most messages that an inbox holds at once */
};

/* A ring buffer of messages. Positions only ever grow, and are taken modulo the size of `space`. */
struct inbox {
    struct span space;
    size_t end;       /* the position after the newest message */
    int oldest, held; /* the `held` messages begin at messages[oldest], which is a ring too */
    struct {
        size_t start;  /* its position */
        step combined; /* once this has finished, its space may be reused */
    } messages[INBOX_MESSAGES];
    step cleared; /* finishes when every message that is no longer held has been combined */
};

/* Reserves scratch space for an inbox. It gets at least `need` bytes, which no message may exceed,
 * and up to `wish` bytes as long as the schedule's scratch space stays within SMALL_SCRATCH (see
 * inbox.c). */
void inbox_open(struct schedule *s, struct inbox *inbox, size_t need, size_t wish);

/* Receives own.bytes from `peer` as soon as the inbox has room. Once `after` has finished too, it
 * combines them with `own` into `to`. The operand of the lower rank goes on the left. */
step inbox_combine(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                   struct span to, step after);

/* Like inbox_combine(), but the peer's operand always goes on the right. */
step inbox_append(struct schedule *s, struct inbox *inbox, int peer, struct span own,
                  struct span to, step after);

/* Combines one operand from each of `ranks` into `to`, in the order of repeated halving (see
 * rounds.h). This rank must be among them, and its operand is `own`. The others' operands count as
 * one message, so the inbox needs room for them all. `own` is read, and `to` is written, only once
 * `after` has finished. */
step inbox_fold(struct schedule *s, struct inbox *inbox, const int *ranks, int count,
                struct span own, struct span to, step after);

#endif

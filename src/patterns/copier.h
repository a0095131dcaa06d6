/* Collects a series of copies, and merges those that are adjacent in both source and destination
 * into one step. The copies run one after another. */
#ifndef CHOIR_PATTERNS_COPIER_H
#define CHOIR_PATTERNS_COPIER_H

#include "patterns/blocks.h"

struct copier {
    struct span from, to; /* the pending copy, which may still grow and is not yet a step */
    step done;            /* finishes when all earlier copies have */
};

/* Starts a series whose first copy waits for `after`. */
static inline struct copier copier_open(step after)
{
    return (struct copier){.done = after};
}

static inline bool span_continues(struct span first, struct span second)
{
    return first.buffer == second.buffer && first.offset + (ptrdiff_t)first.bytes == second.offset;
}

/* Adds the pending copy to the schedule. Returns a step that finishes when all copies so far
 * have. */
static inline step copier_close(struct schedule *s, struct copier *copier)
{
    *copier = copier_open(copy_data(s, copier->from, copier->to, copier->done));
    return copier->done;
}

/* Appends a copy to the series. A step must not span two reservations of scratch space, so all
 * sources in scratch space must lie in one reservation, and so must all destinations. */
static inline void copier_add(struct schedule *s, struct copier *copier, struct span from,
                              struct span to)
{
    if (!from.bytes)
        return;
    if (span_continues(copier->from, from) && span_continues(copier->to, to)) {
        copier->from.bytes += from.bytes;
        copier->to.bytes += to.bytes;
    } else {
        *copier = (struct copier){from, to, copier_close(s, copier)};
    }
}

#endif

/* A series of copies, in which those that continue one another become one step. */
#ifndef CHOIR_PATTERNS_COPIER_H
#define CHOIR_PATTERNS_COPIER_H

#include "patterns/blocks.h"

struct copier {
    struct span from, to; /* not yet a step */
    step done;
};

static inline struct copier copier_open(step after)
{
    return (struct copier){.done = after};
}

static inline bool span_continues(struct span first, struct span second)
{
    return first.buffer == second.buffer && first.offset + (ptrdiff_t)first.bytes == second.offset;
}

/* A step that finishes when all copies so far have. */
static inline step copier_close(struct schedule *s, struct copier *copier)
{
    *copier = copier_open(copy_data(s, copier->from, copier->to, copier->done));
    return copier->done;
}

/* Spans in scratch space must all lie in one reservation for `from`, and in one for `to`. */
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

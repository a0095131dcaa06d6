/* Predicts each algorithm's time for a call, with its best parameters, from the table's formulas.
 *
 * A reduction that rounds takes its order of combining from the reference network, which is an
 * untimed fact. Measured figures only choose among the ways to combine in that order. */
#ifndef CHOIR_SELECT_PREDICT_H
#define CHOIR_SELECT_PREDICT_H

#include "algorithms/table.h"
#include "base/arithmetic.h"

enum {
    MOST_PREDICTIONS = 20, /* a collective's rows */
    /* The block that stands for those of a call whose ranks do not know each other's sizes. */
    NOMINAL_BLOCK = 1024
};

struct prediction {
    const struct algorithm *algorithm;
    struct parameters parameters;
    double seconds; /* infinite if there is no formula, or the schedule would be too large */
};

static inline bool same_choice(const struct prediction *a, const struct prediction *b)
{
    return a->algorithm == b->algorithm && parameters_equal(a->parameters, b->parameters);
}

/* `block` counts where the shape hides the sizes. A parameter that is 0 becomes the best. */
struct prediction predict_one(const struct algorithm *algorithm, struct parameters parameters,
                              const struct shape *shape, size_t block);

/* Whether the two are sure to give the same result, to the bit. */
bool predictions_agree(const struct prediction *a, const struct prediction *b,
                       const struct shape *shape);

/* The schedules that may run unasked, the fastest first, one for each row. Returns their number,
 * which is at least 1. They all agree. The program's rounding mode has no say. */
int predict_all(const struct shape *shape, struct prediction *ranked);

/* Whether ranks may give the call different sizes and still get what hosts give: see
 * docs/mistakes.md. Then nothing about its choice may rest on a size. */
static inline bool sizes_may_differ(const struct shape *shape)
{
    enum {
        MOST_RANKS_OF_A_FLAT_SCATTER = 16
    };
    return shape->layout->nodes == 1 ? collective_pairs_ranks(shape->collective)
                                     : shape->collective == SCATTER &&
                                           shape->layout->ranks <= MOST_RANKS_OF_A_FLAT_SCATTER;
}

/* All sizes above one power of two and up to the next are one class, which is predicted at its
 * end. */
static inline unsigned size_class(size_t bytes)
{
    enum {
        LAST_CLASS = 40
    };
    return (unsigned)smaller(log2_above(bytes), LAST_CLASS);
}

#endif

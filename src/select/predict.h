/* Predicts each algorithm's time for a call, and finds its best parameters, from the cost formulas
 * in the table of algorithms.
 *
 * The result of a reduction that rounds depends on the order in which it combines, and no
 * measurement may change a result. So that order is chosen by predicting for the fixed reference
 * network (topology/loggp.h). The measured figures only choose among the algorithms that combine in
 * that order. */
#ifndef CHOIR_SELECT_PREDICT_H
#define CHOIR_SELECT_PREDICT_H

#include "algorithms/table.h"
#include "base/arithmetic.h"

enum {
    MOST_PREDICTIONS = 20, /* a bound on the number of algorithms for one collective */
    /* The block size, in bytes, that is assumed where ranks do not know each other's sizes. */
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

/* Predicts the time of one algorithm. A parameter that is 0 is replaced by the best value, where
 * the algorithm lets it be searched for. `block` is the block size to assume if the ranks do not
 * know each other's sizes. */
struct prediction predict_one(const struct algorithm *algorithm, struct parameters parameters,
                              const struct shape *shape, size_t block);

/* Returns whether the two choices are sure to give the same result, to the bit. */
bool predictions_give_same_bits(const struct prediction *a, const struct prediction *b,
                                const struct shape *shape);

/* Fills `ranked` with a prediction for each algorithm that choir may choose of its own accord, the
 * fastest first. `ranked` needs room for MOST_PREDICTIONS. Returns their number, which is at least
 * 1. All of them give the same bits. The program's rounding mode does not affect the
 * predictions. */
int predict_all(const struct shape *shape, struct prediction *ranked);

/* Returns whether choir tolerates ranks that give this call different sizes, as hosts do (see
 * docs/mistakes.md). The choice of algorithm must then not depend on the size, and predict_all()
 * offers only algorithms that send each block straight to its receiver (TAKES_SHORTER). Across
 * nodes this holds only for a scatter on few ranks. */
static inline bool sizes_may_differ(const struct shape *shape)
{
    enum {
        MOST_RANKS_OF_A_FLAT_SCATTER = 16
    };
    return shape->layout->nodes == 1 ? collective_pairs_ranks(shape->collective)
                                     : shape->collective == SCATTER &&
                                           shape->layout->ranks <= MOST_RANKS_OF_A_FLAT_SCATTER;
}

/* Returns the size class of a call. Class c holds the sizes above 2^(c - 1) and up to 2^c, and
 * predict_all() predicts all of them as 2^c. */
static inline unsigned size_class(size_t bytes)
{
    enum {
        LAST_CLASS = 40
    };
    return (unsigned)smaller(log2_above(bytes), LAST_CLASS);
}

#endif

/* Tunes one collective over a range of sizes: a few far apart, those in between, and then the break
 * points. Wherever time runs out, what has been found holds. */
#ifndef CHOIR_MEASURE_SWEEP_H
#define CHOIR_MEASURE_SWEEP_H

#include "common/tune_options.h"
#include "measure/search.h"

enum {
    BISECTIONS = 2,
    MOST_SWEEP_POINTS = MOST_SIZES * (BISECTIONS + 1)
};

struct tuned_range {
    enum collective collective;
    size_t bytes; /* at which it was measured */
    struct range covers;
    struct search_outcome outcome;
};

/* Collective. Fills `findings`, which has room for MOST_FINDINGS, by ascending size, and returns
 * their number. `complete` is false if time ran out before one of the sizes. */
size_t sweep_sizes(const struct tune_options *options, enum collective collective,
                   struct budget *budget, struct tuned_range *ranges, bool *complete);

#endif

/* Tunes one collective over a range of sizes. It measures a few sizes far apart, then those in
 * between, and then looks for the sizes at which the winner changes. So the results are usable
 * whenever the time runs out. */
#ifndef CHOIR_MEASURE_SWEEP_H
#define CHOIR_MEASURE_SWEEP_H

#include "common/tune_options.h"
#include "measure/search.h"

enum {
    BISECTIONS = 2, /* how often the gap between two different winners is halved */
    MOST_SWEEP_POINTS = MOST_SIZES * (BISECTIONS + 1)
};

/* The outcome of the search at one size, and the sizes for which it is taken to hold. */
struct tuned_range {
    enum collective collective;
    size_t bytes; /* the size that was measured */
    struct range covers;
    struct search_outcome outcome;
};

/* Collective. Fills `ranges` by ascending size, and returns their number. The array needs room for
 * MOST_SWEEP_POINTS. `*complete` becomes false if time ran out before all sizes were measured. */
size_t sweep_sizes(const struct tune_options *options, enum collective collective,
                   struct budget *budget, struct tuned_range *ranges, bool *complete);

#endif

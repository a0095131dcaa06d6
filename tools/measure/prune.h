/* Keeps hopeless entrants out of a simulated search. A simulator is very slow over a call in
 * which hundreds of ranks all talk at once, and no budget can stop a call that has begun. On a real
 * network everything passes, since measuring is there to correct the model. */
#ifndef CHOIR_MEASURE_PRUNE_H
#define CHOIR_MEASURE_PRUNE_H

#include "measure/compare.h"

/* Zeroed at the start of each search. */
struct pruning {
    double least_seconds; /* predicted for any entrant so far */
};

/* False if the cost model finds the entrant several times slower than an earlier one.
 * Collective. */
bool survives_pruning(struct pruning *pruning, const struct arena *arena,
                      const struct entrant *entrant);

#endif

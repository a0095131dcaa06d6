/* Keeps hopeless entrants out of a simulated contest. A simulator is very slow over a call in
 * which hundreds of ranks all talk at once, and no budget can stop a call that has begun. On a real
 * network everything passes, since measuring is there to correct the model. */
#ifndef CHOIR_MEASURE_SIEVE_H
#define CHOIR_MEASURE_SIEVE_H

#include "measure/duel.h"

/* Zeroed at the start of each contest. */
struct sieve {
    double least_seconds; /* predicted for any entrant so far */
};

/* False if the cost model finds the entrant several times slower than an earlier one. Collective.
 */
bool sieve_passes(struct sieve *sieve, const struct arena *arena, const struct entrant *entrant);

#endif

/* Rabenseifner's allreduce (Rabenseifner 2004): a reduce-scatter that halves the vector as it
 * doubles the distance, so that the longest messages go to the nearest ranks, and an allgather
 * back. With a radix it divides by the factors of p up to that. An odd factor that is left over
 * takes circulant rounds, so no rank has to hand in its whole vector.
 *
 * Costs 2 ceil(lg p) alpha + 2 n beta (p - 1) / p. Any p; a commutative operation. */
#include "algorithms/builders.h"
#include "algorithms/stages.h"

void allreduce_rabenseifner(struct schedule *s)
{
    struct group all = group_all(s);
    struct stages stages;
    stages_of_factors(&stages, &all, chosen_radix(s, 2));
    stages_serve(s, &stages);
}

/* Picks the candidates for a race in a job. Trials cost the program time, so only algorithms that
 * could plausibly win are entered. All of them give the same result as the incumbent, to the bit,
 * and all ranks pick the same ones. */
#ifndef CHOIR_RACE_CANDIDATES_H
#define CHOIR_RACE_CANDIDATES_H

#include "race/race.h"

struct race_options {
    unsigned earlier_races; /* how many races the call class has had */
    bool bars_host;         /* the host must not enter */
    /* For tests: there is one challenger, a different one in each race, and it wins. */
    bool rotates;
    /* Keep the predicted choice in the race until the winner's gain over it is proven. */
    bool wants_proof;
    double budget; /* the budget that the race starts with: see race.h */
};

/* Returns whether all ranks of the call are on one node and have a team in its shared memory. */
static inline bool is_on_team(const struct shape *shape)
{
    return shape->layout->nodes == 1 && shape->shared;
}

/* Returns whether the host may be a candidate for calls of this shape. For a reduction,
 * predictions_give_same_bits() must hold as well. */
bool race_admits_host(const struct shape *shape);

/* Initialises `race` and enters the incumbent, the host, and the algorithms that are predicted to
 * be near the best or that would suit a somewhat different network. Returns false if the incumbent
 * can have no challenger, so that there is nothing to race. */
bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               struct race_options options);

#endif

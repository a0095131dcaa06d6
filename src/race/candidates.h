/* Picks the candidates for a race in a job: only those that could win. */
#ifndef CHOIR_RACE_CANDIDATES_H
#define CHOIR_RACE_CANDIDATES_H

#include "race/race.h"

struct race_rules {
    unsigned looks; /* the earlier races of the kind */
    bool bars_host;
    bool rotates;     /* for tests: there is one challenger, another in each race, and it wins */
    bool wants_proof; /* of any gain over the predicted choice */
    double credit;
};

static inline bool is_on_team(const struct shape *shape)
{
    return shape->layout->nodes == 1 && shape->shared;
}

bool race_admits_host(const struct shape *shape);

/* Enters the incumbent, the host, and predictions that are near the best or would suit a somewhat
 * different network. False if the incumbent can have no rival. */
bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               struct race_rules options);

#endif

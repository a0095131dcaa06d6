/* Finds the best way to make one call, by the race that a job would run (race/race.h), in as many
 * heats as the field needs. Every function is collective and gives all ranks the same answer. */
#ifndef CHOIR_MEASURE_SEARCH_H
#define CHOIR_MEASURE_SEARCH_H

#include "common/options.h"
#include "common/targets.h"
#include "select/predict.h"

/* Seconds on the wall clock since `began`. */
struct budget {
    double began;
    double elapsed; /* as last agreed */
    double deadline;
};

struct search_outcome {
    bool measured;
    struct prediction winner; /* without an algorithm unless it clearly beats the usual choice */
    double gain;              /* the winner's over that choice; without one, the first entrant's */
    struct item usual;
    double turn_cost;
};

void search_open(void);
void search_close(void);

/* The entrants are the `count` that are given or, if that is 0, the host and all ways that might be
 * the best on some network. `turn_cost` is a guess of a turn on the wall clock. */
struct search_outcome search_fastest(const struct target *target,
                                     const struct prediction *challengers, int count,
                                     struct budget *budget, double turn_cost);

#endif

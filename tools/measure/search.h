/* Searches for the fastest algorithm for one collective at one size, for `choir tune`.
 *
 * A candidate is an algorithm with its parameters. The usual choice is the candidate that choir
 * runs when nothing is forced. Candidates are compared by the same race that a job runs
 * (race/race.h). A race holds only a few, so there may be several, each with the winner of the one
 * before.
 *
 * Every function is collective and gives all ranks the same answer. */
#ifndef CHOIR_MEASURE_SEARCH_H
#define CHOIR_MEASURE_SEARCH_H

#include "common/options.h"
#include "common/targets.h"
#include "select/predict.h"

/* The wall-clock time that tuning may take. `elapsed` and `deadline` are seconds since `began`. */
struct budget {
    double began;
    double elapsed; /* as the ranks last agreed on it, so it is the same on all */
    double deadline;
};

struct search_outcome {
    bool measured; /* false if time ran out before a decision, or the buffers would not fit */
    /* Its algorithm is NULL unless a candidate clearly beat the usual choice. */
    struct prediction winner;
    /* How many times as fast as the usual choice the winner is. Without a winner, this is the gain
     * of the first candidate that raced against the usual choice, or 0 if that race did not end. */
    double gain;
    struct item usual; /* the usual choice, as text */
    double turn_cost;  /* the wall-clock seconds of the shortest turn */
};

/* These create and free the communicator on which all searches run. */
void search_open(void);
void search_close(void);

/* Compares the usual choice with the `count` given challengers. If `count` is 0, it compares it
 * with the host and with every algorithm that might be the best on some network. `turn_cost` is an
 * estimate of one turn's wall-clock seconds, or 0; no turn starts unless it is expected to end
 * before the deadline. Updates budget->elapsed. */
struct search_outcome search_fastest(const struct target *target,
                                     const struct prediction *challengers, int count,
                                     struct budget *budget, double turn_cost);

#endif

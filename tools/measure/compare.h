/* A candidate is a `struct prediction` whose time is measured, and 0 until it has run. Without an
 * algorithm it stands for whatever runs without a new rule.
 *
 * Races two of choir's algorithms at one size, for no longer than it takes to tell them apart.
 * Every function is collective and gives all ranks the same answer. */
#ifndef CHOIR_MEASURE_COMPARE_H
#define CHOIR_MEASURE_COMPARE_H

#include "algorithms/table.h"
#include "common/targets.h"
#include "measure/measurement.h"
#include "select/predict.h"

/* Seconds on the wall clock since `began`. */
struct budget {
    double began;
    double elapsed; /* as last agreed */
    double deadline;
};

/* The two communicators that the sides of a comparison run on. */
void comparisons_open(void);
void comparisons_close(void);

struct arena {
    const struct target *target;
    struct budget *budget;
    struct work work;
    double turn_cost;  /* the most that one turn is expected to take on the wall clock */
    double least_cost; /* of a turn so far */
    double delay;
    bool out_of_time;
    struct choir_choice usual;
    struct prediction holder;
    struct measurement *measurement; /* the holder's */
    int which;
};

/* Times the usual choice, which becomes the holder. False if the buffers would not fit or the
 * budget has no room for turns of this cost; then there is nothing to close. */
bool arena_open(struct arena *arena, const struct target *target, struct budget *budget,
                double turn_cost);
void arena_close(struct arena *arena);

/* Sets the challenger's time, or leaves it 0 if it does not apply or time is up. If it seems the
 * faster after a few rounds, it becomes the holder. */
void compare_quickly(struct arena *arena, struct prediction *challenger);

/* Makes `holder` the holder. Close rivals get about `seconds`. */
struct comparison compare_carefully(struct arena *arena, const struct prediction *holder,
                                    const struct prediction *challenger, double seconds);

#endif

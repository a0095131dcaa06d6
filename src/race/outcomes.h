/* How this process's races ended, for the report and CHOIR_SAVE_TUNING. One entry stands for a kind
 * of call on all communicators of one shape, and holds the latest race so far. Any thread may add.
 */
#ifndef CHOIR_RACE_OUTCOMES_H
#define CHOIR_RACE_OUTCOMES_H

#include "race/race.h"
#include "select/rule.h"

enum {
    MOST_OUTCOMES = 256 /* beyond these, the ones with the fewest looks go */
};

/* What all races of a kind have shown. */
struct verdict {
    double gain;       /* the winner's over the prediction, when the two last met */
    bool is_final;     /* no race is under way */
    bool is_proven;    /* that gain */
    struct range seen; /* the sizes of the calls; empty where ranks do not all know them */
    struct rule lost;  /* if WITHDRAWN: the learnt rule that the kind started from */
};

/* Plain data, so that it can be sent as bytes. */
struct outcome {
    struct rule rule; /* the winner, and the calls that it is for */
    struct tried {
        int algorithm;
        struct parameters parameters;
        double seconds;
    } predicted, tried[MOST_CANDIDATES];
    int count;
    unsigned looks;
    struct verdict verdict;
};

/* `sizes` are those of the race's kind. */
void outcomes_add(const struct race *race, const struct shape *shape, struct range sizes,
                  const struct prediction *predicted, const struct verdict *decision);

/* Takes in another rank's. */
void outcomes_merge(const struct outcome *outcome);

/* For the end of the job, when no other thread is left. */
const struct outcome *outcomes_list(size_t *count);

/* What it changes in a tuning file: up to two rules. Returns their number. */
size_t outcome_rules(const struct outcome *outcome, struct rule *rules);

#endif

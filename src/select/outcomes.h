/* How this process's races ended, for the report and CHOIR_SAVE_TUNING. One entry stands for a kind
 * of call on all communicators of one shape, and holds the latest race. Any thread may add. */
#ifndef CHOIR_SELECT_OUTCOMES_H
#define CHOIR_SELECT_OUTCOMES_H

#include "select/race.h"
#include "select/rule.h"

enum {
    MOST_OUTCOMES = 256 /* beyond these, the ones with the fewest looks go */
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
    double gain; /* over the prediction, when the two last met */
};

/* `sizes` are those of the race's kind. `gain` is the winner's over `predicted`. */
void outcomes_add(const struct race *race, const struct shape *shape, struct range sizes,
                  const struct prediction *predicted, double gain);

/* Takes in another rank's. */
void outcomes_merge(const struct outcome *outcome);

/* For the end of the job, when no other thread is left. */
const struct outcome *outcomes_list(size_t *count);

/* Whether the winner is not the prediction. */
bool outcome_is_news(const struct outcome *outcome);

#endif

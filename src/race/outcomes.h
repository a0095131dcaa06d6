/* Keeps the results of this process's races, for the report and for CHOIR_SAVE_TUNING. One entry
 * stands for a call class on all communicators of one shape, and holds its latest race. Any thread
 * may add to the entries. */
#ifndef CHOIR_RACE_OUTCOMES_H
#define CHOIR_RACE_OUTCOMES_H

#include "race/race.h"
#include "select/rule.h"

enum {
    MOST_OUTCOMES = 256 /* when full, a new entry replaces the one with the fewest races */
};

/* What the races of one call class have shown so far. */
struct decision {
    /* How many times as fast the winner was as the predicted choice, when both last raced. */
    double gain;
    bool is_final;  /* no race is under way */
    bool is_proven; /* the gain is certain enough to save the winner as a learnt rule */
    /* The range of the calls' sizes. It is empty where not all ranks know the sizes. */
    struct range sizes_seen;
    /* The learnt rule that the class started from, if any. Its origin becomes WITHDRAWN when
     * another algorithm wins. */
    struct rule learnt_rule;
};

/* The result of a call class's latest race. It has no pointers, so ranks can send it as bytes. */
struct outcome {
    struct rule rule; /* the winner, and the calls that it is for */
    /* The predicted choice, and each of the race's `count` candidates with its measured time. */
    struct tried {
        int algorithm; /* index in `algorithms` */
        struct parameters parameters;
        double seconds;
    } predicted, tried[MOST_CANDIDATES];
    int count;
    unsigned races; /* how many races the entry stands for */
    struct decision decision;
};

/* Records the state of a race after one of its stages. `sizes` is the size range of its call
 * class. */
void outcomes_add(const struct race *race, const struct shape *shape, struct range sizes,
                  const struct prediction *predicted, const struct decision *decision);

/* Merges an outcome, such as one from another rank, into the entry for the same calls. */
void outcomes_merge(const struct outcome *outcome);

/* Returns all entries, and their number in `*count`. It takes no lock, so it is for the end of the
 * job, when no other thread is left. */
const struct outcome *outcomes_list(size_t *count);

/* Writes the changes that an outcome makes to a tuning file into `rules`: a learnt rule to
 * withdraw, a proven winner to add, both or neither. Returns their number, at most 2. */
size_t outcome_rules(const struct outcome *outcome, struct rule *rules);

#endif

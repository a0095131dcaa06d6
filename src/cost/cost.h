/* Predicts how long a collective takes: builds every rank's schedule and plays them together on a
 * model of the network (wires.h), from a common start to the last rank's end. A node's stages
 * count as their messages. */
#ifndef CHOIR_COST_COST_H
#define CHOIR_COST_COST_H

#include "schedule/schedule.h"

enum cost_outcome {
    COST_KNOWN,
    COST_OVER_LIMIT, /* `seconds` is a lower bound, and above the limit */
    COST_TOO_LARGE,  /* more steps than allowed, or than memory holds */
    COST_UNSEEN      /* the time rests on the host, or on the order in which ranks arrive */
};

struct cost {
    enum cost_outcome outcome;
    double seconds;
    size_t steps; /* that were built: the measure of the work that the answer took */
};

struct cost_question {
    builder *build;
    struct shape shape;
    struct parameters parameters;
    /* One rank's block where the shape hides the sizes. All blocks count as equal. */
    size_t hidden_bytes;
    double most_seconds; /* a low limit makes the answer for a slow algorithm quick */
    size_t most_steps;   /* on all ranks together */
    unsigned flags;      /* the algorithm's, for its composition */
};

/* Keeps memory from one question to the next. NULL without memory. */
struct cost_model *cost_model_create(void);
void cost_model_destroy(struct cost_model *model);

/* The root is rank 0. */
struct cost cost_predict(struct cost_model *model, const struct cost_question *question);

#endif

/* The data of timed calls. Every rank's input is the same endless sequence of random values from
 * another starting point, so writing and checking a buffer are plain copies and comparisons. */
#ifndef CHOIR_MEASURE_PATTERN_H
#define CHOIR_MEASURE_PATTERN_H

#include "common/bench_options.h"

enum {
    PERIOD = 1021 /* values; a prime, so that a block in the wrong place shows */
};

/* A sequence, held for two periods. */
struct sequence {
    size_t element;
    unsigned char bytes[sizeof(double) * 2 * PERIOD];
};

struct pattern {
    struct sequence inputs;
    struct sequence sums; /* of the inputs of the first `summed` ranks */
};

size_t type_size(enum value_type type);

/* The values are small integers, whose sum is the same in any order. With `exact` they use every
 * bit of their mantissas, and only an exact sum is right. */
void pattern_make(struct pattern *pattern, enum value_type type, bool exact, int summed);

/* Where in the sequence a rank's input starts in the call with this number. Sums start as rank
 * 0. */
size_t pattern_start(size_t call, int rank);

void sequence_write(const struct sequence *sequence, size_t start, void *buffer, size_t bytes);

/* The offset of the first wrong byte, or `bytes`. */
size_t sequence_compare(const struct sequence *sequence, size_t start, const void *buffer,
                        size_t bytes);

/* The exact sum of the first `count` inputs of an exact pattern of doubles, rounded once. */
double pattern_total(size_t count);

#endif

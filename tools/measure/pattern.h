/* Generates and checks the data of measured calls. There is one endless, periodic sequence of
 * pseudo-random values, and each rank's input is that sequence from a different starting point. The
 * sums over the ranks are periodic too. So writing a buffer is a plain copy, and checking one is a
 * plain comparison. */
#ifndef CHOIR_MEASURE_PATTERN_H
#define CHOIR_MEASURE_PATTERN_H

#include "common/bench_options.h"

enum {
    PERIOD = 1021 /* in values; a prime, so that a block in the wrong place is noticed */
};

/* Holds two periods of a sequence, so that a whole period can be read from any starting point. */
struct sequence {
    size_t element; /* the bytes of one value */
    unsigned char bytes[sizeof(double) * 2 * PERIOD];
};

struct pattern {
    struct sequence inputs;
    struct sequence sums; /* the expected results of a reduction */
};

size_t type_size(enum value_type type);

/* Fills in the inputs, and their sums over the first `summed` ranks. The values are integers so
 * small that their sum is the same in any order. With `exact` they use every bit of their mantissas
 * instead, and only an exact sum is right. */
void pattern_make(struct pattern *pattern, enum value_type type, bool exact, int summed);

/* Returns the index in the sequence at which a rank's input starts, in the call with this number.
 * The sums of that call start at the same index as rank 0's input. */
size_t pattern_start(size_t call, int rank);

/* Fills `buffer` with the values from index `start` on. */
void sequence_write(const struct sequence *sequence, size_t start, void *buffer, size_t bytes);

/* Compares `buffer` with the values from index `start` on. Returns the offset of the first wrong
 * byte, or `bytes` if all are right. */
size_t sequence_compare(const struct sequence *sequence, size_t start, const void *buffer,
                        size_t bytes);

/* Returns the exact sum of the first `count` inputs of an exact pattern of doubles, rounded
 * once. */
double pattern_total(size_t count);

#endif

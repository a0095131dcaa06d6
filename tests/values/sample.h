/* A sample is a reduction in which every rank knows the inputs of all ranks, so each can work out
 * its own right result and compare bits. */
#ifndef CHOIR_TESTS_VALUES_SAMPLE_H
#define CHOIR_TESTS_VALUES_SAMPLE_H

#include "harness/harness.h"
#include "oracle.h"

struct sample;

/* Reduces `count` elements from each of `operand_count` packed arrays that follow each other. */
typedef void sample_fold(const struct sample *sample, void *out, const void *arrays,
                         size_t operand_count, size_t count);

struct sample {
    MPI_Comm comm;
    const char *name;
    MPI_Datatype type;
    MPI_Op op;
    enum element element;
    enum operation operation;
    sample_fold *fold; /* NULL for the oracle's left fold */
    size_t block;      /* each rank contributes a block for each rank */
    char *inputs;      /* packed, rank after rank */
};

/* Allocates `inputs`, for the caller to fill and free, and returns their number of elements. */
size_t sample_allocate(struct sample *sample, size_t block);

/* Makes the call and fails unless this rank gets the right bits. `turn` picks the root, whether
 * the call is in place, and whether it is the large-count one. */
void sample_check(const struct sample *sample, enum collective collective, enum form form,
                  unsigned turn);

/* Checks each reduction from allreduce up to `last`, in each form. The option forms=1 leaves only
 * the blocking form. */
void sample_check_calls(const struct sample *sample, enum collective last);

#endif

/* What the libFuzzer targets share. */
#ifndef CHOIR_TESTS_FUZZ_HARNESS_H
#define CHOIR_TESTS_FUZZ_HARNESS_H

#include "text/error.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool truth)
{
    if (!truth)
        abort();
}

/* The path of a file in memory that holds the bytes, until the next call. */
const char *file_holding(const void *data, size_t size);

/* Every refusal of a file names it, and then a cause. */
void require_place_and_cause(const struct error_message *error, const char *path);

#endif

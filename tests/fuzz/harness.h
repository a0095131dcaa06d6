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

/* Writes the bytes to a file in memory, and returns its path. The next call overwrites the file. */
const char *file_holding(const void *data, size_t size);

/* Aborts unless the error message names the file and then gives a cause. */
void require_place_and_cause(const struct error_message *error, const char *path);

#endif

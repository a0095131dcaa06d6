/* The candidates that `choir explain` lists under the choice. */
#ifndef CHOIR_TOOLS_FORECAST_H
#define CHOIR_TOOLS_FORECAST_H

#include "select/select.h"

struct parameters_text {
    char text[64];
};

/* "segment 64 KiB, radix 4", or "" where both are left to the algorithm. */
struct parameters_text parameters_format(struct parameters parameters);

/* Prints the predicted time of each algorithm that applies, and why each other one does not. */
void forecast_print(const struct shape *shape, size_t block_bytes, const struct choice *choice);

#endif

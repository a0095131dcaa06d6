/* Prints the candidate algorithms that `choir explain` lists below its choice. */
#ifndef CHOIR_TOOLS_FORECAST_H
#define CHOIR_TOOLS_FORECAST_H

#include "select/select.h"

struct parameters_text {
    char text[64];
};

/* Returns a text such as "segment 64 KiB, radix 4", or "" if both parameters are left to the
 * algorithm. */
struct parameters_text parameters_format(struct parameters parameters);

/* Prints the predicted time of each algorithm that applies, and why each other one does not.
 * `block_bytes` is the size of a block to assume where the shape has no size, as in alltoallv. */
void forecast_print(const struct shape *shape, size_t block_bytes, const struct choice *choice);

#endif

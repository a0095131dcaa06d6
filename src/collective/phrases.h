/* Calls and sets of ranks in words, for messages about a job that is running. */
#ifndef CHOIR_COLLECTIVE_PHRASES_H
#define CHOIR_COLLECTIVE_PHRASES_H

#include "collective/signature.h"

struct phrase {
    char text[160];
};

/* Whether signature_call() can have made it. */
bool call_is_sound(uint32_t call);

/* "reduce (800 bytes, MPI_SUM, root 0)" */
struct phrase phrase_of_call(struct signature signature);

/* "0-3, 8, 10-11" of ascending numbers. It ends in "..." if they do not fit. */
struct phrase phrase_of_numbers(const int *numbers, size_t count);

#endif

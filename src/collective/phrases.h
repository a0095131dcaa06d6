/* Describes calls and sets of ranks in words, for messages about a running job. The text is
 * returned by value, so nothing has to be freed. */
#ifndef CHOIR_COLLECTIVE_PHRASES_H
#define CHOIR_COLLECTIVE_PHRASES_H

#include "collective/signature.h"

struct phrase {
    char text[160];
};

/* Returns whether signature_call() could have made this value. Check one that comes from another
 * process before passing it to phrase_of_call(). */
bool call_is_valid(uint32_t call);

/* Describes a call, as in "reduce (800 bytes, MPI_SUM, root 0)". */
struct phrase phrase_of_call(struct signature signature);

/* Lists ascending numbers as ranges, as in "0-3, 8, 10-11". The text ends in "..." if they do not
 * all fit. */
struct phrase phrase_of_numbers(const int *numbers, size_t count);

#endif

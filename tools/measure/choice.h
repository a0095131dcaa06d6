/* The library's choice of an algorithm as text, and forcing one by such a text. */
#ifndef CHOIR_MEASURE_CHOICE_H
#define CHOIR_MEASURE_CHOICE_H

#include "collective/collective.h"
#include "common/options.h"
#include "measure/job.h"

#include <choir.h>

/* "chain:segment=64KiB", as choice_force() takes it; empty without an algorithm. */
struct item choice_format(const struct choir_choice *choice);

/* Whether the choice has the algorithm of such a text. */
bool choice_is(const struct choir_choice *choice, const char *text);

/* Forces "NAME[:PARAMETER=VALUE]..." for one collective; NULL lifts that. */
void choice_force(MPI_Comm comm, enum collective collective, const char *algorithm);

#endif

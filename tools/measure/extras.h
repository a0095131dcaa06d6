/* The measurements of `choir bench` that are not simply one collective call: sum_exact, pingpong,
 * handover and dup. docs/commands.md describes them. */
#ifndef CHOIR_MEASURE_EXTRAS_H
#define CHOIR_MEASURE_EXTRAS_H

#include "measure/row.h"

/* Collective. Measures for about `seconds` and fills `row`. Returns false if the job has too few
 * ranks; the row's name and size are set even then. */
bool extra_measure(enum extra extra, double seconds, struct row *row);

#endif

/* Times as people type them. */
#ifndef CHOIR_TEXT_DURATION_H
#define CHOIR_TEXT_DURATION_H

#include "text/complaint.h"

/* Reads a time above zero and up to a day: "720us", "100 ms", "2min", or a number of seconds. The
 * complaint begins with `name`, the option or setting. */
bool duration_parse(const char *name, const char *text, double *seconds,
                    struct complaint *complaint);

#endif

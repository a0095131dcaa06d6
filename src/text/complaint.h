/* One message for the user about bad input, filled where the cause is known. */
#ifndef CHOIR_TEXT_COMPLAINT_H
#define CHOIR_TEXT_COMPLAINT_H

#include <stdbool.h>

struct complaint {
    char text[1024]; /* one line, without a "choir: " prefix */
};

/* Returns false, so that a reader can `return complain(...)`. */
bool complain(struct complaint *complaint, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes "choir: <line>" to standard error in one piece, so that ranks' lines do not mix. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

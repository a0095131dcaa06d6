/* One message for the user about bad input, filled where the cause is known. */
#ifndef CHOIR_TEXT_ERROR_H
#define CHOIR_TEXT_ERROR_H

#include <stdbool.h>

struct error_message {
    char text[1024]; /* one line, without a "choir: " prefix */
};

/* Returns false, so that a reader can `return error_set(...)`. */
bool error_set(struct error_message *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes "choir: <line>" to standard error in one piece, so that ranks' lines do not mix. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

/* Messages for the user. A function that finds bad input describes the cause in a struct
 * error_message, and its caller decides what to do with that. notice() prints at once. */
#ifndef CHOIR_TEXT_ERROR_H
#define CHOIR_TEXT_ERROR_H

#include <stdbool.h>

struct error_message {
    char text[1024]; /* one line, without a "choir: " prefix */
};

/* Formats the message as printf() does. Always returns false, so that a parser can `return
 * error_set(...)`. */
bool error_set(struct error_message *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes "choir: <line>" to standard error in one call, so that the lines of different ranks do not
 * mix. Control characters become question marks. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

/* Formats error messages, and prints notices. */
#include "text/error.h"

#include "text/words.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error_message *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

void notice(const char *format, ...)
{
    struct error_message line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    make_printable(line.text);
    fprintf(stderr, "choir: %s\n", line.text);
}

/* Prints rank 0's output, and keeps the progress line out of its way. */
#include "measure/console.h"

#include "common/launcher.h"
#include "measure/job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static bool prints, on_terminal, shows_progress;

void console_open(void)
{
    prints = job.rank == 0;
    on_terminal = prints && launcher_shows_terminal();
}

void console_end_progress(void)
{
    if (shows_progress) {
        fputs("\r\033[K", stdout);
        fflush(stdout);
    }
    shows_progress = false;
}

void console_print(const char *format, ...)
{
    if (!prints)
        return;
    console_end_progress();
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}

/* The progress line goes to standard output like the other lines, because a launcher does not keep
 * the order between two streams. */
void console_progress(double done, const char *format, ...)
{
    if (!on_terminal)
        return;
    char text[72];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("\r%3.0f%%  %s\033[K", 100 * fmin(done, 1), text);
    fflush(stdout);
    shows_progress = true;
}

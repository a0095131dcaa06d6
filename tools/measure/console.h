/* Standard output of the measuring program. Rank 0 prints ordinary lines and, on a terminal, one
 * progress line below them that the next output replaces. On other ranks these functions do
 * nothing. */
#ifndef CHOIR_MEASURE_CONSOLE_H
#define CHOIR_MEASURE_CONSOLE_H

#include <stdbool.h>

/* Turns the output on. Until this is called nothing is printed. */
void console_open(void);

void console_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows or replaces the progress line. `done` runs from 0 to 1. */
void console_progress(double done, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Erases the progress line, if there is one. */
void console_end_progress(void);

#endif

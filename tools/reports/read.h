/* Reads a report file, as CHOIR_REPORT writes it, and checks all of its values. */
#ifndef CHOIR_REPORTS_READ_H
#define CHOIR_REPORTS_READ_H

#include "files/report_file.h"

/* Reads the file at `path`. On failure, sets `error`, zeroes the report and returns false. The
 * caller frees report->rows, whose allocation also holds the races.
 *
 * Rows need only "collective", "algorithm", "count" and "seconds". A row without "mean_bytes" gets
 * the least size of its range. Texts are made printable. */
bool report_read(const char *path, struct report *report, struct error_message *error);

#endif

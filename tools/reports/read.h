/* Reads report files. */
#ifndef CHOIR_REPORTS_READ_H
#define CHOIR_REPORTS_READ_H

#include "files/report_file.h"

/* Rows need only "collective", "algorithm", "count" and "seconds". Without "mean_bytes", a row has
 * the least size of its range. Texts come back printable. The caller frees report->rows, which also
 * holds the races, and is NULL after a failure. */
bool report_read(const char *path, struct report *report, struct error_message *error);

#endif

/* Report files. */
#ifndef CHOIR_FILES_REPORT_FILE_H
#define CHOIR_FILES_REPORT_FILE_H

#include "base/arithmetic.h"
#include "base/complaint.h"
#include "report/report.h"

#define REPORT_FILE_LIMIT (64 * MIB)

/* For the start of a job: where report_write() is to put the report that `path` names, whatever
 * directory the program moves to. The caller frees it. NULL if it could not be written now. */
char *report_destination(const char *path, struct complaint *complaint);

/* Whole or not at all; "-" prints tables on standard error. */
bool report_write(const char *path, const struct report *report, struct complaint *complaint);

/* Rows need only "collective", "algorithm", "count" and "seconds". Without "mean_bytes", a row has
 * the least size of its range. Texts come back printable. The caller frees report->rows, which is
 * NULL after a failure. */
bool report_read(const char *path, struct report *report, struct complaint *complaint);

#endif

/* Writes report files. */
#ifndef CHOIR_FILES_REPORT_FILE_H
#define CHOIR_FILES_REPORT_FILE_H

#include "base/arithmetic.h"
#include "report/report.h"
#include "text/error.h"

#define REPORT_FILE_LIMIT (64 * MIB)

/* For the start of a job: where report_write() is to put the report that `pattern` names, whatever
 * directory the program moves to. The caller frees it. NULL if it could not be written now.
 * %j is the scheduler's job id or else the process id, %s the job step or else the time, %e the
 * program's name, %u `user` and %% a percent sign. Any other % stands for itself. */
char *report_destination(const char *pattern, const char *user, struct error_message *error);

/* Whole or not at all; "-" prints tables on standard error. */
bool report_write(const char *path, const struct report *report, struct error_message *error);

#endif

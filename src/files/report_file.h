/* Works out where a job's report goes, and writes it there. tools/reports/read.h reads such
 * files. */
#ifndef CHOIR_FILES_REPORT_FILE_H
#define CHOIR_FILES_REPORT_FILE_H

#include "base/arithmetic.h"
#include "report/report.h"
#include "text/error.h"

#define REPORT_FILE_LIMIT (64 * MIB)

/* Expands `pattern`, the value of CHOIR_REPORT, into the path to give report_write(). It is called
 * at the start of a job, and the path is absolute because the program may change its directory; "-"
 * stays as it is. The caller frees the result. Returns NULL, with `error` set, if the file could
 * not be written at this point.
 *
 * In the pattern, %j is the scheduler's job id or else the process id, %s the job step or else the
 * time, %e the program's name, %u `user` and %% a percent sign. Any other % stands for itself. */
char *report_destination(const char *pattern, const char *user, struct error_message *error);

/* Writes the report as JSON, whole or not at all. If `path` is "-", it prints the summary on
 * standard error instead. Returns false, with `error` set, on failure. */
bool report_write(const char *path, const struct report *report, struct error_message *error);

#endif

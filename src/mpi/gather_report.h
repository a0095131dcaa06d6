/* Makes one report of all ranks' records. No message is sent between its start and its finish. */
#ifndef CHOIR_MPI_GATHER_REPORT_H
#define CHOIR_MPI_GATHER_REPORT_H

#include "host/host.h"
#include "module/support.h"

/* Both are collective over choir's own copy of the world, on which no receive with tag 0 may be
 * pending. The first comes before any record_clock(), since it installs a simulation's clock. */
void report_start(MPI_Comm world);

/* `path`, from support->report_destination() at Init, and `support` matter on rank 0 only. If the
 * file cannot be written, a notice says why and the table goes to standard error. */
void report_finish(MPI_Comm world, const char *path, const struct support *support);

#endif

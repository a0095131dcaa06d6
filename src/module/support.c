#include "module/support.h"

#include "files/file.h"
#include "files/report_file.h"
#include "files/topology.h"
#include "files/tuning_update.h"
#include "machine/machine.h"

#include <locale.h>

/* A thread's tables of characters are set up by the C library that started it, which is not the
 * one in this module's namespace. */
static bool write_from_any_thread(const char *path, const struct report *report,
                                  struct complaint *complaint)
{
    uselocale(uselocale(NULL));
    return report_write(path, report, complaint);
}

const struct support choir_support = {
    .read_tuning = tuning_read,
    .read_saved_tuning = tuning_read_old,
    .is_same_path = file_is_same_path,
    .tuning_destination = tuning_destination,
    .update_tuning = tuning_update,
    .read_network = topology_read,
    .report_destination = report_destination,
    .write_report = write_from_any_thread,
    .locate_ranks = machine_locate,
};

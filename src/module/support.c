#include "module/support.h"

#include "files/report_file.h"
#include "files/topology.h"
#include "files/tuning_update.h"
#include "machine/machine.h"

const struct support choir_support = {
    .read_tuning = tuning_read,
    .tuning_destination = tuning_destination,
    .update_tuning = tuning_update,
    .read_network = topology_read,
    .report_destination = report_destination,
    .write_report = report_write,
    .survey_machine = machine_survey,
};

/* The support module's table of functions, and the naming of a report's call sites. */
#include "support/support.h"

#include "files/file.h"
#include "files/report_file.h"
#include "files/topology.h"
#include "files/tuning.h"
#include "support/locality.h"
#include "support/symbols.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Replaces each site's name, which is "path+address", by its place in the source. Sites that get
 * the same name are merged. */
static void name_sites(struct sites *sites, struct symbols **symbols, bool reads_files)
{
    struct sites named = {0};
    for (struct site *site = sites->of; site < sites->of + sites->count; site++) {
        char *plus = strrchr(site->name, '+');
        uint64_t address = strtoull(plus, NULL, 16);
        *plus = '\0';
        struct code_place place =
            symbols_describe(symbols, reads_files ? site->name : basename(site->name), address);
        memcpy(site->name, place.text, sizeof site->name);
        sites_add(&named, site);
    }
    *sites = named;
}

static bool write_report(const char *path, struct report *report, bool reads_files,
                         struct error_message *error)
{
    /* Sets up this thread's character tables (ctype.h) in the C library of this module's namespace.
     * Only the C library that started the thread has done so, and that is another copy. */
    uselocale(uselocale(NULL));
    struct symbols *symbols = NULL;
    for (size_t i = 0; i < report->count; i++)
        name_sites(&report->rows[i].sites, &symbols, reads_files);
    symbols_free(symbols);
    return report_write(path, report, error);
}

const struct support choir_support = {
    .read_tuning = tuning_read,
    .read_saved_tuning = tuning_read_if_present,
    .is_same_path = file_is_same_path,
    .tuning_destination = tuning_destination,
    .update_tuning = tuning_update,
    .read_network = topology_read,
    .report_destination = report_destination,
    .write_report = write_report,
    .locate_ranks = machine_locate,
};

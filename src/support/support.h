/* All of choir that needs jansson, hwloc or elfutils. A preloaded library's dependencies would
 * enter the program's global scope, so this is a module that the library opens in a namespace of
 * its own, after the host's Init. It has its own heap there, so the library never frees what it
 * returns. Programs link it directly. */
#ifndef CHOIR_SUPPORT_SUPPORT_H
#define CHOIR_SUPPORT_SUPPORT_H

#include "select/select.h"
#include "topology/network.h"

#include <sched.h>

struct locality;
struct report;

struct support {
    /* Reads a tuning file into a new array. */
    bool (*read_tuning)(const char *path, struct rule **rules, size_t *count,
                        struct error_message *error);

    /* The same for a file that jobs add to, which may be missing or empty. */
    bool (*read_saved_tuning)(const char *path, struct rule **rules, size_t *count,
                              struct error_message *error);

    /* Whether two paths lead to one file, which need not exist. */
    bool (*is_same_path)(const char *path, const char *other);

    /* For the start of a job: the absolute form of CHOIR_SAVE_TUNING's value, or NULL if rules
     * could not be added there. */
    char *(*tuning_destination)(const char *path, struct error_message *error);

    /* Adds rules to a tuning file, which need not exist. */
    bool (*update_tuning)(const char *path, const struct rule *rules, size_t count, size_t *kept,
                          struct error_message *error);

    /* Reads CHOIR_TOPOLOGY's value, or the file that it names, for a job with these nodes.
     * `host_names` is NULL where there is no job. */
    bool (*read_network)(const char *text, int nodes, const char *const *host_names,
                         struct network *network, struct error_message *error);

    /* For the start of a job: the absolute form of CHOIR_REPORT's value, or NULL
     * if no file can be written there. */
    char *(*report_destination)(const char *pattern, const char *user, struct error_message *error);

    /* Names the report's call sites, and writes its file whole or not at all; "-" prints tables on
     * standard error. If it `reads_files` for the names, that may take seconds. */
    bool (*write_report)(const char *path, struct report *report, bool reads_files,
                         struct error_message *error);

    /* Finds where a node's ranks run, by hwloc. */
    bool (*locate_ranks)(const cpu_set_t *cores, int count, struct locality *localities,
                         struct error_message *error);
};

extern const struct support choir_support __attribute__((visibility("default")));

#endif

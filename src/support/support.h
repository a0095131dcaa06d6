/* The support module holds all of choir that needs jansson, hwloc or elfutils, behind one table of
 * functions.
 *
 * The dependencies of a preloaded library would enter the program's global scope. So the library
 * opens this module in a link namespace of its own, after the host's MPI_Init. The module has its
 * own heap there, so the library must never free what it returns. choir's own executables link it
 * directly.
 *
 * A function that takes `error` returns false or NULL when it fails, and then sets the message. */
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

    /* Reads a tuning file that jobs add their rules to. Unlike read_tuning(), it accepts a file
     * that is missing or empty. */
    bool (*read_saved_tuning)(const char *path, struct rule **rules, size_t *count,
                              struct error_message *error);

    /* Returns whether two paths lead to the same file, which need not exist. */
    bool (*is_same_path)(const char *path, const char *other);

    /* Returns the absolute form of CHOIR_SAVE_TUNING's value, or NULL if rules could not be added
     * there. A job calls this at its start. */
    char *(*tuning_destination)(const char *path, struct error_message *error);

    /* Adds rules to a tuning file, which need not exist, and sets `kept` to the number of old rules
     * that stay. */
    bool (*update_tuning)(const char *path, const struct rule *rules, size_t count, size_t *kept,
                          struct error_message *error);

    /* Reads CHOIR_TOPOLOGY's value, or the file that it names, for a job with these nodes.
     * `host_names` is NULL where there is no job. */
    bool (*read_network)(const char *text, int nodes, const char *const *host_names,
                         struct network *network, struct error_message *error);

    /* Returns the absolute form of CHOIR_REPORT's value, or NULL if no file can be written there.
     * `user` replaces "%u". A job calls this at its start. */
    char *(*report_destination)(const char *pattern, const char *user, struct error_message *error);

    /* Names the report's call sites, and writes its file whole or not at all. The path "-" prints
     * tables on standard error instead. With `reads_files` the names come from the symbols and
     * debug information of the program's files, which may take seconds. Without it a site is named
     * by its file and address. */
    bool (*write_report)(const char *path, struct report *report, bool reads_files,
                         struct error_message *error);

    /* Finds where a node's ranks run, by hwloc. */
    bool (*locate_ranks)(const cpu_set_t *cores, int count, struct locality *localities,
                         struct error_message *error);
};

extern const struct support choir_support __attribute__((visibility("default")));

#endif

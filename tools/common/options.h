/* Helpers for parsing the command lines of choir's commands. Under a launcher every rank parses the
 * same command line, so help and usage errors are printed by rank 0 only. */
#ifndef CHOIR_TOOLS_OPTIONS_H
#define CHOIR_TOOLS_OPTIONS_H

#include "text/error.h"

#include <getopt.h>
#include <stddef.h>

enum {
    EXIT_USAGE = 2,
    MOST_SIZES = 256
};

struct sizes {
    size_t count;
    size_t bytes[MOST_SIZES]; /* ascending, each once */
};

/* The options that `choir bench` and `choir tune` have in common. */
struct measure_options {
    bool help;
    const char *mpi;     /* as typed, or NULL */
    const char *library; /* the host's shared library, or NULL */
};

#define MEASURE_HELP                                                                   \
    "  --mpi NAME         the host: openmpi, mpich or abi (default: the launcher's)\n" \
    "  --mpi-library FILE the host's shared library (default: the one beside the launcher)\n"

// clang-format off
#define MEASURE_OPTIONS \
    {"mpi", required_argument, NULL, 'm'}, {"mpi-library", required_argument, NULL, 'L'}, \
    {"help", no_argument, NULL, 'h'}
// clang-format on

/* Stores the option that options_next() returned as `key`. Returns false if it is not one of
 * MEASURE_OPTIONS. */
bool options_take_measure(int key, struct measure_options *options);

/* Resets getopt and silences its own messages. Call it before the first options_next(). */
void options_begin(void);

/* Calls getopt_long() and returns its result. If that is '?' or ':', it also sets `error`.
 * `letters` must begin with ':', after any '+' or '-'. */
int options_next(int argc, char **argv, const char *letters, const struct option *options,
                 struct error_message *error);

/* These print the help text or a usage error, on rank 0 only, and return the exit status. The other
 * ranks always get 0, because a launcher that saw one of them fail first would kill rank 0 before
 * it had printed the error. */
int options_help(const char *text);
int options_usage_error(const char *command, const struct error_message *error);

/* Parses sizes and doubling ranges, separated by commas: "8:16M" or "8,1000,4K:64K". Returns false
 * and sets `error` if the text is invalid. */
bool options_sizes(const char *text, struct sizes *sizes, struct error_message *error);

/* One item of a comma-separated list, or another short text that is passed by value. */
struct item {
    char text[128];
};

/* Copies the next item of a comma-separated list, without the spaces around it, and advances
 * `*list`, which becomes NULL after the last item. An item that is too long is cut and ends in
 * "...". Returns false if no item is left. */
bool options_item(const char **list, struct item *item);

#endif

/* Command lines that every rank of a job reads, and that one rank answers. */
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

/* The options of every command that measures. */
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

/* False if the key is none of MEASURE_OPTIONS. */
bool options_take_measure(int key, struct measure_options *options);

void options_begin(void);

/* getopt_long, with a complaint in place of its message where it returns '?' or ':'. */
int options_next(int argc, char **argv, const char *letters, const struct option *options,
                 struct error_message *error);

/* These print on rank 0 only, and return the exit status. The other ranks get 0, since a launcher
 * that saw one of them fail first would end rank 0 before it had spoken. */
int options_help(const char *text);
int options_refuse(const char *command, const struct error_message *error);

/* Reads sizes and doubling ranges, separated by commas: "8:16M" or "8,1000,4K:64K". */
bool options_sizes(const char *text, struct sizes *sizes, struct error_message *error);

/* Copies the next item of a list with commas, without the spaces around it, and moves `list` on,
 * to NULL after the last. False at the end. An item that is too long ends in "...". */
struct item {
    char text[128];
};
bool options_item(const char **list, struct item *item);

#endif

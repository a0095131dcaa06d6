/* Parses the command line of `choir bench`, and rejects options that cannot be combined. bin/choir
 * parses it to report mistakes early, and the measuring program (tools/measure) parses it again and
 * carries it out. docs/commands.md describes the options. */
#ifndef CHOIR_TOOLS_BENCH_OPTIONS_H
#define CHOIR_TOOLS_BENCH_OPTIONS_H

#include "collective/collective.h"
#include "collective/data_kind.h"
#include "common/arrival.h"
#include "common/options.h"

/* The type of the elements in a measured call. */
enum value_type {
    TYPE_DOUBLE,
    TYPE_FLOAT,
    TYPE_INT,
    TYPE_FLOAT16,
    TYPE_BFLOAT16,
    TYPE_BYTE /* for the calls that only move data */
};

/* The measurements that are not simply one collective call (see measure/extras.h). */
enum extra {
    EXTRA_SUM_EXACT,
    EXTRA_PINGPONG,
    EXTRA_HANDOVER,
    EXTRA_DUP,
    EXTRAS
};

/* The graph on which neighbourhood collectives run: a ring, or a periodic grid of three dimensions
 * with 6 (faces) or 26 (cube) neighbours. */
enum graph_kind {
    GRAPH_RING,
    GRAPH_FACES,
    GRAPH_CUBE
};

struct named_call {
    enum collective collective;
    enum form form;
};

struct bench_options {
    struct measure_options measure;
    size_t call_count;
    struct named_call calls[COLLECTIVES * FORMS];
    bool extras[EXTRAS], habits, waits;
    struct data_kind kind; /* --layout and --operation */
    bool has_offset;       /* each buffer starts `offset` bytes into a page */
    size_t offset;
    bool huge_pages;
    bool reads; /* the time includes reading each result */
    enum graph_kind graph;
    size_t peers; /* how many ranks an alltoallv or alltoallw sends to; 0 for all */
    struct sizes sizes;
    bool total;             /* sizes count all ranks' blocks */
    const char *algorithms; /* a list of "auto", "all" and "NAME[:PARAMETER=VALUE]..." */
    enum value_type type;
    bool exact, overlap;
    bool skip_choir, skip_host;
    struct arrival arrival;
    const char *arrival_name; /* as typed, or NULL */
    double delay;             /* in seconds, or as a multiple of the call's own time */
    bool delay_is_multiple;
    size_t after, first; /* the numbers of calls for --after and --first; 0 if not given */
    double row_seconds;  /* --time */
    const char *json, *html;
};

extern const char bench_help[];

/* `argv[0]` is the name of the command. Returns false and sets `error` on a usage error. */
bool bench_options_parse(int argc, char **argv, struct bench_options *options,
                         struct error_message *error);

const char *type_name(enum value_type type);
const char *extra_name(enum extra extra);

/* Returns whether an item of --algorithm names an algorithm of this collective. The item's
 * parameters are ignored. */
bool bench_names_algorithm(const char *item, enum collective collective);

#endif

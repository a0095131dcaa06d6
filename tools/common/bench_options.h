/* The command line of `choir bench`. bin/choir checks it, and the measuring program obeys it. */
#ifndef CHOIR_TOOLS_BENCH_OPTIONS_H
#define CHOIR_TOOLS_BENCH_OPTIONS_H

#include "collective/collective.h"
#include "collective/data_kind.h"
#include "common/arrival.h"
#include "common/options.h"

enum value_type {
    TYPE_DOUBLE,
    TYPE_FLOAT,
    TYPE_INT,
    TYPE_FLOAT16,
    TYPE_BFLOAT16,
    TYPE_BYTE /* of the calls that only move data */
};

/* The measurements that are no single collective. */
enum extra {
    EXTRA_SUM_EXACT,
    EXTRA_PINGPONG,
    EXTRA_HANDOVER,
    EXTRA_DUP,
    EXTRAS
};

/* The edges of the neighbourhood collectives. */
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
    struct data_kind kind;
    bool has_offset; /* buffers start so far into a page: */
    size_t offset;
    bool huge_pages;
    bool reads; /* each result, within the time */
    enum graph_kind graph;
    size_t peers; /* of an alltoallv or alltoallw; 0 for all */
    struct sizes sizes;
    bool total;             /* sizes count all ranks' blocks */
    const char *algorithms; /* a list of "auto", "all" and "NAME[:PARAMETER=VALUE]..." */
    enum value_type type;
    bool exact, overlap;
    bool skip_choir, skip_host;
    struct arrival arrival;
    const char *arrival_name;
    double delay; /* in seconds, or as a multiple of the call's own time */
    bool delay_is_multiple;
    size_t after, first; /* calls; 0 where not given */
    double row_seconds;
    const char *json, *html;
};

extern const char bench_help[];

bool bench_options_parse(int argc, char **argv, struct bench_options *options,
                         struct error_message *error);

const char *type_name(enum value_type type);
const char *extra_name(enum extra extra);

/* Whether an item of --algorithm, without its parameters, is one of this collective's. */
bool bench_names_algorithm(const char *item, enum collective collective);

#endif

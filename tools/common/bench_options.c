/* The help text and the option parser of `choir bench`. */
#include "common/bench_options.h"

#include "base/arithmetic.h"
#include "select/select.h"
#include "text/quantity.h"
#include "text/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char bench_help[] =
    "Usage: mpirun -n RANKS choir bench [CALL...] [OPTION...]\n\n"
    "Times choir and the host MPI turn about, and checks every result.\n\n"
    "A CALL is a collective in any form (allreduce, iallreduce, allreduce_init), a group (all for\n"
    "the 22 blocking calls, nonblocking, persistent), or one of\n"
    "  sum_exact  choir_sum_exact against a plain loop over 10^7 doubles\n"
    "  pingpong   Isend, Irecv and Wait with choir loaded, against the host's own\n"
    "  handover   what choir adds to a call that it hands to the host\n"
    "  dup        duplicate a communicator, allreduce on it, free it\n"
    "  habits     what real programs do: datatypes, own operations, many requests, and more\n"
    "  waits      overlap with a busy rank, and what a long wait costs\n"
    "Default: bcast allgather allreduce barrier.\n\n"
    "  --sizes LIST       bytes of one rank's contribution: 8,4K,1M or a range (default 8:16M)\n"
    "  --total            sizes of gathers, scatters and alltoalls count all blocks together\n"
    "  --algorithm LIST   force each in turn: binomial,chain:segment=64K; all; auto (default);\n"
    "                     host races the host against itself, which shows the noise\n"
    "  --type TYPE        of reductions: double (default), float, int, float16, bfloat16\n"
    "  --offset BYTES     where in a page buffers start (default: where malloc puts them)\n"
    "  --pages PAGES      malloc (default): whatever that gives; huge: transparent huge pages\n"
    "  --read             the time includes reading each result, as a program would\n"
    "  --layout LAYOUT    dense (default), strided, rows, subarray, indexed, struct\n"
    "  --graph GRAPH      of neighbourhood calls: ring (default), or a periodic grid of three\n"
    "                     dimensions with 6 (faces) or 26 (cube) neighbours\n"
    "  --peers N          in alltoallv and alltoallw, send only to the next N ranks\n"
    "  --operation KIND   of reductions: predefined (default), user, noncommutative\n"
    "  --exact            exact sums, beside the host's and choir's inexact ones\n"
    "  --arrival PATTERN  none, first_late, last_late, half_late, some_late, ascending,\n"
    "                     descending, random, or the late ranks: 3,5\n"
    "  --overlap          the share of a nonblocking call that is hidden while ranks sleep\n"
    "  --delay TIME       of late ranks (default 10x) or of that sleep (default 1x): 720us,\n"
    "                     100ms, or a multiple of the call's own time\n"
    "  --after CALLS      make so many calls of each kind first, so that races are over\n"
    "  --first CALLS      time the first calls on a new communicator, races and all\n"
    "  --only choir|host  time one side alone\n"
    "  --time TIME        to spend on each row (default 0.1s)\n"
    "  --json FILE        write the results as JSON; - prints that in place of the table\n"
    "  --html FILE        write a page with plots\n" MEASURE_HELP;

static const char *const type_names[] = {"double", "float", "int", "float16", "bfloat16", "byte"};
static const char *const extra_names[] = {"sum_exact", "pingpong", "handover", "dup"};
static const char *const group_names[] = {"all", "nonblocking", "persistent"};

const char *type_name(enum value_type type)
{
    return type_names[type];
}

const char *extra_name(enum extra extra)
{
    return extra_names[extra];
}

bool bench_names_algorithm(const char *item, enum collective collective)
{
    struct item name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(item, ":"), item);
    return algorithm_find(collective, name.text) != NULL;
}

static bool is_keyword(const char *item)
{
    return strcasecmp(item, "auto") == 0 || strcasecmp(item, "all") == 0;
}

static bool read_delay(const char *text, struct bench_options *options, struct error_message *error)
{
    char *end = NULL;
    options->delay = strtod(text, &end);
    options->delay_is_multiple = strcasecmp(end, "x") == 0;
    if (options->delay_is_multiple && options->delay > 0 && options->delay <= 1e9)
        return true;
    /* A number without a unit is refused, since it could mean seconds or a multiple. */
    if (*end && duration_parse("--delay", text, &options->delay, error))
        return true;
    return error_set(error, "--delay: '%s' is neither a time (720us, 100ms) nor a multiple (10x)",
                     text);
}

static bool read_option(int key, struct bench_options *options, struct error_message *error)
{
    switch (key) {
    case 's':
        return options_sizes(optarg, &options->sizes, error);
    case 'T':
        options->total = true;
        return true;
    case 'a':
        options->algorithms = optarg;
        return true;
    case 't': {
        int type = word_find(word_of(optarg), type_names, TYPE_BYTE);
        options->type = (enum value_type)type;
        return type >= 0 ||
               error_set(
                   error,
                   "--type: unknown type '%s'; choose double, float, int, float16 or bfloat16",
                   optarg);
    }
    case 'p':
        options->has_offset = true;
        return (word_parse_size(word_of(optarg), &options->offset) && options->offset < 4 * KIB) ||
               error_set(error, "--offset: '%s' is not a number of bytes from 0 to 4095", optarg);
    case 'G':
        options->huge_pages = word_is(word_of(optarg), "huge");
        return options->huge_pages || word_is(word_of(optarg), "malloc") ||
               error_set(error, "--pages: '%s' is neither malloc nor huge", optarg);
    case 'R':
        options->reads = true;
        return true;
    case 'l': {
        int spacing = word_find(word_of(optarg), spacing_names, SPACINGS);
        options->kind.spacing = (enum spacing)spacing;
        return spacing >= 0 || error_set(error,
                                         "--layout: unknown layout '%s'; choose dense, strided, "
                                         "rows, subarray, indexed or struct",
                                         optarg);
    }
    case 'u': {
        int kind = word_find(word_of(optarg), operation_kind_names, OPERATION_KINDS);
        options->kind.operation = (enum operation_kind)kind;
        return kind >= 0 ||
               error_set(
                   error,
                   "--operation: unknown kind '%s'; choose predefined, user or noncommutative",
                   optarg);
    }
    case 'e':
        options->exact = true;
        return true;
    case 'A':
        options->arrival_name = optarg;
        return arrival_parse(optarg, &options->arrival, error);
    case 'O':
        options->overlap = true;
        return true;
    case 'd':
        return read_delay(optarg, options, error);
    case 'o':
        options->skip_host = strcasecmp(optarg, "choir") == 0;
        options->skip_choir = strcasecmp(optarg, "host") == 0;
        return options->skip_host || options->skip_choir ||
               error_set(error, "--only: '%s' is neither choir nor host", optarg);
    case 'r':
        return duration_parse("--time", optarg, &options->row_seconds, error);
    case 'g': {
        static const char *const names[] = {"ring", "faces", "cube"};
        int graph = word_find(word_of(optarg), names, LENGTH(names));
        options->graph = (enum graph_kind)graph;
        return graph >= 0 ||
               error_set(error, "--graph: unknown graph '%s'; choose ring, faces or cube", optarg);
    }
    case 'P':
        return (word_parse_count(word_of(optarg), INT32_MAX, &options->peers) && options->peers) ||
               error_set(error, "--peers: '%s' is no number of ranks from 1", optarg);
    case 'w':
    case 'f': {
        size_t *calls = key == 'w' ? &options->after : &options->first;
        return (word_parse_count(word_of(optarg), 1000000, calls) && *calls) ||
               error_set(error, "--%s: '%s' is no number of calls from 1 to 1000000",
                         key == 'w' ? "after" : "first", optarg);
    }
    case 'j':
        options->json = optarg;
        return true;
    case 'H':
        options->html = optarg;
        return true;
    default:
        return options_take_measure(key, &options->measure);
    }
}

/* Returns whether the options make sense for this call. If not, `error` says why. */
static bool options_suit_call(const struct bench_options *options, struct named_call call,
                              struct error_message *error)
{
    const char *name = call_name(call.collective, call.form);
    if (options->overlap && call.form == BLOCKING)
        return error_set(error, "--overlap needs a nonblocking call: %s, not %s",
                         call_name(call.collective, NONBLOCKING), name);
    if (options->graph && !collective_follows_edges(call.collective))
        return error_set(error, "--graph is for the neighbourhood collectives, not %s", name);
    if (options->peers && call.collective != ALLTOALLV && call.collective != ALLTOALLW)
        return error_set(error, "--peers is for alltoallv and alltoallw, not %s", name);
    if (options->first && call.form == PERSISTENT)
        return error_set(error, "--first is not for persistent calls such as %s", name);
    if (options->exact && !collective_can_round_once(call.collective))
        return error_set(error, "--exact is for allreduce, reduce and the reduce-scatters, not %s",
                         name);
    if (options->type != TYPE_DOUBLE && !collective_reduces(call.collective))
        return error_set(error, "--type is for reductions; %s moves bytes", name);
    if (options->kind.operation && !collective_reduces(call.collective))
        return error_set(error, "--operation is for reductions; %s moves bytes", name);
    if (options->kind.spacing && call.collective == BARRIER)
        return error_set(error, "--layout is for calls with data; %s has none", name);
    const char *list = options->algorithms;
    for (struct item item; options_item(&list, &item);)
        if (is_keyword(item.text) || bench_names_algorithm(item.text, call.collective))
            return true;
    return error_set(error, "%s has no algorithm '%s'; `choir algorithms` lists them", name,
                     options->algorithms);
}

static bool add_call(struct bench_options *options, struct named_call call,
                     struct error_message *error)
{
    if (!options_suit_call(options, call, error))
        return false;
    for (size_t i = 0; i < options->call_count; i++)
        if (options->calls[i].collective == call.collective && options->calls[i].form == call.form)
            return true;
    options->calls[options->call_count++] = call;
    return true;
}

/* Adds those collectives in this call form that suit the options. Returns false if none does. */
static bool add_group(struct bench_options *options, enum form form, struct error_message *error)
{
    bool any = false;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        any |= add_call(options, (struct named_call){collective, form}, error);
    return any;
}

/* Chooses the calls when the user has named none: those of the four default collectives that suit
 * the options or, if none does, all collectives that do. */
static bool add_defaults(struct bench_options *options, struct error_message *error)
{
    static const enum collective defaults[] = {BCAST, ALLGATHER, ALLREDUCE, BARRIER};
    enum form form = options->overlap ? NONBLOCKING : BLOCKING;
    for (size_t i = 0; i < LENGTH(defaults); i++)
        add_call(options, (struct named_call){defaults[i], form}, error);
    return options->call_count || add_group(options, form, error) ||
           error_set(error, "no collective has an algorithm '%s'; `choir algorithms` lists them",
                     options->algorithms);
}

static bool read_call(const char *text, struct bench_options *options, struct error_message *error)
{
    struct named_call call;
    int group = word_find(word_of(text), group_names, FORMS);
    int extra = word_find(word_of(text), extra_names, EXTRAS);
    if (group >= 0)
        return add_group(options, (enum form)group, error);
    if (strcasecmp(text, "habits") == 0) {
        options->habits = true;
        return true;
    }
    if (strcasecmp(text, "waits") == 0) {
        options->waits = true;
        return true;
    }
    if (extra >= 0) {
        options->extras[extra] = true;
        return true;
    }
    if (!call_parse(text, &call.collective, &call.form))
        return error_set(error, "unknown call '%s'", text);
    return add_call(options, call, error);
}

/* Checks one item of --algorithm. At least one of the chosen calls must have that algorithm, and
 * the algorithm must accept the item's parameters. */
static bool check_algorithm(const struct bench_options *options, const char *item,
                            struct error_message *error)
{
    bool used = false;
    for (size_t i = 0; i < options->call_count; i++) {
        enum collective collective = options->calls[i].collective;
        if (!bench_names_algorithm(item, collective))
            continue;
        used = true;
        char text[2 * sizeof(struct item)];
        snprintf(text, sizeof text, "%s=%s", collective_name(collective), item);
        if (!forcing_parse(text, &(struct forcing){0}, error))
            return false;
    }
    return used || error_set(error, "--algorithm: none of these calls has '%s'", item);
}

/* Rejects options that cannot be combined, and sets the default of --delay. */
static bool check_options(struct bench_options *options, struct error_message *error)
{
    bool late = options->arrival.kind != ARRIVAL_NONE;
    if (options->exact && options->type != TYPE_DOUBLE && options->type != TYPE_FLOAT)
        return error_set(error, "--exact is for double and float");
    bool own_operation = options->kind.spacing || options->kind.operation;
    if (own_operation && (options->exact || options->type != TYPE_DOUBLE))
        return error_set(error, "with --layout or --operation, reductions add ints by a "
                                "function of their own; --exact and --type do not apply");
    if (options->has_offset &&
        options->offset %
            (own_operation || options->type == TYPE_DOUBLE ? sizeof(double) : sizeof(float)))
        return error_set(error, "--offset: %zu bytes would misalign the elements", options->offset);
    if (options->first && (options->after || late || options->overlap || options->exact ||
                           strcasecmp(options->algorithms, "auto") != 0))
        return error_set(error, "--first cannot be combined with --after, --algorithm, "
                                "--arrival, --exact or --overlap");
    if (options->reads && options->overlap)
        return error_set(error, "--overlap and --read cannot be combined");
    if (options->overlap && late)
        return error_set(error, "--overlap and --arrival cannot be combined");
    if (options->delay > 0 && !options->overlap && !options->arrival_name)
        return error_set(error, "--delay needs --arrival or --overlap");
    if (options->delay == 0) {
        options->delay = late ? 10 : 1;
        options->delay_is_multiple = true;
    }
    return true;
}

static bool read_calls(int count, char **names, struct bench_options *options,
                       struct error_message *error)
{
    struct item item;
    if (count == 0 && !add_defaults(options, error))
        return false;
    for (int i = 0; i < count; i++)
        for (const char *list = names[i]; options_item(&list, &item);)
            if (!read_call(item.text, options, error))
                return false;
    for (const char *list = options->algorithms; options_item(&list, &item);)
        if (!is_keyword(item.text) && !check_algorithm(options, item.text, error))
            return false;
    return true;
}

/* Habits and waits ignore the options for buffers, layouts, operations and timing. Giving one is an
 * error unless a collective is measured too. */
static bool options_suit_habits(const struct bench_options *options, struct error_message *error)
{
    bool changed = options->kind.spacing || options->kind.operation || options->has_offset ||
                   options->huge_pages || options->reads || options->overlap ||
                   options->arrival.kind != ARRIVAL_NONE;
    return !(options->habits || options->waits) || options->call_count || !changed ||
           error_set(error,
                     "habits and waits bring their own buffers, layouts, operations and timing");
}

bool bench_options_parse(int argc, char **argv, struct bench_options *options,
                         struct error_message *error)
{
    static const struct option known[] = {{"sizes", required_argument, NULL, 's'},
                                          {"total", no_argument, NULL, 'T'},
                                          {"algorithm", required_argument, NULL, 'a'},
                                          {"type", required_argument, NULL, 't'},
                                          {"offset", required_argument, NULL, 'p'},
                                          {"pages", required_argument, NULL, 'G'},
                                          {"read", no_argument, NULL, 'R'},
                                          {"layout", required_argument, NULL, 'l'},
                                          {"operation", required_argument, NULL, 'u'},
                                          {"exact", no_argument, NULL, 'e'},
                                          {"arrival", required_argument, NULL, 'A'},
                                          {"overlap", no_argument, NULL, 'O'},
                                          {"delay", required_argument, NULL, 'd'},
                                          {"only", required_argument, NULL, 'o'},
                                          {"time", required_argument, NULL, 'r'},
                                          {"graph", required_argument, NULL, 'g'},
                                          {"peers", required_argument, NULL, 'P'},
                                          {"after", required_argument, NULL, 'w'},
                                          {"first", required_argument, NULL, 'f'},
                                          {"json", required_argument, NULL, 'j'},
                                          {"html", required_argument, NULL, 'H'},
                                          MEASURE_OPTIONS,
                                          {0}};
    *options = (struct bench_options){.algorithms = "auto", .row_seconds = 0.1};
    options_sizes("8:16M", &options->sizes, error);
    options_begin();
    for (int key; (key = options_next(argc, argv, ":h", known, error)) != -1;)
        if (!read_option(key, options, error))
            return false;
    return options->measure.help || (check_options(options, error) &&
                                     read_calls(argc - optind, argv + optind, options, error) &&
                                     options_suit_habits(options, error));
}

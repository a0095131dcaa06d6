/* choir explain: says which algorithm a call would get, and why. The job is described by options
 * and does not run, but the choice is made by the library's own selection code. */
#include "choir/commands.h"
#include "choir/forecast.h"
#include "common/options.h"
#include "files/file.h"
#include "files/topology.h"
#include "files/tuning.h"
#include "kernels/partial_sums.h"
#include "report/table.h"
#include "select/names.h"
#include "settings/settings.h"
#include "text/quantity.h"
#include "topology/layout.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_RANKS = 1 << 22,
    USUAL_ELEMENT = 8 /* the bytes assumed for an element of a reduction */
};

static const size_t most_bytes = MIB * MIB;

static const char usage[] =
    "Usage: choir explain COLLECTIVE [SIZE] [OPTION...]\n\n"
    "Says which algorithm a call would get and by what rule, predicts each candidate's time,\n"
    "and says why the others do not apply. It needs no job, and follows the CHOIR_* variables.\n"
    "SIZE is one rank's contribution (for alltoall and scatter, one block), such as 64K.\n\n"
    "  --nodes N           (default 1)\n"
    "  --ranks-per-node N  (default 1; 2 on one node)\n"
    "  --ranks N           in all, spread as evenly as they go\n"
    "  --placement HOW     block (default) or round-robin\n"
    "  --topology TEXT     tree:8x8, torus:4x4x4, mesh:8x2, switched or a file\n"
    "                      (default: CHOIR_TOPOLOGY)\n"
    "  --tuning FILE       (default: CHOIR_TUNING)\n"
    "  --degree N          the edges of a rank in a neighbourhood collective (default 6)\n"
    "  --latency TIME      of the network, such as 25us (default 2us)\n"
    "  --overhead TIME     of a rank's CPU for a message (default 200ns)\n"
    "  --bandwidth SIZE    bytes a second on a link, such as 120M (default: 100 Gb/s)\n"
    "  --operation KIND    of a reduction: rounding (default), exact or integer\n"
    "  --non-commutative   a reduction whose operation is not commutative\n"
    "  --exact             an exact or 16-bit sum (default: CHOIR_REPRODUCIBLE)\n"
    "  --no-shared-memory  one node that has none to spare\n\n"
    "Example: choir explain allreduce 1M --nodes 64 --ranks-per-node 4 --topology torus:4x4x4\n";

/* The parsed command line. */
struct request {
    enum collective collective;
    enum form form;
    size_t bytes;
    size_t degree;
    size_t nodes, per_node, ranks; /* 0 where not given */
    const char *topology, *tuning;
    struct loggp loggp;
    enum arithmetic arithmetic;
    /* `has_figures` says that an option has set one of the network's figures in `loggp`. `unshared`
     * stands for --no-shared-memory. */
    bool has_figures, round_robin, non_commutative, exact, unshared, help;
};

/* The hypothetical job for which the call is explained. */
struct job {
    struct settings settings;
    struct rule *tuning;
    size_t tuning_count;
    struct network network;
    struct layout *layout;
};

static bool read_count(const char *option, size_t *count, struct error_message *error)
{
    return (word_parse_count(word_of(optarg), MOST_RANKS, count) && *count) ||
           error_set(error, "%s takes a whole number from 1 to %d, not '%s'", option, MOST_RANKS,
                     optarg);
}

static bool read_placement(bool *round_robin, struct error_message *error)
{
    static const char *const names[] = {"block", "round-robin", "round_robin", "rr", "cyclic"};
    int index = word_find(word_of(optarg), names, LENGTH(names));
    *round_robin = index > 0;
    return index >= 0 ||
           error_set(error, "--placement takes block or round-robin, not '%s'", optarg);
}

static bool read_figure(int key, struct request *request, struct error_message *error)
{
    struct loggp *loggp = &request->loggp;
    request->has_figures = true;
    if (key == 'O')
        return duration_parse("--overhead", optarg, &loggp->overhead, error);
    if (key == 'L') {
        bool read = duration_parse("--latency", optarg, &loggp->latency, error);
        loggp->near_latency = loggp->latency;
        return read;
    }
    size_t bytes = 0;
    if (!size_parse(optarg, &bytes) || !bytes)
        return error_set(error, "--bandwidth takes bytes a second, such as 120M or 12G, not '%s'",
                         optarg);
    loggp->bandwidth = loggp->uplink = (double)bytes;
    return true;
}

static bool read_arithmetic(enum arithmetic *arithmetic, struct error_message *error)
{
    int index = word_find(word_of(optarg), arithmetic_names, ARITHMETICS);
    *arithmetic = (enum arithmetic)index;
    return index >= 0 ||
           error_set(error, "--operation takes rounding, exact or integer, not '%s'", optarg);
}

static bool read_option(int key, struct request *request, struct error_message *error)
{
    switch (key) {
    case 'N':
        return read_count("--nodes", &request->nodes, error);
    case 'k':
        return read_count("--ranks-per-node", &request->per_node, error);
    case 'n':
        return read_count("--ranks", &request->ranks, error);
    case 'p':
        return read_placement(&request->round_robin, error);
    case 'd':
        return read_count("--degree", &request->degree, error);
    case 'L':
    case 'O':
    case 'B':
        return read_figure(key, request, error);
    case 'a':
        return read_arithmetic(&request->arithmetic, error);
    case 'T':
        request->topology = optarg;
        return true;
    case 't':
        request->tuning = optarg;
        return true;
    default:
        request->non_commutative |= key == 'o';
        request->exact |= key == 'e';
        request->unshared |= key == 'u';
        request->help |= key == 'h';
        return key != '?' && key != ':';
    }
}

static bool read_call(int count, char **words, struct request *request, struct error_message *error)
{
    if (count < 1)
        return error_set(error, "name a collective and a size, as in: allreduce 1M");
    if (count > 2)
        return error_set(error, "unexpected '%s' after the collective and its size", words[2]);
    if (!parse_collective(word_of(words[0]), &request->collective, &request->form, error))
        return false;
    const char *name = collective_name(request->collective);
    if (request->exact &&
        (request->non_commutative || !collective_can_round_once(request->collective)))
        return error_set(error, "--exact is for sums in allreduce, reduce and the reduce-scatters");
    if (request->non_commutative && !collective_reduces(request->collective))
        return error_set(error, "--non-commutative is for reductions, and %s is none", name);
    if (request->arithmetic &&
        (!collective_reduces(request->collective) || request->exact || request->non_commutative))
        return error_set(error,
                         "--operation is for reductions, without --exact or --non-commutative");
    request->bytes = KIB;
    if (count == 1)
        return !collective_has_size(request->collective) ||
               error_set(error, "%s needs a size, such as 8 or 64K", name);
    return (size_parse(words[1], &request->bytes) && request->bytes <= most_bytes) ||
           error_set(error, "'%s' is no size up to %s; write one such as 8 or 64K", words[1],
                     size_format(most_bytes).text);
}

/* Fills in the numbers of nodes and ranks if they were not given, and checks that the numbers
 * agree. */
static bool count_ranks(struct request *request, struct error_message *error)
{
    if (!request->nodes)
        request->nodes =
            request->ranks && request->per_node ? divide_up(request->ranks, request->per_node) : 1;
    if (!request->ranks && request->per_node)
        request->ranks = request->nodes * request->per_node;
    if (!request->ranks)
        request->ranks = larger(request->nodes, 2);
    if (request->ranks > MOST_RANKS)
        return error_set(error, "%zu ranks are more than the limit of %d", request->ranks,
                         MOST_RANKS);
    if (request->ranks < request->nodes)
        return error_set(error, "%zu ranks cannot fill %zu nodes", request->ranks, request->nodes);
    return !request->per_node || request->per_node == divide_up(request->ranks, request->nodes) ||
           error_set(error, "%zu ranks on %zu nodes are not %zu a node", request->ranks,
                     request->nodes, request->per_node);
}

static bool read_request(int argc, char **argv, struct request *request,
                         struct error_message *error)
{
    static const struct option options[] = {{"nodes", required_argument, NULL, 'N'},
                                            {"ranks", required_argument, NULL, 'n'},
                                            {"ranks-per-node", required_argument, NULL, 'k'},
                                            {"placement", required_argument, NULL, 'p'},
                                            {"topology", required_argument, NULL, 'T'},
                                            {"tuning", required_argument, NULL, 't'},
                                            {"degree", required_argument, NULL, 'd'},
                                            {"latency", required_argument, NULL, 'L'},
                                            {"overhead", required_argument, NULL, 'O'},
                                            {"bandwidth", required_argument, NULL, 'B'},
                                            {"operation", required_argument, NULL, 'a'},
                                            {"non-commutative", no_argument, NULL, 'o'},
                                            {"exact", no_argument, NULL, 'e'},
                                            {"no-shared-memory", no_argument, NULL, 'u'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    options_begin();
    for (int key = 0; (key = options_next(argc, argv, ":h", options, error)) != -1;)
        if (!read_option(key, request, error))
            return false;
    return request->help ||
           (read_call(argc - optind, argv + optind, request, error) && count_ranks(request, error));
}

/* Makes the job's layout. `split` is the setting that splits real nodes into pretended ones, or
 * NULL. */
static bool lay_out(const struct request *request, const char *split, struct job *job,
                    struct error_message *error)
{
    int ranks = (int)request->ranks;
    int nodes = (int)request->nodes;
    struct layout *real = layout_regular(ranks, nodes, request->round_robin, NULL);
    if (!real)
        return error_set(error, "out of memory");
    bool read =
        (!split || settings_split_nodes(split, ranks, real->node_of, &nodes, error)) &&
        (!request->topology || topology_read(request->topology, nodes, NULL, &job->network, error));
    if (read)
        job->layout = layout_create(ranks, real->node_of, &job->network);
    layout_destroy(real);
    return read && (job->layout || error_set(error, "out of memory"));
}

/* Reads the settings, the tuning file and the topology, as a job does at start-up. Options take
 * precedence over the environment. */
static bool make_job(struct request *request, struct job *job, struct error_message *error)
{
    struct setting_texts texts;
    if (!settings_read(&job->settings, &texts, error))
        return false;
    request->tuning = request->tuning ? request->tuning : texts.tuning;
    request->topology = request->topology ? request->topology : texts.topology;
    request->exact |= job->settings.reproducible &&
                      collective_can_round_once(request->collective) && !request->non_commutative;
    /* The tuning file need not exist yet if it is also the one that jobs save their rules to. */
    bool may_be_missing = request->tuning && texts.save_tuning &&
                          file_is_same_path(request->tuning, texts.save_tuning);
    return (!request->tuning || (may_be_missing ? tuning_read_if_present : tuning_read)(
                                    request->tuning, &job->tuning, &job->tuning_count, error)) &&
           lay_out(request, texts.nodes, job, error);
}

static struct shape shape_of(const struct request *request, const struct layout *layout)
{
    struct shape shape = {.collective = request->collective,
                          .layout = layout,
                          .bytes = collective_has_size(request->collective) ? request->bytes : 0,
                          .element = collective_reduces(request->collective) ? USUAL_ELEMENT : 1,
                          .commutative = !request->non_commutative,
                          .partial_bytes = (unsigned short)partial_sum_bytes(ELEMENT_DOUBLE),
                          .partial_word = PARTIAL_SUM_WORD,
                          .rounds_once = request->exact,
                          .shared = layout->nodes == 1 && !request->unshared,
                          .may_offload = request->form == BLOCKING,
                          .degree = (int)request->degree,
                          .persists = request->form == PERSISTENT &&
                                      collective_follows_edges(request->collective),
                          .arithmetic = request->arithmetic,
                          .loggp = request->has_figures ? &request->loggp : NULL};
    while (shape.bytes % shape.element)
        shape.element /= 2;
    return shape;
}

static void print_network(const struct layout *layout, const struct loggp *loggp)
{
    printf("Network: %s", layout->nodes > 1 ? wiring_names[wiring_of(layout)] : "none");
    for (int d = 0; d < layout->box.dimensions; d++)
        printf("%c%d", d ? 'x' : ' ', layout->box.extent[d]);
    if (layout->switches > 1)
        printf(", under %d leaf switches", layout->switches);
    putchar('\n');
    if (layout->nodes > 1)
        printf("Figures: latency %s, overhead %s, %.3g GB/s\n", time_format(loggp->latency).text,
               time_format(loggp->overhead).text, loggp->bandwidth / 1e9);
}

static void print_call(const struct request *request, const struct layout *layout)
{
    printf("Call:    %s", call_name(request->collective, request->form));
    if (request->collective != BARRIER)
        printf(" of %s%s", size_format(request->bytes).text,
               collective_has_size(request->collective)
                   ? ""
                   : " a block (no choice rests on this size)");
    printf("%s%s\n", request->non_commutative ? ", not commutative" : "",
           request->exact ? ", exact" : "");
    printf("Job:     %d rank%s on %d node%s%s\n", layout->ranks, layout->ranks > 1 ? "s" : "",
           layout->nodes, layout->nodes > 1 ? "s" : "",
           layout->in_rank_order ? "" : ", not in rank order");
    print_network(layout, &request->loggp);
}

/* Returns the reason why the call needs no algorithm at all, or REASON_COUNT if it needs one. */
static enum reason reason_without_algorithm(const struct request *request, const struct job *job)
{
    if (job->settings.disable)
        return REASON_DISABLED;
    if (job->layout->ranks == 1)
        return REASON_ONE_RANK;
    return collective_has_size(request->collective) && !request->bytes ? REASON_NO_BYTES
                                                                       : REASON_COUNT;
}

static void explain(const struct request *request, const struct job *job)
{
    print_call(request, job->layout);
    enum reason reason = reason_without_algorithm(request, job);
    if (reason != REASON_COUNT) {
        printf("Choice:  %s\nReason:  %s\n", reason == REASON_DISABLED ? "host" : "local",
               reason_text(reason));
        return;
    }
    struct shape shape = shape_of(request, job->layout);
    struct policy policy = {job->settings.forced, job->tuning, .tuning_count = job->tuning_count};
    struct choice choice = select_algorithm(&policy, &shape);
    struct parameters_text parameters = parameters_format(choice.parameters);
    printf("Choice:  %s%s%s\n", choice.algorithm->name, *parameters.text ? ", " : "",
           parameters.text);
    printf("Reason:  %s\n", reason_text(choice.reason));
    const struct forced *forced = &policy.forced.of[shape.collective];
    if (forced->set)
        printf("Forced:  %s, by CHOIR_ALGORITHM\n", algorithms[forced->algorithm].name);
    if (choice.rule)
        printf("Rule:    number %td of %s\n         %s\n", choice.rule - job->tuning + 1,
               request->tuning, rule_format(choice.rule).text);
    else if (choice.reason == REASON_BUILT_IN)
        puts("Rule:    the least predicted time; in a job, a race may then find better");
    forecast_print(&shape, request->bytes, &choice);
}

int command_explain(int argc, char **argv)
{
    struct request request = {.loggp = reference_loggp, .degree = 6};
    struct job job = {0};
    struct error_message error;
    if (!read_request(argc, argv, &request, &error))
        return options_usage_error("explain", &error);
    if (request.help)
        return options_help(usage);
    bool made = make_job(&request, &job, &error);
    if (made)
        explain(&request, &job);
    else
        notice("%s", error.text);
    layout_destroy(job.layout);
    free(job.network.place_of);
    free(job.tuning);
    return made ? EXIT_SUCCESS : EXIT_FAILURE;
}

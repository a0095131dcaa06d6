/* choir algorithms: prints the table of algorithms. */
#include "algorithms/table.h"
#include "base/arithmetic.h"
#include "choir/commands.h"
#include "common/options.h"
#include "select/names.h"
#include "text/error.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: choir algorithms [COLLECTIVE...] [--json]\n\n"
    "Lists the algorithms, with what each needs and the parameters that it takes.\n"
    "Force one with CHOIR_ALGORITHM=allreduce=ring,bcast=chain:segment=64K.\n\n"
    "  --json  print a JSON array in place of the table\n";

struct label {
    unsigned flag;
    const char *name;
};

static const struct label needs[] = {{NEEDS_COMMUTATIVE, "commutative"},
                                     {NEEDS_BOX, "box"},
                                     {NEEDS_SHARED, "shared_memory"},
                                     {NEEDS_OFFLOAD, "offload"},
                                     {0}};
static const struct label parameters[] = {{TAKES_SEGMENT, "segment"}, {TAKES_RADIX, "radix"}, {0}};

static void print_labels(const struct label *labels, unsigned flags, int width)
{
    int used = 0;
    for (; labels->name; labels++)
        if (flags & labels->flag)
            used += printf("%s%s", used ? "," : "", labels->name);
    printf("%-*s ", used < width ? width - used : 0, used ? "" : "-");
}

static int print_table(const bool *wanted)
{
    printf("%-20s %-19s %-19s %-13s %s\n", "collective", "algorithm", "needs", "parameters",
           "idea");
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++) {
        if (!wanted[row->collective])
            continue;
        printf("%-20s %-19s ", collective_name(row->collective), row->name);
        print_labels(needs, row->flags, 19);
        print_labels(parameters, row->flags, 13);
        puts(row->summary);
    }
    return EXIT_SUCCESS;
}

/* Returns an array of the names of the flags that are set, or NULL if memory runs out. */
static json_t *labels_as_json(const struct label *labels, unsigned flags)
{
    json_t *names = json_array();
    for (; labels->name; labels++)
        if ((flags & labels->flag) && json_array_append_new(names, json_string(labels->name))) {
            json_decref(names);
            return NULL;
        }
    return names;
}

static json_t *row_as_json(const struct algorithm *row)
{
    return json_pack("{ss ss so so sb ss}", "collective", collective_name(row->collective), "name",
                     row->name, "needs", labels_as_json(needs, row->flags), "parameters",
                     labels_as_json(parameters, row->flags), "schedule",
                     row->runner == RUN_SCHEDULE, "summary", row->summary);
}

static int print_json(const bool *wanted)
{
    json_t *rows = json_array();
    bool failed = false;
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++)
        failed |= wanted[row->collective] && json_array_append_new(rows, row_as_json(row));
    char *text = failed ? NULL : json_dumps(rows, JSON_INDENT(2));
    json_decref(rows);
    if (!text) {
        notice("out of memory");
        return EXIT_FAILURE;
    }
    puts(text);
    free(text);
    return EXIT_SUCCESS;
}

int command_algorithms(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false;
    struct error_message error;
    options_begin();
    for (int key; (key = options_next(argc, argv, ":h", options, &error)) != -1;) {
        if (key != 'j')
            return key == 'h' ? options_help(usage) : options_usage_error("algorithms", &error);
        as_json = true;
    }
    bool wanted[COLLECTIVES];
    for (size_t i = 0; i < LENGTH(wanted); i++)
        wanted[i] = optind == argc;
    for (int i = optind; i < argc; i++) {
        enum collective collective = BARRIER;
        enum form form = BLOCKING;
        if (!parse_collective(word_of(argv[i]), &collective, &form, &error))
            return options_usage_error("algorithms", &error);
        wanted[collective] = true;
    }
    return as_json ? print_json(wanted) : print_table(wanted);
}

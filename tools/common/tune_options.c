/* The help text and the option parser of `choir tune`. */
#include "common/tune_options.h"

#include "select/names.h"
#include "text/quantity.h"

#include <string.h>

const char tune_help[] =
    "Usage: mpirun -n RANKS choir tune -o FILE [COLLECTIVE...] [OPTION...]\n\n"
    "Races every algorithm, and the host, on this job's ranks and nodes, and adds a rule to FILE\n"
    "wherever one clearly beats what would run otherwise. Use it with CHOIR_TUNING=FILE.\n"
    "Default: all collectives.\n\n"
    "  -o, --output FILE  the tuning file; the rules that it has for other jobs stay\n"
    "  --budget TIME      stop by then: 30, 90s, 5min (default 60 seconds)\n"
    "  --from REPORT      only the calls of a CHOIR_REPORT file, with the late ranks that it saw\n"
    "  --sizes LIST       only these sizes: 8,4K,1M or a range such as 1K:1M (default 8:16M)\n"
    "  --total            sizes of gathers, scatters and alltoalls count all blocks "
    "together\n" MEASURE_HELP;

static bool read_option(int key, struct tune_options *options, struct error_message *error)
{
    switch (key) {
    case 'o':
        options->output = optarg;
        return true;
    case 'b':
        return duration_parse("--budget", optarg, &options->budget, error);
    case 'f':
        options->from = optarg;
        return true;
    case 's':
        options->sizes_given = true;
        return options_sizes(optarg, &options->sizes, error);
    case 'T':
        options->total = true;
        return true;
    default:
        return options_take_measure(key, &options->measure);
    }
}

static bool read_collectives(int count, char **names, struct tune_options *options,
                             struct error_message *error)
{
    bool all = count == 0;
    for (int i = 0; i < count; i++)
        for (struct word rest = word_of(names[i]); rest.start;) {
            struct word name = word_take(&rest, ",");
            enum collective collective = BARRIER;
            all |= word_is(name, "all");
            if (!word_is(name, "all") && !parse_collective(name, &collective, NULL, error))
                return false;
            options->wanted[collective] = true;
        }
    for (enum collective collective = 0; all && collective < COLLECTIVES; collective++)
        options->wanted[collective] = true;
    return true;
}

bool tune_options_parse(int argc, char **argv, struct tune_options *options,
                        struct error_message *error)
{
    static const struct option known[] = {{"output", required_argument, NULL, 'o'},
                                          {"budget", required_argument, NULL, 'b'},
                                          {"from", required_argument, NULL, 'f'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"total", no_argument, NULL, 'T'},
                                          MEASURE_OPTIONS,
                                          {0}};
    *options = (struct tune_options){.budget = 60};
    options_sizes("8:16M", &options->sizes, error);
    options_begin();
    for (int key; (key = options_next(argc, argv, ":ho:", known, error)) != -1;)
        if (!read_option(key, options, error))
            return false;
    if (options->measure.help)
        return true;
    if (!options->output || !*options->output || strcmp(options->output, "-") == 0)
        return error_set(error, "name the tuning file with -o FILE");
    if (options->from && (options->sizes_given || options->total))
        return error_set(error, "--from takes its sizes from the report");
    return read_collectives(argc - optind, argv + optind, options, error);
}

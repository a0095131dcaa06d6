/* choir plot: draws the speedups in files of `choir bench --json` as one SVG file. */
#include "base/arithmetic.h"
#include "choir/commands.h"
#include "common/options.h"
#include "files/document.h"
#include "files/file.h"
#include "page/bench_plot.h"
#include "page/chart.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: choir plot -o PLOT.svg FILE...\n\n"
    "Draws the speedup over the host against the size, with a panel for each collective, from up\n"
    "to 32 files of `choir bench --json`. Runs of the same job make one curve through their\n"
    "medians. It needs gnuplot.\n\n"
    "  -o, --output FILE  where to write the SVG\n";

static bool add_run(json_t *runs, const char *path, const char *output, struct error_message *error)
{
    if (file_is_same(path, output))
        return error_set(error, "-o would overwrite %s", path);
    json_t *results = document_load(path, 64 * MIB, error);
    if (!results)
        return false;
    if (json_array_append_new(runs, results) != 0)
        return error_set(error, "out of memory");
    return bench_has_speedups(results) ||
           error_set(error,
                     "%s: no speedups of choir's own choice at several sizes; `choir bench --json` "
                     "writes them",
                     path);
}

static bool plot(char **paths, int count, const char *output, struct error_message *error)
{
    json_t *runs = json_array();
    bool good = true;
    for (int i = 0; good && i < count; i++)
        good = add_run(runs, paths[i], output, error);
    char *svg = good ? bench_plot_speedups(runs, error) : NULL;
    good = svg && file_replace(output, svg, strlen(svg), error);
    free(svg);
    json_decref(runs);
    return good;
}

int command_plot(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
    struct error_message error;
    const char *output = NULL;
    options_begin();
    for (int key = 0; (key = options_next(argc, argv, ":ho:", options, &error)) != -1;)
        if (key == 'o')
            output = optarg;
        else
            return key == 'h' ? options_help(help) : options_usage_error("plot", &error);
    if (!output || optind == argc || argc - optind > MOST_CURVES) {
        error_set(&error, "give -o PLOT.svg and 1 to %d files of results", MOST_CURVES);
        return options_usage_error("plot", &error);
    }
    if (plot(argv + optind, argc - optind, output, &error))
        return EXIT_SUCCESS;
    notice("%s", error.text);
    return EXIT_FAILURE;
}

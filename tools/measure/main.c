/* The MPI program behind `choir bench` and `choir tune`. It is built once for each host, and
 * bin/choir replaces itself with it by exec. Under SimGrid it is started directly, as `measure-smpi
 * bench ...`. */
#include "common/options.h"
#include "measure/bench.h"
#include "measure/job.h"
#include "measure/tune.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int print_usage_error(const struct error_message *error)
{
    if (job.rank == 0)
        notice("%s", error->text);
    return EXIT_USAGE;
}

static int print_help(const char *text)
{
    if (job.rank == 0)
        fputs(text, stdout);
    return EXIT_SUCCESS;
}

/* `main` is exported because SimGrid looks it up by name. */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    double began = clock_seconds();
    struct bench_options benching = {0};
    struct tune_options tuning = {0};
    bool tunes = argc > 1 && strcmp(argv[1], "tune") == 0;
    const struct measure_options *options = tunes ? &tuning.measure : &benching.measure;
    struct error_message usage;
    bool valid = false;
    if (tunes)
        valid = tune_options_parse(argc - 1, argv + 1, &tuning, &usage);
    else if (argc > 1 && strcmp(argv[1], "bench") == 0)
        valid = bench_options_parse(argc - 1, argv + 1, &benching, &usage);
    else
        error_set(&usage, "the first argument must be bench or tune");
    if (valid && tunes && !options->help)
        tune_prepare(&tuning);

    /* MPI starts even after a usage error or --help, so that only rank 0 prints the text. */
    struct error_message error;
    if (!job_start(options->library, &error)) {
        notice("%s", error.text);
        return EXIT_FAILURE;
    }
    int status = EXIT_SUCCESS;
    if (!valid)
        status = print_usage_error(&usage);
    else if (options->help)
        status = print_help(tunes ? tune_help : bench_help);
    else if (!(tunes ? tune(&tuning, began) : bench(&benching)))
        status = EXIT_FAILURE;
    job_finish();
    return status;
}

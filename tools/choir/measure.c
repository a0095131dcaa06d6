/* choir bench and choir tune: each checks its command line, and then executes the measuring program
 * that was built for the job's host MPI library (tools/measure). */
#include "choir/commands.h"
#include "choir/hosts.h"
#include "common/bench_options.h"
#include "common/launcher.h"
#include "common/tune_options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int measure(int argc, char **argv, const struct measure_options *options)
{
    struct error_message error;
    const char *host = options->mpi ? host_named(options->mpi, &error) : NULL;
    if (options->mpi && !host)
        return options_usage_error(argv[0], &error);
    if (launcher_rank() < 0 && !host) {
        error_set(&error, "this needs a launcher: mpirun -n 2 choir %s", argv[0]);
        return options_usage_error(argv[0], &error);
    }
    host = host ? host : host_of_job(&error);
    char *program = host ? host_measure_path(host, &error) : NULL;
    if (program) {
        char *arguments[argc + 2];
        arguments[0] = program;
        memcpy(arguments + 1, argv, (size_t)(argc + 1) * sizeof *argv);
        execv(program, arguments);
        error_set(&error, "cannot run %s: %s", program, strerror(errno));
        free(program);
    }
    notice("%s", error.text);
    return EXIT_FAILURE;
}

int command_bench(int argc, char **argv)
{
    struct bench_options options;
    struct error_message error;
    if (!bench_options_parse(argc, argv, &options, &error))
        return options_usage_error(argv[0], &error);
    return options.measure.help ? options_help(bench_help) : measure(argc, argv, &options.measure);
}

int command_tune(int argc, char **argv)
{
    struct tune_options options;
    struct error_message error;
    if (!tune_options_parse(argc, argv, &options, &error))
        return options_usage_error(argv[0], &error);
    return options.measure.help ? options_help(tune_help) : measure(argc, argv, &options.measure);
}

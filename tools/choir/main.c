/* The `choir` command: handles --help and --version, and otherwise runs a subcommand. */
#include "choir/commands.h"
#include "common/options.h"
#include "text/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    /* Under a launcher. */
    {"run", command_run, "run an MPI program with choir's collectives"},
    {"bench", command_bench, "race choir against the host MPI"},
    {"tune", command_tune, "find the best algorithms for this job by measurement"},

    /* Choices. */
    {"explain", command_explain, "say which algorithm a call would get, and why"},

    /* Reports. */
    {"status", command_status, "show which call each rank of a running job is in"},
    {"report", command_report, "show where a program's collective time went"},
    {"plot", command_plot, "draw the speedups of benchmark runs as SVG"},

    /* Algorithms. */
    {"algorithms", command_algorithms, "list the algorithms and what each needs"},
    {"verify", command_verify, "prove the algorithms right, without MPI"},

    {0},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: choir COMMAND [ARGUMENT...]\n"
          "       choir --version\n\n"
          "Faster collectives for MPI programs:  mpirun -n 8 choir run ./app\n\n"
          "Commands:\n",
          stream);
    for (const struct command *command = commands; command->name; command++)
        fprintf(stream, "  %-12s%s\n", command->name, command->summary);
    fputs("\n`choir COMMAND --help` describes one command.\n", stream);
}

static int dispatch(int argc, char **argv)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(argv[0], command->name) == 0)
            return command->run(argc, argv);
    notice("unknown command '%s'; `choir --help` lists the commands", argv[0]);
    return EXIT_USAGE;
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return dispatch(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("choir " CHOIR_RELEASE);
        return EXIT_SUCCESS;
    }
    return dispatch(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        notice("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}

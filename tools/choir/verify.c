/* choir verify: proves the algorithms' schedules right, without MPI. */
#include "choir/commands.h"
#include "common/options.h"
#include "select/names.h"
#include "verify/proof.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_TRIALS = 100000
};

static const char usage[] =
    "Usage: choir verify [COLLECTIVE [ALGORITHM]] [--ranks FIRST:LAST] [--trials N]\n\n"
    "Runs all ranks' schedules on symbols, without MPI, and checks messages, deadlock,\n"
    "races, buffers and results. Exits with 1 if it finds a fault.\n\n"
    "  --ranks FIRST:LAST  every rank count in that range, or one count (1:64; at most 4096)\n"
    "  --trials N          calls for each rank count, of varied root, placement and size (12)\n";

struct request {
    enum collective collective;        /* COLLECTIVES for all */
    const struct algorithm *algorithm; /* NULL for all */
    int first_ranks, last_ranks, trials;
    bool help;
};

static bool read_count(struct word word, size_t most, int *count)
{
    size_t number = 0;
    if (!word_parse_count(word, most, &number))
        return false;
    *count = (int)number;
    return number > 0;
}

static bool read_ranks(const char *text, struct request *request, struct error_message *error)
{
    struct word rest = word_of(text);
    struct word first = word_take(&rest, ":");
    if (read_count(first, MOST_VERIFIED_RANKS, &request->first_ranks) &&
        read_count(rest.start ? rest : first, MOST_VERIFIED_RANKS, &request->last_ranks) &&
        request->first_ranks <= request->last_ranks)
        return true;
    return error_set(
        error, "--ranks takes a count or a rising range such as 1:256, from 1 to %d, not '%s'",
        MOST_VERIFIED_RANKS, text);
}

static bool read_trials(const char *text, struct request *request, struct error_message *error)
{
    return read_count(word_of(text), MOST_TRIALS, &request->trials) ||
           error_set(error, "--trials takes a number from 1 to %d, not '%s'", MOST_TRIALS, text);
}

static bool read_names(int count, char **names, struct request *request,
                       struct error_message *error)
{
    enum form form = BLOCKING;
    if (count > 2)
        return error_set(error, "name one collective and one algorithm; '%s' is too much",
                         names[2]);
    if (count > 0 && !parse_collective(word_of(names[0]), &request->collective, &form, error))
        return false;
    if (count < 2)
        return true;
    request->algorithm = parse_algorithm(word_of(names[1]), request->collective, error);
    if (!request->algorithm)
        return false;
    return request->algorithm->runner == RUN_SCHEDULE ||
           error_set(error, "%s %s has no schedule to verify", collective_name(request->collective),
                     request->algorithm->name);
}

static bool parse(int argc, char **argv, struct request *request, struct error_message *error)
{
    static const struct option options[] = {{"ranks", required_argument, NULL, 'r'},
                                            {"trials", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    options_begin();
    for (int key; (key = options_next(argc, argv, ":h", options, error)) != -1;) {
        request->help = key == 'h';
        if (key != 'r' && key != 't')
            return request->help;
        if (!(key == 'r' ? read_ranks : read_trials)(optarg, request, error))
            return false;
    }
    return read_names(argc - optind, argv + optind, request, error);
}

static bool verify_algorithm(const struct algorithm *algorithm, const struct request *request)
{
    const char *collective = collective_name(algorithm->collective);
    bool on_terminal = isatty(STDERR_FILENO);
    struct error_message error;
    long calls = 0;
    int applied = 0;
    for (int ranks = request->first_ranks; ranks <= request->last_ranks && applied >= 0; ranks++) {
        if (on_terminal)
            fprintf(stderr, "\r%-21s %-20s %d ranks", collective, algorithm->name, ranks);
        applied = algorithm_verify(algorithm, ranks, request->trials, &error);
        calls += applied;
    }
    if (on_terminal)
        fputs("\r\033[K", stderr);
    printf("%-21s %-20s ", collective, algorithm->name);
    if (applied < 0)
        puts("FAULTY");
    else if (calls == 0)
        puts("applies to none of these calls");
    else
        printf("ok, %ld call%s\n", calls, calls == 1 ? "" : "s");
    fflush(stdout);
    if (applied < 0)
        notice("%s", error.text);
    return applied >= 0;
}

static int verify_all(const struct request *request)
{
    int faulty = 0;
    for (const struct algorithm *row = algorithms; row < algorithms + algorithm_count; row++)
        if (row->runner == RUN_SCHEDULE && (!request->algorithm || request->algorithm == row) &&
            (request->collective == COLLECTIVES || request->collective == row->collective))
            faulty += !verify_algorithm(row, request);
    return faulty ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_verify(int argc, char **argv)
{
    struct request request = {
        .collective = COLLECTIVES, .first_ranks = 1, .last_ranks = 64, .trials = 12};
    struct error_message error;
    if (!parse(argc, argv, &request, &error))
        return options_usage_error("verify", &error);
    return request.help ? options_help(usage) : verify_all(&request);
}

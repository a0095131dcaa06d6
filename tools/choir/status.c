/* choir status: takes snapshots of the ranks that run on this node, and prints them job by job, as
 * text or as JSON. */
#include "choir/commands.h"
#include "common/options.h"
#include "status/groups.h"
#include "text/words.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: choir status [PID] [--all] [--json]\n\n"
    "Shows where each rank of your jobs on this node is: in which collective or other MPI call,\n"
    "since when, and at which line of the program. Ranks at the same place form a group, and the\n"
    "smallest group comes first. Each rank is stopped for a few milliseconds.\n\n"
    "  PID     only the job that this process is a rank of, or has launched\n"
    "  --all   as root: every user's jobs\n"
    "  --json  the same for a script\n";

struct request {
    size_t process; /* 0 for any */
    bool all, json, help;
};

static bool parse(int argc, char **argv, struct request *request, struct error_message *error)
{
    static const struct option options[] = {{"all", no_argument, NULL, 'a'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    options_begin();
    for (int key = 0; (key = options_next(argc, argv, ":h", options, error)) != -1;)
        if (key == 'j')
            request->json = true;
        else if (key == 'a')
            request->all = true;
        else if (key == 'h')
            return request->help = true;
        else
            return false;
    if (request->all && geteuid() != 0)
        return error_set(error,
                         "--all needs root, since only root may look at other users' processes");
    if (argc - optind > 1)
        return error_set(error, "give at most one process id, not %d", argc - optind);
    return optind == argc ||
           (word_parse_count(word_of(argv[optind]), INT_MAX, &request->process) &&
            request->process) ||
           error_set(error, "'%s' is no process id", argv[optind]);
}

static bool show(const struct request *request, const struct group *groups, size_t count,
                 struct error_message *error)
{
    json_t *jobs = json_array();
    size_t shown = 0;
    bool good = jobs;
    for (size_t first = 0, own = 0; good && first < count; first += own) {
        own = groups_of_job(groups + first, count - first);
        if (shown++ && !request->json)
            putchar('\n');
        good = request->json ? !json_array_append_new(jobs, groups_to_json(groups + first, own))
                             : groups_print(stdout, groups + first, own);
    }
    json_t *document = json_pack("{si so}", "format", 1, "jobs", jobs);
    good = good && document;
    bool found = shown || !request->process;
    if (good && found && request->json) {
        json_dumpf(document, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
        putchar('\n');
    } else if (good && found && !shown) {
        printf("No job%s is running with choir on this node.\n", request->all ? "" : " of yours");
    }
    json_decref(document);
    if (!good)
        return error_set(error, "out of memory");
    return found ||
           error_set(
               error,
               "process %zu is no rank or launcher of a job%s that runs with choir on this node",
               request->process, request->all ? "" : " of yours");
}

int command_status(int argc, char **argv)
{
    struct request request = {0};
    struct error_message error;
    if (!parse(argc, argv, &request, &error))
        return options_usage_error("status", &error);
    if (request.help)
        return options_help(help);

    struct snapshots snapshots = {0};
    bool done = snapshots_collect(&snapshots, request.all, (int)request.process, &error);
    struct group *groups = calloc(snapshots.count + 1, sizeof *groups);
    if (done)
        done = groups ? show(&request, groups, groups_make(&snapshots, groups), &error)
                      : error_set(&error, "out of memory");
    free(groups);
    free(snapshots.all);
    if (!done)
        notice("%s", error.text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* choir report: prints one report file, the sum of several, or a comparison of runs without and
 * with choir. It can also write the result as an HTML page. */
#include "choir/commands.h"
#include "common/options.h"
#include "files/file.h"
#include "page/comparison_page.h"
#include "page/report_page.h"
#include "reports/read.h"
#include "reports/sum.h"

#include <stdlib.h>

enum {
    USUAL_ROWS = 20
};

static const char help[] =
    "Usage: choir report FILE... [--all] [--html PAGE]\n"
    "       choir report --compare WITHOUT WITH [--all] [--html PAGE]\n"
    "       choir report --compare WITHOUT... --with WITH... [--all] [--html PAGE]\n\n"
    "Shows where a program's collective time went, how much of it was waiting and for which\n"
    "ranks, and what went to the host and why. Several files are added up. To get one:\n\n"
    "  CHOIR_REPORT=run.json mpirun -n 8 choir run ./app\n\n"
    "  --compare    say by call and size whether the second job was faster than the first,\n"
    "               which is usually a run with CHOIR_DISABLE=1\n"
    "  --with       separates repeated runs of the two, whose noise is then measured\n"
    "  --all        print every row, not only the 20 longest of each table\n"
    "  --html PAGE  also write one self-contained page, with plots if gnuplot is installed\n";

struct request {
    char **files; /* with room for all arguments */
    int count;
    int first_with; /* the index of the first file after --with, or -1 */
    const char *page;
    size_t most_rows;
    bool compare, help;
};

static bool check_comparison(struct request *request, struct error_message *error)
{
    if (request->first_with < 0 && request->count != 2)
        return error_set(error,
                         "--compare takes two report files, without and with, not %d; for repeated "
                         "runs, put --with between the two kinds",
                         request->count);
    if (request->first_with == 0 || request->first_with == request->count)
        return error_set(error, "--with needs a report file or more on either side");
    request->first_with = request->first_with < 0 ? 1 : request->first_with;
    for (int i = 0; request->count > 2 && i < request->count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (file_is_same(request->files[earlier], request->files[i]))
                return error_set(error, "%s is given twice, which would hide the noise",
                                 request->files[i]);
    return true;
}

static bool parse(int argc, char **argv, struct request *request, struct error_message *error)
{
    enum {
        /* getopt returns this for an argument that is not an option, because the option string
         * begins with '-'. So the files keep their places before and after --with. */
        A_FILE = 1
    };
    static const struct option options[] = {
        {"all", no_argument, NULL, 'a'},  {"compare", no_argument, NULL, 'c'},
        {"with", no_argument, NULL, 'w'}, {"html", required_argument, NULL, 'H'},
        {"help", no_argument, NULL, 'h'}, {0}};
    options_begin();
    for (int key = 0; (key = options_next(argc, argv, "-:h", options, error)) != -1;)
        if (key == A_FILE)
            request->files[request->count++] = optarg;
        else if (key == 'a')
            request->most_rows = SIZE_MAX;
        else if (key == 'c')
            request->compare = true;
        else if (key == 'w' && request->first_with < 0)
            request->first_with = request->count;
        else if (key == 'H')
            request->page = optarg;
        else if (key == 'h')
            return request->help = true;
        else
            return key == 'w' && error_set(error, "give --with only once");
    while (optind < argc)
        request->files[request->count++] = argv[optind++];
    if (!request->compare && request->first_with >= 0)
        return error_set(error, "--with needs --compare");
    if (request->compare && !check_comparison(request, error))
        return false;
    if (!request->count)
        return error_set(error, "give one report file or more, as CHOIR_REPORT writes them");
    for (int i = 0; request->page && i < request->count; i++)
        if (file_is_same(request->page, request->files[i]))
            return error_set(error, "--html would overwrite the report %s", request->files[i]);
    return true;
}

static bool show(const struct request *request, const struct report *report,
                 struct error_message *error)
{
    struct summary summary;
    bool shown = summary_make(&summary, report) || error_set(error, "out of memory");
    if (shown)
        summary_print(stdout, &summary, request->most_rows);
    if (shown && request->page)
        shown = report_page_write(request->page, report, &summary, error);
    summary_free(&summary);
    return shown;
}

static bool add_file(struct report *sum, const char *path, struct error_message *error)
{
    struct report job;
    bool added =
        report_read(path, &job, error) && (sum_add(sum, &job) || error_set(error, "out of memory"));
    free(job.rows);
    return added;
}

static bool describe(const struct request *request, struct error_message *error)
{
    struct report report = {0};
    bool done = true;
    if (request->count == 1)
        done = report_read(request->files[0], &report, error);
    else
        for (int i = 0; done && i < request->count; i++)
            done = add_file(&report, request->files[i], error);
    done = done && show(request, &report, error);
    free(report.rows);
    return done;
}

static bool compare(const struct request *request, struct error_message *error)
{
    size_t count = (size_t)request->count, without = (size_t)request->first_with;
    struct report *reports = calloc(count + 1, sizeof *reports);
    if (!reports)
        return error_set(error, "out of memory");
    const struct runs runs[SIDES] = {{reports, without}, {reports + without, count - without}};
    struct comparison comparison = {0};
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = report_read(request->files[i], &reports[i], error);
    done = done && (comparison_make(&comparison, runs) || error_set(error, "out of memory"));
    if (done)
        comparison_print(stdout, &comparison, request->most_rows);
    if (done && request->page)
        done = comparison_page_write(request->page, &comparison, error);
    comparison_free(&comparison);
    for (size_t i = 0; i < count; i++)
        free(reports[i].rows);
    free(reports);
    return done;
}

int command_report(int argc, char **argv)
{
    char *files[argc];
    struct request request = {files, .first_with = -1, .most_rows = USUAL_ROWS};
    struct error_message error;
    if (!parse(argc, argv, &request, &error))
        return options_usage_error("report", &error);
    if (request.help)
        return options_help(help);

    bool done = request.compare ? compare(&request, &error) : describe(&request, &error);
    if (!done)
        notice("%s", error.text);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

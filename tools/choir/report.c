#include "choir/commands.h"
#include "common/options.h"
#include "files/file.h"
#include "files/report_file.h"
#include "page/report_page.h"

#include <stdlib.h>

enum {
    USUAL_ROWS = 20
};

static const char help[] =
    "Usage: choir report FILE [--all] [--html PAGE]\n\n"
    "Shows where a program's collective time went, how much of it was waiting and for which\n"
    "ranks, and what went to the host and why. To get FILE:\n\n"
    "  CHOIR_REPORT=run.json mpirun -n 8 choir run ./app\n\n"
    "  --all        print every row, not only the 20 longest of each table\n"
    "  --html PAGE  also write one self-contained page, with plots if gnuplot is installed\n";

struct request {
    const char *file, *page;
    bool all, help;
};

static bool parse(int argc, char **argv, struct request *request, struct complaint *complaint)
{
    static const struct option options[] = {{"all", no_argument, NULL, 'a'},
                                            {"html", required_argument, NULL, 'H'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    options_begin();
    for (int key = 0; (key = options_next(argc, argv, ":h", options, complaint)) != -1;)
        if (key == 'a')
            request->all = true;
        else if (key == 'H')
            request->page = optarg;
        else if (key == 'h')
            return request->help = true;
        else
            return false;
    if (argc - optind != 1)
        return complain(complaint, "give one report file, as CHOIR_REPORT writes them");
    request->file = argv[optind];
    return !request->page || !file_is_same(request->page, request->file) ||
           complain(complaint, "--html would overwrite the report %s", request->file);
}

static bool show(const struct request *request, const struct report *report,
                 struct complaint *complaint)
{
    struct summary summary;
    bool shown = summary_make(&summary, report) || complain(complaint, "out of memory");
    if (shown)
        summary_print(stdout, &summary, request->all ? SIZE_MAX : USUAL_ROWS);
    if (shown && request->page)
        shown = report_page_write(request->page, report, &summary, complaint);
    summary_free(&summary);
    return shown;
}

int command_report(int argc, char **argv)
{
    struct request request = {0};
    struct complaint complaint;
    if (!parse(argc, argv, &request, &complaint))
        return options_refuse("report", &complaint);
    if (request.help)
        return options_help(help);

    struct report report;
    bool done =
        report_read(request.file, &report, &complaint) && show(&request, &report, &complaint);
    if (!done)
        notice("%s", complaint.text);
    free(report.rows);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

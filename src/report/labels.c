/* Formats the labels for sizes, calls and jobs in a report. */
#include "report/labels.h"

#include "text/quantity.h"

#include <stdio.h>

struct label sizes_label(struct range bytes)
{
    struct label sizes = {"-"};
    struct size_text least = size_format(bytes.least);
    if (!range_is_known(bytes) && !bytes.least)
        return sizes;
    if (!range_is_known(bytes))
        snprintf(sizes.text, sizeof sizes.text, "from %s", least.text);
    else if (bytes.least == bytes.most)
        snprintf(sizes.text, sizeof sizes.text, "%s", least.text);
    else if (bytes.most + 1 == 2 * bytes.least)
        snprintf(sizes.text, sizeof sizes.text, "%s+", least.text);
    else
        snprintf(sizes.text, sizeof sizes.text, "%zu-%zu B", bytes.least, bytes.most);
    return sizes;
}

struct label call_label(enum collective collective, enum form form, struct range bytes)
{
    bool sized = collective != BARRIER && (bytes.least || range_is_known(bytes));
    struct label label;
    snprintf(label.text, sizeof label.text, "%s%s%.44s", call_name(collective, form),
             sized ? ", " : "", sized ? sizes_label(bytes).text : "");
    return label;
}

struct job_label job_label(const struct report *report)
{
    char jobs[32] = "";
    char least[32] = "";
    if (report->jobs.count)
        snprintf(jobs, sizeof jobs, "%d jobs%s", report->jobs.count,
                 *report->program ? " of " : "");
    if (report->jobs.count && report->jobs.least_ranks < report->ranks)
        snprintf(least, sizeof least, "%d to ", report->jobs.least_ranks);
    struct job_label label;
    snprintf(label.text, sizeof label.text, "%s%s on %s%d rank%s%s%s", jobs,
             *report->program || *jobs ? report->program : "A program", least, report->ranks,
             plural(report->ranks), *report->host ? ", " : "", report->host);
    return label;
}

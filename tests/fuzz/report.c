/* Fuzzes the reader of reports. A report that it accepts is also summarised, added up and
 * compared. */
#include "harness.h"

#include "report/summary.h"
#include "reports/comparison.h"
#include "reports/read.h"
#include "reports/sum.h"

static void show(const struct report *report)
{
    struct summary summary;
    if (summary_make(&summary, report))
        summary_print(stdout, &summary, SIZE_MAX);
    summary_free(&summary);
}

static void add_and_compare(const struct report *report)
{
    struct report half = *report;
    half.count /= 2;
    struct report sum = {0};
    if (sum_add(&sum, report) && sum_add(&sum, &half))
        show(&sum);
    free(sum.rows);
    struct comparison comparison;
    const struct report repeated[] = {half, *report};
    const struct runs runs[] = {{repeated, 1 + report->count % 2}, {report, 1}};
    if (comparison_make(&comparison, runs))
        comparison_print(stdout, &comparison, SIZE_MAX);
    comparison_free(&comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = file_holding(data, size);
    struct report report = {0};
    struct error_message error;
    if (report_read(path, &report, &error)) {
        show(&report);
        add_and_compare(&report);
    } else {
        require_place_and_cause(&error, path);
    }
    free(report.rows);
    return 0;
}

#include "harness.h"

#include "files/report_file.h"
#include "report/summary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = file_holding(data, size);
    struct report report = {0};
    struct complaint complaint;
    if (report_read(path, &report, &complaint)) {
        struct summary summary;
        if (summary_make(&summary, &report))
            summary_print(stdout, &summary, SIZE_MAX);
        summary_free(&summary);
    } else {
        require_place_and_cause(&complaint, path);
    }
    free(report.rows);
    return 0;
}

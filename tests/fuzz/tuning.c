/* Fuzzes the reader of tuning files. Each rule that it accepts must be written and read back
 * unchanged. */
#include "harness.h"

#include "files/tuning.h"

#include <stdio.h>
#include <string.h>

static void require_round_trip(const struct rule *rule)
{
    struct rule_text line = rule_format(rule);
    char text[sizeof line.text + 32];
    snprintf(text, sizeof text, "{\"format\": 1, \"rules\": [%s]}", line.text);
    struct rule *again = NULL;
    size_t count = 0;
    struct error_message error;
    require(tuning_read(file_holding(text, strlen(text)), &again, &count, &error));
    require(count == 1 && strcmp(rule_format(again).text, line.text) == 0);
    free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = file_holding(data, size);
    struct rule *rules = NULL;
    size_t count = 0;
    struct error_message error;
    if (!tuning_read(path, &rules, &count, &error))
        require_place_and_cause(&error, path);
    for (size_t i = 0; i < count; i++)
        require_round_trip(&rules[i]);
    free(rules);
    return 0;
}

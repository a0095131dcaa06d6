#include "report/findings.h"

#include "base/arithmetic.h"

#include <stdarg.h>

void findings_add(struct findings *findings, enum finding_kind kind, const char *format, ...)
{
    if (findings->count == LENGTH(findings->of))
        return;
    struct finding *finding = &findings->of[findings->count++];
    finding->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
}

void findings_print(FILE *out, const struct findings *findings)
{
    for (const struct finding *each = findings->of; each < findings->of + findings->count; each++)
        fprintf(out, "%s%s\n", each->kind == FINDING_WARNING ? "Warning: " : "", each->text);
}

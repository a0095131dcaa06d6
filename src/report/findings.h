/* The sentences above the tables, made once and shown on a terminal or in a page. */
#ifndef CHOIR_REPORT_FINDINGS_H
#define CHOIR_REPORT_FINDINGS_H

#include <stdio.h>

enum finding_kind {
    FINDING_WARNING,  /* changes how all the rest must be read */
    FINDING_HEADLINE, /* a page may give it as a figure instead */
    FINDING_REMARK
};

/* Starts zeroed. */
struct findings {
    size_t count;
    struct finding {
        enum finding_kind kind;
        char text[1024];
    } of[16];
};

void findings_add(struct findings *findings, enum finding_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void findings_print(FILE *out, const struct findings *findings);

#endif

/* A table of text, made once and shown on a terminal or in a page. */
#ifndef CHOIR_REPORT_TABLE_H
#define CHOIR_REPORT_TABLE_H

#include "base/arithmetic.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct column {
    const char *title;
    bool number; /* aligned to the right */
};

/* The start of a table with this array of columns. */
#define TABLE_WITH(title_, columns_, note_)                                                  \
    {                                                                                        \
        .title = (title_), .note = (note_), .columns = (columns_), .width = LENGTH(columns_) \
    }

struct cell {
    char text[128];
    double bar; /* a share, from 0 to 1, that a page also draws */
};

/* Fill in the first four fields, then add cells row by row. */
struct table {
    const char *title, *note;
    const struct column *columns;
    size_t width;
    struct cell *cells;
    size_t count, room;
    bool failed; /* for want of memory */
};

void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds `part` as a percentage of `whole`, or "-" if that is 0. */
void table_add_share(struct table *table, double amount, double whole);

/* Adds a time, or "-" where it is not `known`. */
void table_add_time(struct table *table, double seconds, bool known);

static inline size_t table_rows(const struct table *table)
{
    return table->count / table->width;
}

/* Prints the first `most_rows` rows and how many are left out; nothing if there are no rows. */
void table_print(FILE *out, const struct table *table, size_t most_rows);

void table_free(struct table *table);

struct time_text {
    char text[32];
};

/* "12.3 ms": three digits, and the unit that suits them. */
struct time_text time_format(double seconds);

/* The sentences above the tables, made once and shown on a terminal or in a page. */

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

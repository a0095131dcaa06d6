/* Tables and sentences of text that are made once, and can then be printed on a terminal or shown
 * in an HTML page. A table that runs out of memory sets `failed` and ignores further cells, so its
 * maker need check only once, at the end. */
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

/* The initialiser for an empty table. `columns_` must be an array, not a pointer. */
#define TABLE_WITH(title_, columns_, note_)                                                  \
    {                                                                                        \
        .title = (title_), .note = (note_), .columns = (columns_), .width = LENGTH(columns_) \
    }

struct cell {
    char text[128];
    double bar; /* a fraction from 0 to 1, which an HTML page draws as a bar */
};

/* Initialise a table with TABLE_WITH(), then add its cells row by row. */
struct table {
    const char *title, *note;
    const struct column *columns;
    size_t width; /* the number of columns */
    struct cell *cells;
    size_t count, room; /* the cells in use, and those allocated */
    bool failed;        /* memory ran out */
};

/* Adds the next cell, formatted as by printf(). */
void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds `amount` as a percentage of `whole`, or "-" if `whole` is 0. */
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

/* Formats a time with three digits and the unit that suits them, as in "12.3 ms". */
struct time_text time_format(double seconds);

/* Findings are the sentences that stand above the tables. */

enum finding_kind {
    FINDING_WARNING,  /* changes how all the rest must be read */
    FINDING_HEADLINE, /* a main result, which an HTML page may show as a figure instead */
    FINDING_REMARK
};

/* A list of findings. It starts zeroed. */
struct findings {
    size_t count;
    struct finding {
        enum finding_kind kind;
        char text[1024];
    } of[16];
};

/* Adds a sentence, formatted as by printf(). It is dropped if the list is full. */
void findings_add(struct findings *findings, enum finding_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void findings_print(FILE *out, const struct findings *findings);

#endif

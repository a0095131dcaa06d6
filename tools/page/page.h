/* One HTML file that needs no other, and runs no script. Every text given here is escaped. */
#ifndef CHOIR_TOOLS_PAGE_PAGE_H
#define CHOIR_TOOLS_PAGE_PAGE_H

#include "report/table.h"
#include "text/error.h"

struct page {
    FILE *out;
    char *text;
    size_t length;
    bool failed;                     /* for want of memory */
    struct error_message plot_error; /* why a plot is missing; empty if none is */
};

/* The page must stay where it is until it is saved. */
bool page_begin(struct page *page, const char *title, const char *subtitle,
                struct error_message *error);

/* Such as page_element(page, "h2", "Results"). */
void page_element(struct page *page, const char *tag, const char *text);

/* A paragraph for each finding of this kind. Warnings stand out. */
void page_findings(struct page *page, const struct findings *findings, enum finding_kind kind);

/* A row of headline figures, from a table whose columns are the figure and what it is. */
void page_figures(struct page *page, const struct table *figures);

/* Takes over `svg`. Pass &page->unseen to what draws it: with NULL, the page goes without. */
void page_plot(struct page *page, char *svg, const char *caption);

/* The table and its note, without its title. Rows beyond `open_rows` show on a click. */
void page_table(struct page *page, const struct table *table, size_t open_rows);

/* Writes the file whole or not at all, and frees the page. Missing plots get one notice. */
bool page_save(struct page *page, const char *path, struct error_message *error);

#endif

/* Builds a self-contained HTML page, which needs no other file and runs no script.
 *
 * Every text given to these functions is escaped, except for tags and SVG. If memory runs out while
 * content is added, page_save() reports it. */
#ifndef CHOIR_TOOLS_PAGE_PAGE_H
#define CHOIR_TOOLS_PAGE_PAGE_H

#include "report/table.h"
#include "text/error.h"

struct page {
    FILE *out;
    char *text;
    size_t length;
    bool failed;                     /* a table ran out of memory */
    struct error_message plot_error; /* why a plot is missing; empty if none is */
};

/* Starts a page. The struct must not be moved or copied until page_save(). If memory runs out, sets
 * `error` and returns false. */
bool page_begin(struct page *page, const char *title, const char *subtitle,
                struct error_message *error);

/* Adds an element with this text, as in page_element(page, "h2", "Results"). */
void page_element(struct page *page, const char *tag, const char *text);

/* Adds a paragraph for each finding of this kind. Warnings are highlighted. */
void page_findings(struct page *page, const struct findings *findings, enum finding_kind kind);

/* Adds a row of headline figures, from a table whose two columns are a figure and its caption. */
void page_figures(struct page *page, const struct table *figures);

/* Adds a plot and frees `svg`, or does nothing if that is NULL. Pass &page->plot_error to the
 * function that draws the plot, so that the page can say why it is missing. */
void page_plot(struct page *page, char *svg, const char *caption);

/* Adds a table and its note, but not its title. Rows after the first `open_rows` are hidden until
 * the reader clicks. */
void page_table(struct page *page, const struct table *table, size_t open_rows);

/* Writes the file whole or not at all, and frees the page. Prints one notice if any plots are
 * missing. On failure, sets `error` and returns false. */
bool page_save(struct page *page, const char *path, struct error_message *error);

#endif

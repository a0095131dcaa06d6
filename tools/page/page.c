/* Builds an HTML page in memory, with its style sheet, and then writes it to a file. */
#include "page/page.h"

#include "base/arithmetic.h"
#include "files/file.h"

#include <stdlib.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: white;\n"
    "  max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.7rem; margin: 0 }\n"
    "h2 { font-size: 1.2rem; margin: 2.4rem 0 .6rem; border-bottom: 1px solid #d0d7de }\n"
    "p { margin: .3rem 0 }\n"
    "header p, figcaption, .note, .figures span, summary { color: #57606a }\n"
    "figcaption, .note, .figures span, summary { font-size: .87rem }\n"
    ".figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr));\n"
    "  gap: .7rem; margin: 1.2rem 0 }\n"
    ".figures div { background: #f3f6f9; border-radius: 6px; padding: .6rem .9rem }\n"
    ".figures b { display: block; font-size: 1.6rem; color: #005a8e }\n"
    ".warning { background: #fff4d6; border-left: 4px solid #e69f00; padding: .5rem .9rem;\n"
    "  margin: .8rem 0; font-weight: 600 }\n"
    "figure { margin: 1rem 0; overflow-x: auto }\n"
    "svg { display: block; width: 100%; min-width: 40rem; height: auto }\n"
    ".table { overflow-x: auto; margin: .6rem 0 }\n"
    "table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2rem .65rem; text-align: left; white-space: nowrap;\n"
    "  border-bottom: 1px solid #e4e8ec }\n"
    "th { border-bottom-color: #8c959f }\n"
    "tbody tr:hover { background: #f3f6f9 }\n"
    ".number { text-align: right }\n"
    ".bar { min-width: 4.5rem; background: linear-gradient(#cde4f3, #cde4f3) no-repeat\n"
    "  right / var(--share) 85% content-box }\n"
    "summary { cursor: pointer }\n"
    "footer { margin-top: 2.4rem }\n"
    "</style>\n";

static void write_escaped(struct page *page, const char *text)
{
    for (; *text; text++)
        if (*text == '&' || *text == '<' || *text == '>' || *text == '"')
            fprintf(page->out, "&#%d;", *text);
        else
            fputc(*text, page->out);
}

static void write_between(struct page *page, const char *before, const char *text,
                          const char *after)
{
    fputs(before, page->out);
    write_escaped(page, text);
    fputs(after, page->out);
}

bool page_begin(struct page *page, const char *title, const char *subtitle,
                struct error_message *error)
{
    *page = (struct page){0};
    page->out = open_memstream(&page->text, &page->length);
    if (!page->out)
        return error_set(error, "no memory for the page");
    fputs(head, page->out);
    write_between(page, "<title>", title, ": ");
    write_between(page, "", subtitle, "</title>\n</head>\n<body>\n");
    write_between(page, "<header>\n<h1>", title, "</h1>\n");
    write_between(page, "<p>", subtitle, "</p>\n</header>\n");
    return true;
}

void page_element(struct page *page, const char *tag, const char *text)
{
    fprintf(page->out, "<%s>", tag);
    write_escaped(page, text);
    fprintf(page->out, "</%s>\n", tag);
}

void page_findings(struct page *page, const struct findings *findings, enum finding_kind kind)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->of[i].kind == kind)
            write_between(page, kind == FINDING_WARNING ? "<p class=\"warning\">" : "<p>",
                          findings->of[i].text, "</p>\n");
}

void page_figures(struct page *page, const struct table *figures)
{
    page->failed |= figures->failed;
    fputs("<div class=\"figures\">\n", page->out);
    for (size_t i = 0; i + 1 < figures->count; i += 2) {
        write_between(page, "<div><b>", figures->cells[i].text, "</b>");
        write_between(page, "<span>", figures->cells[i + 1].text, "</span></div>\n");
    }
    fputs("</div>\n", page->out);
}

void page_plot(struct page *page, char *svg, const char *caption)
{
    if (!svg)
        return;
    fprintf(page->out, "<figure>\n%s", svg);
    if (*caption)
        write_between(page, "<figcaption>", caption, "</figcaption>\n");
    fputs("</figure>\n", page->out);
    free(svg);
}

static void write_cell(struct page *page, const struct cell *cell, bool number)
{
    if (cell->bar > 0)
        fprintf(page->out, "<td class=\"number bar\" style=\"--share: %.0f%%\">", 100 * cell->bar);
    else
        fputs(number ? "<td class=\"number\">" : "<td>", page->out);
    write_between(page, "", cell->text, "</td>");
}

static void write_rows(struct page *page, const struct table *table, size_t first, size_t end)
{
    fputs("<div class=\"table\"><table>\n<thead><tr>", page->out);
    for (size_t column = 0; column < table->width; column++)
        write_between(page, table->columns[column].number ? "<th class=\"number\">" : "<th>",
                      table->columns[column].title, "</th>");
    fputs("</tr></thead>\n<tbody>\n", page->out);
    for (size_t row = first; row < end; row++) {
        fputs("<tr>", page->out);
        for (size_t column = 0; column < table->width; column++)
            write_cell(page, &table->cells[row * table->width + column],
                       table->columns[column].number);
        fputs("</tr>\n", page->out);
    }
    fputs("</tbody>\n</table></div>\n", page->out);
}

void page_table(struct page *page, const struct table *table, size_t open_rows)
{
    page->failed |= table->failed;
    size_t rows = table_rows(table);
    open_rows = smaller(open_rows, rows);
    if (open_rows)
        write_rows(page, table, 0, open_rows);
    if (open_rows < rows) {
        fprintf(page->out, "<details>\n<summary>Show %zu%s rows</summary>\n", rows - open_rows,
                open_rows ? " more" : "");
        write_rows(page, table, open_rows, rows);
        fputs("</details>\n", page->out);
    }
    if (table->note)
        write_between(page, "<p class=\"note\">", table->note, "</p>\n");
}

bool page_save(struct page *page, const char *path, struct error_message *error)
{
    if (*page->plot_error.text)
        write_between(page, "<footer class=\"note\">Plots are missing: ", page->plot_error.text,
                      ".</footer>\n");
    fputs("</body>\n</html>\n", page->out);
    bool whole = !ferror(page->out) && !page->failed;
    whole = fclose(page->out) == 0 && whole;
    bool saved = whole ? file_replace(path, page->text, page->length, error)
                       : error_set(error, "%s: no memory for the page", path);
    if (saved && *page->plot_error.text)
        notice("%s has tables but no plots: %s", path, page->plot_error.text);
    free(page->text);
    return saved;
}

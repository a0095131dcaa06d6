/* Collects the cells of tables and the findings above them, and prints both as plain text. */
#include "report/table.h"
#include "base/arithmetic.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 16
};

void table_add(struct table *table, const char *format, ...)
{
    if (!table->failed && table->count == table->room) {
        size_t room = larger(2 * table->room, 64);
        struct cell *cells = reallocarray(table->cells, room, sizeof *cells);
        table->failed = !cells;
        if (cells) {
            table->cells = cells;
            table->room = room;
        }
    }
    if (table->failed)
        return;
    struct cell *cell = &table->cells[table->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell->text, sizeof cell->text, format, arguments);
    va_end(arguments);
    cell->bar = 0;
}

void table_add_share(struct table *table, double amount, double whole)
{
    if (whole <= 0) {
        table_add(table, "-");
        return;
    }
    table_add(table, "%.1f%%", 100 * amount / whole);
    if (!table->failed)
        table->cells[table->count - 1].bar = amount / whole;
}

void table_add_time(struct table *table, double seconds, bool known)
{
    table_add(table, "%s%s", known && seconds < 0 ? "-" : "",
              known ? time_format(fabs(seconds)).text : "-");
}

/* Row 0 holds the titles. */
static const char *text_at(const struct table *table, size_t row, size_t column)
{
    return row ? table->cells[(row - 1) * table->width + column].text
               : table->columns[column].title;
}

static void print_row(FILE *out, const struct table *table, size_t row, const size_t *widths)
{
    size_t blanks = 0; /* spaces are held back, so that no line ends in them */
    for (size_t column = 0; column < table->width; column++) {
        const char *text = text_at(table, row, column);
        size_t padding = widths[column] - strlen(text);
        size_t before = 2 + (table->columns[column].number ? padding : 0);
        blanks += before;
        if (*text) {
            fprintf(out, "%*s%s", (int)blanks, "", text);
            blanks = 0;
        }
        blanks += 2 + padding - before;
    }
    fputc('\n', out);
}

void table_print(FILE *out, const struct table *table, size_t most_rows)
{
    size_t rows = smaller(table_rows(table), most_rows);
    if (!rows)
        return;
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t row = 0; row <= rows; row++)
        for (size_t column = 0; column < table->width; column++)
            widths[column] = larger(widths[column], strlen(text_at(table, row, column)));

    fprintf(out, "\n%s\n", table->title);
    for (size_t row = 0; row <= rows; row++)
        print_row(out, table, row, widths);
    if (rows < table_rows(table))
        fprintf(out, "  and %zu more rows\n", table_rows(table) - rows);
}

void table_free(struct table *table)
{
    free(table->cells);
}

struct time_text time_format(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < LENGTH(units); unit++)
        seconds *= 1000;
    int decimals = seconds > 0 ? (seconds < 9.995) + (seconds < 99.95) : 0;
    struct time_text time;
    snprintf(time.text, sizeof time.text, "%.*f %s", decimals, seconds, units[unit]);
    return time;
}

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

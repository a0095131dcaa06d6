/* Reads the document that `choir bench --json` writes. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_ROWS_H
#define CHOIR_TOOLS_PAGE_BENCH_ROWS_H

#include <jansson.h>
#include <stdbool.h>

/* "" and 0 where the key is absent or of another type. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

struct run_text {
    char text[160];
};

/* "Open MPI v4.1.4, 2 ranks", and what else sets a run apart. */
struct run_text bench_job(const json_t *results);

/* Consecutive rows with one call and one item of --algorithm. */
struct series {
    const json_t *rows;
    size_t first, end;
};

/* Starts before the first series of a document. */
struct series series_of(const json_t *results);

/* Moves to the next series; false after the last. */
bool series_next(struct series *series);

/* The same for the series of one call. */
bool series_next_of(struct series *series, const char *call);

/* The text that the series' first row has under `key`. */
const char *series_text(const struct series *series, const char *key);

/* Whether the rows have several sizes, so that a curve can be drawn. */
bool series_has_sizes(const struct series *series);

/* Whether any row has a positive number under `key`. */
bool series_has(const struct series *series, const char *key);

#endif

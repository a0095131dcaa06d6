/* Reads the JSON document that `choir bench --json` writes. A missing or mistyped value reads as
 * empty or zero, so nothing here fails. */
#ifndef CHOIR_TOOLS_PAGE_BENCH_ROWS_H
#define CHOIR_TOOLS_PAGE_BENCH_ROWS_H

#include <jansson.h>
#include <stdbool.h>

/* These return the value under `key`, or "" and 0 if it is absent or of another type. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

struct run_text {
    char text[160];
};

/* Describes a run by its host and ranks, as in "Open MPI v4.1.4, 2 ranks", followed by anything
 * else that sets it apart. */
struct run_text bench_job(const json_t *results);

/* A series is the consecutive rows, from `first` to before `end`, that measure one call with one
 * item of --algorithm. */
struct series {
    const json_t *rows;
    size_t first, end;
};

/* Returns an empty series that lies before the first of the document, for series_next() to
 * advance. */
struct series series_of(const json_t *results);

/* Moves to the next series. Returns false if there is none. */
bool series_next(struct series *series);

/* Moves to the next series that measures `call`. Returns false if there is none. */
bool series_next_of(struct series *series, const char *call);

/* The text that the series' first row has under `key`. */
const char *series_text(const struct series *series, const char *key);

/* Whether the rows have several sizes, so that a curve can be drawn. */
bool series_has_sizes(const struct series *series);

/* Whether any row has a positive number under `key`. */
bool series_has(const struct series *series, const char *key);

#endif

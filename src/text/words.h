/* Reading what people type, and listing the choices when it cannot be read. */
#ifndef CHOIR_TEXT_WORDS_H
#define CHOIR_TEXT_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A stretch of a longer text. Print it with "%.*s" and WORD(). */
struct word {
    const char *start;
    size_t length;
};

/* Cut short, so that the cause still fits into a message. */
#define WORD(word) (int)((word).length < 80 ? (word).length : 80), (word).start

/* All of `text` but the white space around it. */
struct word word_of(const char *text);

/* Takes what comes before the first of `separators` off `rest` and returns it without the white
 * space around it. `rest->start` becomes NULL where there was no separator. */
struct word word_take(struct word *rest, const char *separators);

/* In any case. */
bool word_is(struct word word, const char *name);

/* The index of the word in `names`, which may have NULL entries, or -1. */
int word_find(struct word word, const char *const *names, size_t count);

/* The same for words that differ only in case. */
uint64_t word_hash(struct word word);

/* False if the word and its terminator do not fit. */
bool word_copy(struct word word, char *text, size_t room);

/* Decimal digits alone, up to `most`. */
bool word_count(struct word word, size_t most, size_t *count);

/* As size_parse(). */
bool word_size(struct word word, size_t *bytes);

/* 1, on, true or yes; 0, off, false or no. */
bool word_switch(struct word word, bool *on);

struct word_list {
    char text[512];
};

/* Appends to a list with commas that began zeroed. */
void word_list_add(struct word_list *list, const char *name);

/* The entries of `names` that are not NULL. */
struct word_list word_list_of(const char *const *names, size_t count);

/* Keeps other people's text from acting on a terminal. */

/* Turns each control character of UTF-8 text into question marks. */
void make_printable(char *text);

#endif

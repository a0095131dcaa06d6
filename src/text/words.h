/* Helpers for text that people type: they split it into words and parse those, list the valid
 * choices for an error message, and make untrusted text safe to print. */
#ifndef CHOIR_TEXT_WORDS_H
#define CHOIR_TEXT_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A substring of a longer text, with no terminator of its own. Print it with "%.*s" and WORD(). */
struct word {
    const char *start;
    size_t length;
};

/* The two arguments for "%.*s". The word is cut to 80 bytes, so that the rest of an error message
 * still fits. */
#define WORD(word) (int)((word).length < 80 ? (word).length : 80), (word).start

/* Returns all of `text` except the white space around it. */
struct word word_of(const char *text);

/* Splits `rest` at the first character that is one of `separators`. Returns what comes before it,
 * and leaves what comes after it in `rest`, both without the white space around them. If there is
 * no separator, it returns all of `rest` and sets rest->start to NULL. */
struct word word_take(struct word *rest, const char *separators);

/* Returns whether the word equals `name`, ignoring case. */
bool word_is(struct word word, const char *name);

/* Returns the index of the word in `names`, ignoring case, or -1 if it is not there. `names` may
 * have NULL entries. */
int word_find(struct word word, const char *const *names, size_t count);

/* Returns a hash of the word, ignoring case. */
uint64_t word_hash(struct word word);

/* Copies the word into `text` as a string. Returns false if the word and its terminator do not fit
 * in `room` bytes. */
bool word_copy(struct word word, char *text, size_t room);

/* Parses a number that consists of decimal digits only. Returns false for anything else, and for a
 * number above `most`. */
bool word_parse_count(struct word word, size_t most, size_t *count);

/* Parses a size as size_parse() does. */
bool word_parse_size(struct word word, size_t *bytes);

/* Parses 1, on, true or yes as true, and 0, off, false or no as false. Returns false for anything
 * else. */
bool word_parse_switch(struct word word, bool *on);

/* Names separated by commas, to show the valid choices in an error message. */
struct word_list {
    char text[512];
};

/* Appends a name to a list, which must have started out zeroed. What does not fit is cut off. */
void word_list_add(struct word_list *list, const char *name);

/* Returns a list of the entries of `names` that are not NULL. */
struct word_list word_list_of(const char *const *names, size_t count);

/* Replaces each control character of UTF-8 text by question marks, so that text from somebody else
 * cannot act on a terminal. */
void make_printable(char *text);

#endif

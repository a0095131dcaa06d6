/* Parses and formats collectives, algorithms and their parameters as settings, files and commands
 * spell them. A parser that fails returns false or NULL, and sets an error message that quotes the
 * word and says what would be valid. */
#ifndef CHOIR_SELECT_NAMES_H
#define CHOIR_SELECT_NAMES_H

#include "algorithms/table.h"
#include "text/error.h"
#include "text/words.h"

/* Parses the name of a call, such as "bcast", "ibcast" or "bcast_init". If `form` is NULL, only the
 * blocking call's name is accepted, and it stands for every form of the call. */
bool parse_collective(struct word word, enum collective *collective, enum form *form,
                      struct error_message *error);

/* Returns the algorithm of that name for `collective`. */
const struct algorithm *parse_algorithm(struct word word, enum collective collective,
                                        struct error_message *error);

/* Each of these parses the value of one parameter into its field of `parameters`. */
bool parse_segment(struct word word, struct parameters *parameters, struct error_message *error);
bool parse_radix(struct word word, struct parameters *parameters, struct error_message *error);

struct algorithm_text {
    char text[64];
};

/* Formats an algorithm with its parameters as CHOIR_ALGORITHM takes it, such as
 * "chain:segment=64KiB". */
struct algorithm_text algorithm_format(const char *algorithm, struct parameters parameters);

#endif

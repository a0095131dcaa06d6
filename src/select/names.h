/* Collectives, algorithms and their parameters as a setting, a file or a command names them. Each
 * complaint quotes the word and lists the valid choices. */
#ifndef CHOIR_SELECT_NAMES_H
#define CHOIR_SELECT_NAMES_H

#include "algorithms/table.h"
#include "text/error.h"
#include "text/words.h"

/* With `form` NULL it takes only the plain name, which then stands for every form of the call. */
bool name_collective(struct word word, enum collective *collective, enum form *form,
                     struct error_message *error);

const struct algorithm *name_algorithm(struct word word, enum collective collective,
                                       struct error_message *error);

bool name_segment(struct word word, struct parameters *parameters, struct error_message *error);
bool name_radix(struct word word, struct parameters *parameters, struct error_message *error);

struct way_text {
    char text[64];
};

/* "chain:segment=64KiB", as CHOIR_ALGORITHM takes it. */
struct way_text way_format(const char *algorithm, struct parameters parameters);

#endif

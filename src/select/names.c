/* Parses and formats the names of collectives and algorithms, and the values of their
 * parameters. */
#include "select/names.h"

#include "text/quantity.h"

#include <stdio.h>
#include <string.h>

#include "patterns/group.h"

enum {
    NAME_ROOM = 64
};

bool parse_collective(struct word word, enum collective *collective, enum form *form,
                      struct error_message *error)
{
    char name[NAME_ROOM];
    enum form named = BLOCKING;
    if (word_copy(word, name, sizeof name) && call_parse(name, collective, &named)) {
        if (form)
            *form = named;
        return form || named == BLOCKING ||
               error_set(error, "write \"%s\" for \"%s\": a choice holds for every form of a call",
                         collective_name(*collective), name);
    }
    struct word_list valid = {""};
    for (enum collective c = 0; c < COLLECTIVES; c++)
        word_list_add(&valid, collective_name(c));
    return error_set(error, "\"%.*s\" is no collective; the choices are %s", WORD(word),
                     valid.text);
}

const struct algorithm *parse_algorithm(struct word word, enum collective collective,
                                        struct error_message *error)
{
    struct word_list valid = {""};
    for (size_t i = 0; i < algorithm_count; i++) {
        if (algorithms[i].collective != collective)
            continue;
        if (word_is(word, algorithms[i].name))
            return &algorithms[i];
        word_list_add(&valid, algorithms[i].name);
    }
    error_set(error, "\"%.*s\" is no algorithm for %s; the choices are %s", WORD(word),
              collective_name(collective), valid.text);
    return NULL;
}

bool parse_segment(struct word word, struct parameters *parameters, struct error_message *error)
{
    return word_parse_size(word, &parameters->segment) ||
           error_set(error, "\"%.*s\" is no segment size; write one such as 65536 or 64K",
                     WORD(word));
}

bool parse_radix(struct word word, struct parameters *parameters, struct error_message *error)
{
    size_t radix = 0;
    if (!word_parse_count(word, MOST_RADIX, &radix) || radix == 1)
        return error_set(error, "\"%.*s\" is no radix; write a whole number from 2 to %d",
                         WORD(word), MOST_RADIX);
    parameters->radix = (int)radix;
    return true;
}

struct algorithm_text algorithm_format(const char *algorithm, struct parameters parameters)
{
    struct size_text size = size_format(parameters.segment);
    char *space = strchr(size.text, ' ');
    memmove(space, space + 1, strlen(space));
    char radix[20] = "";
    if (parameters.radix)
        snprintf(radix, sizeof radix, ":radix=%d", parameters.radix);
    struct algorithm_text formatted;
    snprintf(formatted.text, sizeof formatted.text, "%.20s%s%.14s%s", algorithm,
             parameters.segment ? ":segment=" : "", parameters.segment ? size.text : "", radix);
    return formatted;
}

/* Parses the value of CHOIR_ALGORITHM: a list of COLLECTIVE=ALGORITHM, each with optional
 * parameters. */
#include "select/select.h"

#include "select/names.h"

static bool read_parameters(struct word rest, struct parameters *parameters,
                            struct error_message *error)
{
    while (rest.length) {
        struct word value = word_take(&rest, ":");
        struct word key = word_take(&value, "=");
        bool segment = word_is(key, "segment");
        if (!value.start || (!segment && !word_is(key, "radix")))
            return error_set(error, "\"%.*s\" is neither segment=SIZE nor radix=NUMBER", WORD(key));
        if (segment ? parameters->segment != 0 : parameters->radix != 0)
            return error_set(error, "%.*s is given twice", WORD(key));
        if (!(segment ? parse_segment : parse_radix)(value, parameters, error))
            return false;
    }
    return true;
}

static bool read_item(struct word rest, struct forcing *forcing, struct error_message *error)
{
    struct word name = word_take(&rest, "=");
    if (!rest.start)
        return error_set(error, "\"%.*s\" is not COLLECTIVE=ALGORITHM, as in bcast=binomial",
                         WORD(name));
    enum collective collective = BARRIER;
    if (!parse_collective(name, &collective, NULL, error))
        return false;
    if (forcing->of[collective].set)
        return error_set(error, "%s is named twice", collective_name(collective));
    const struct algorithm *algorithm = parse_algorithm(word_take(&rest, ":"), collective, error);
    if (!algorithm)
        return false;
    forcing->of[collective].set = true;
    forcing->of[collective].algorithm = (int)(algorithm - algorithms);
    return read_parameters(rest, &forcing->of[collective].parameters, error);
}

bool forcing_parse(const char *text, struct forcing *forcing, struct error_message *error)
{
    struct forcing read = *forcing;
    for (struct word rest = word_of(text); rest.length;) {
        struct word item = word_take(&rest, ",;");
        if (item.length && !read_item(item, &read, error))
            return false;
    }
    *forcing = read;
    return true;
}

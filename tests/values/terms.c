/* Implements terms.h. */
#include "terms.h"

#include "base/arithmetic.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct source {
    int digits, lowest, highest; /* the exponents of the least and the greatest number */
    int centre, span;            /* drawn for each sum */
    uint64_t *seed;
};

static int between(const struct source *source, int low, int high)
{
    return low + (int)(random_next(source->seed) % (uint64_t)(high - low + 1));
}

static double either_sign(const struct source *source, double value)
{
    return between(source, 0, 1) ? value : -value;
}

static double number(const struct source *source, int low, int high)
{
    double fraction = (double)(random_next(source->seed) >> (65 - source->digits));
    return either_sign(source,
                       ldexp(1 + ldexp(fraction, 1 - source->digits), between(source, low, high)));
}

static double tie_term(const struct source *source, const double *terms, size_t i)
{
    int half_place = source->centre - source->digits;
    if (i == 0)
        return between(source, 0, 3) ? number(source, source->centre, source->centre)
                                     : ldexp(1, source->centre);
    if (i == 1)
        return either_sign(source, ldexp(1, half_place - between(source, 0, 1)));
    if (i > 2 && between(source, 0, 1))
        return between(source, 0, 1) ? -terms[i - 1] : 0;
    return number(source, half_place - 3 * source->digits, half_place - 2);
}

static double term(const struct source *source, enum hardship hardship, const double *terms,
                   size_t i)
{
    static const double special[] = {-0.0, 0.0, 1, -1, INFINITY, -INFINITY, NAN};
    int centre = source->centre;
    switch (hardship) {
    case ORDINARY:
        return between(source, 0, 9) ? number(source, centre - 8, centre) : 0;
    case NEAR_LIMIT:
        return i ? fabs(number(source, centre, centre))
                 : number(source, centre - source->span, centre - source->span);
    case CANCELLING:
        if (i % 2)
            return -terms[i - 1] * (1 + ldexp(between(source, -1, 1), 1 - source->digits));
        return number(source, centre - 3 * source->span, centre + source->span);
    case TIES:
        return tie_term(source, terms, i);
    case SUBNORMAL:
        return number(source, source->lowest,
                      source->lowest + source->digits + 3 * (source->span - 18));
    case OVERFLOWING:
        if (between(source, 0, 1))
            return either_sign(source, ldexp(2 - ldexp(1, 1 - source->digits), source->highest));
        return either_sign(source,
                           ldexp(1, source->highest - between(source, 0, 3) * source->digits +
                                        between(source, -1, 0)));
    case SPECIAL:
        return special[between(source, 0, source->span % (int)LENGTH(special))];
    default:
        return number(source, source->lowest, source->highest);
    }
}

void terms_make(enum hardship hardship, enum element element, double *terms, size_t count,
                uint64_t *seed)
{
    struct source source = {DBL_MANT_DIG, -1074, DBL_MAX_EXP - 1, .seed = seed};
    if (element == ELEMENT_FLOAT)
        source = (struct source){FLT_MANT_DIG, -149, FLT_MAX_EXP - 1, .seed = seed};
    source.centre = between(&source, -40, 40);
    source.span = between(&source, 18, 32);
    if (hardship == MIXED)
        hardship = (enum hardship)between(&source, 0, MIXED - 1);

    for (size_t i = 0; i < count; i++) {
        double value = term(&source, hardship, terms, i);
        terms[i] = element == ELEMENT_FLOAT ? (float)value : value;
    }
    for (size_t i = 1; i < count; i++) {
        size_t other = random_next(seed) % (i + 1);
        double moved = terms[other];
        terms[other] = terms[i];
        terms[i] = moved;
    }
}

void terms_fill(enum hardship hardship, enum element element, void *arrays, size_t operand_count,
                size_t count, uint64_t *seed)
{
    double *terms = calloc(operand_count, sizeof *terms);
    if (!terms)
        abort();
    for (size_t i = 0; i < count; i++) {
        terms_make(hardship, element, terms, operand_count, seed);
        for (size_t operand = 0; operand < operand_count; operand++)
            if (element == ELEMENT_FLOAT)
                ((float *)arrays)[operand * count + i] = (float)terms[operand];
            else
                ((double *)arrays)[operand * count + i] = terms[operand];
    }
    free(terms);
}

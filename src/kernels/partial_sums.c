/* Converts elements to partial sums and back. The partial sum of one real number consists of
 * COUNT_WORDS that count special values, followed by digits of an accumulator. */
#include "kernels/partial_sums.h"

#include "kernels/accumulator.h"
#include "kernels/environment.h"
#include "kernels/formats.h"

enum {
    COUNT_WORDS = 3 /* they hold the five counts of struct accumulator, up to two in each */
};

/* What the partial sum of an element looks like. */
struct sum_format {
    size_t size, components;    /* the bytes of one real number, and 2 if complex or else 1 */
    size_t first_digit, digits; /* the digits that accumulator_add() may touch for that type */
};

static struct sum_format format_of(enum element element)
{
    switch (element) {
    case ELEMENT_FLOAT16:
        return (struct sum_format){2, 1, 31, 4};
    case ELEMENT_BFLOAT16:
        return (struct sum_format){2, 1, 27, 11};
    case ELEMENT_FLOAT:
    case ELEMENT_COMPLEX_FLOAT:
        return (struct sum_format){4, element == ELEMENT_FLOAT ? 1 : 2, 27, 11};
    default:
        return (struct sum_format){8, element == ELEMENT_DOUBLE ? 1 : 2, 0, 66};
    }
}

size_t partial_sum_bytes(enum element element)
{
    struct sum_format format = format_of(element);
    return format.components * (format.digits + COUNT_WORDS) * PARTIAL_SUM_WORD;
}

static double read_value(enum element element, size_t size, const char *at)
{
    union {
        uint16_t half;
        float single;
        double whole;
    } value;
    memcpy(&value, at, size);
    if (size == sizeof value.half)
        return element == ELEMENT_FLOAT16 ? float_of_float16(value.half)
                                          : float_of_bfloat16(value.half);
    return size == sizeof value.single ? value.single : value.whole;
}

void partial_sums_widen(enum element element, void *sums, const void *elements, size_t count)
{
    struct sum_format format = format_of(element);
    int64_t *words = sums;
    struct environment theirs = environment_enter();
    for (size_t i = 0; i < count * format.components; i++, words += format.digits + COUNT_WORDS) {
        struct accumulator sum = {0};
        accumulator_add(&sum,
                        read_value(element, format.size, (const char *)elements + i * format.size));
        words[0] = sum.plus_infinity << 32 | sum.minus_infinity;
        words[1] = sum.minus_zero << 32 | sum.other_than_minus_zero;
        words[2] = sum.nan;
        memcpy(words + COUNT_WORDS, sum.digits + format.first_digit, format.digits * sizeof *words);
    }
    environment_leave(theirs);
}

void partial_sums_round(enum element element, void *elements, const void *sums, size_t count)
{
    struct sum_format format = format_of(element);
    const int64_t *words = sums;
    for (size_t i = 0; i < count * format.components; i++, words += format.digits + COUNT_WORDS) {
        struct accumulator sum = {.plus_infinity = words[0] >> 32,
                                  .minus_infinity = words[0] & UINT32_MAX,
                                  .minus_zero = words[1] >> 32,
                                  .other_than_minus_zero = words[1] & UINT32_MAX,
                                  .nan = words[2]};
        memcpy(sum.digits + format.first_digit, words + COUNT_WORDS, format.digits * sizeof *words);
        char *to = (char *)elements + i * format.size;
        if (format.size == sizeof(double))
            memcpy(to, &(double){accumulator_round(&sum)}, sizeof(double));
        else if (format.size == sizeof(float))
            memcpy(to, &(float){accumulator_round_float(&sum)}, sizeof(float));
        else
            memcpy(to, &(uint16_t){accumulator_round_half(&sum, element == ELEMENT_BFLOAT16)},
                   sizeof(uint16_t));
    }
}

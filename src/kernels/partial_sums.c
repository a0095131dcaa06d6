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
struct kind {
    size_t size, components;    /* the bytes of one real number, and 2 if complex or else 1 */
    size_t first_digit, digits; /* the digits that accumulator_add() may touch for that type */
};

static struct kind kind_of(enum element element)
{
    switch (element) {
    case ELEMENT_FLOAT16:
        return (struct kind){2, 1, 31, 4};
    case ELEMENT_BFLOAT16:
        return (struct kind){2, 1, 27, 11};
    case ELEMENT_FLOAT:
    case ELEMENT_COMPLEX_FLOAT:
        return (struct kind){4, element == ELEMENT_FLOAT ? 1 : 2, 27, 11};
    default:
        return (struct kind){8, element == ELEMENT_DOUBLE ? 1 : 2, 0, 66};
    }
}

size_t partial_sum_bytes(enum element element)
{
    struct kind kind = kind_of(element);
    return kind.components * (kind.digits + COUNT_WORDS) * PARTIAL_SUM_WORD;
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
    struct kind kind = kind_of(element);
    int64_t *words = sums;
    struct environment theirs = environment_enter();
    for (size_t i = 0; i < count * kind.components; i++, words += kind.digits + COUNT_WORDS) {
        struct accumulator sum = {0};
        accumulator_add(&sum,
                        read_value(element, kind.size, (const char *)elements + i * kind.size));
        words[0] = sum.plus_infinity << 32 | sum.minus_infinity;
        words[1] = sum.minus_zero << 32 | sum.other_than_minus_zero;
        words[2] = sum.nan;
        memcpy(words + COUNT_WORDS, sum.digits + kind.first_digit, kind.digits * sizeof *words);
    }
    environment_leave(theirs);
}

void partial_sums_round(enum element element, void *elements, const void *sums, size_t count)
{
    struct kind kind = kind_of(element);
    const int64_t *words = sums;
    for (size_t i = 0; i < count * kind.components; i++, words += kind.digits + COUNT_WORDS) {
        struct accumulator sum = {.plus_infinity = words[0] >> 32,
                                  .minus_infinity = words[0] & UINT32_MAX,
                                  .minus_zero = words[1] >> 32,
                                  .other_than_minus_zero = words[1] & UINT32_MAX,
                                  .nan = words[2]};
        memcpy(sum.digits + kind.first_digit, words + COUNT_WORDS, kind.digits * sizeof *words);
        char *to = (char *)elements + i * kind.size;
        if (kind.size == sizeof(double))
            memcpy(to, &(double){accumulator_round(&sum)}, sizeof(double));
        else if (kind.size == sizeof(float))
            memcpy(to, &(float){accumulator_round_float(&sum)}, sizeof(float));
        else
            memcpy(to, &(uint16_t){accumulator_round_half(&sum, element == ELEMENT_BFLOAT16)},
                   sizeof(uint16_t));
    }
}

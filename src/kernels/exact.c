/* The entry points of the exact sums, and their scalar level. A sum is first tried by the quick
 * method of exact.h, and goes through an accumulator if that may have lost a bit. */
#include "kernels/exact.h"

#include "kernels/accumulator.h"
#include "kernels/environment.h"
#include "kernels/formats.h"
#include "kernels/levels.h"

#include <math.h>

/* Reads the float or double, as `size` says, at byte offset `at` of one input. */
static inline double input(const void *const *inputs, size_t operand, size_t at, size_t size)
{
    const char *from = (const char *)inputs[operand] + at;
    if (size == sizeof(float)) {
        float narrow;
        memcpy(&narrow, from, sizeof narrow);
        return narrow;
    }
    double wide;
    memcpy(&wide, from, sizeof wide);
    return wide;
}

static struct accumulator accumulate(const void *const *inputs, size_t operand_count, size_t at,
                                     size_t size)
{
    struct accumulator sum = {0};
    for (size_t operand = 0; operand < operand_count; operand++)
        accumulator_add(&sum, input(inputs, operand, at, size));
    return sum;
}

float exact_sum_any_floats(const void *const *inputs, size_t operand_count, size_t at)
{
    struct accumulator sum = accumulate(inputs, operand_count, at, sizeof(float));
    return accumulator_round_float(&sum);
}

double exact_sum_any_doubles(const void *const *inputs, size_t operand_count, size_t at)
{
    struct accumulator sum = accumulate(inputs, operand_count, at, sizeof(double));
    return accumulator_round(&sum);
}

/* Sums one element of all inputs by the quick method. Returns false if the exponents lie too far
 * apart to prove the result right, or if it is not finite. A sum of floats is left as a double, for
 * the caller to round. */
static inline bool quick_sum(const void *const *inputs, size_t operand_count, size_t at,
                             size_t size, double *sum)
{
    /* Tails are kept negated, so that a sum of -0 alone comes out as -0. */
    double heads = -0.0, tails = 0.0;
    uint64_t most = 0, least = UINT64_MAX;
    for (size_t operand = 0; operand < operand_count; operand++) {
        double value = input(inputs, operand, at, size);
        double head = double_of_bits(bits_of_double(value) & HEAD_MASK);
        heads += head;
        tails += head - value;
        /* Subtracting one wraps a zero round to the largest value, so that zeros do not count as
         * the least magnitude. */
        uint64_t magnitude = bits_of_double(value) << 1;
        most = magnitude > most ? magnitude : most;
        least = magnitude - 1 < least ? magnitude - 1 : least;
    }
    *sum = heads - tails;
    int span = (int)(most >> DBL_MANT_DIG) - (int)(least >> DBL_MANT_DIG);
    return span <= exact_span(size == sizeof(float) ? FLT_MANT_DIG : HEAD_DIGITS, operand_count) &&
           isfinite(*sum);
}

void exact_sum_floats(void *out, const void *const *inputs, size_t operand_count, size_t count)
{
    for (size_t at = 0; at < count * sizeof(float); at += sizeof(float)) {
        double wide;
        float sum = quick_sum(inputs, operand_count, at, sizeof sum, &wide)
                        ? (float)wide
                        : exact_sum_any_floats(inputs, operand_count, at);
        memcpy((char *)out + at, &sum, sizeof sum);
    }
}

void exact_sum_doubles(void *out, const void *const *inputs, size_t operand_count, size_t count)
{
    for (size_t at = 0; at < count * sizeof(double); at += sizeof(double)) {
        double sum;
        if (!quick_sum(inputs, operand_count, at, sizeof sum, &sum))
            sum = exact_sum_any_doubles(inputs, operand_count, at);
        memcpy((char *)out + at, &sum, sizeof sum);
    }
}

/* Computes exact sums in the default floating-point environment. For two operands, an ordinary
 * addition already rounds only once. The arithmetic is behind a function pointer, so no compiler
 * moves it out of that environment. */
static inline void sum_reals(enum element element, void *out, const void *const *inputs,
                             size_t operand_count, size_t count)
{
    struct environment callers = environment_enter();
    if (operand_count == 2)
        level_in_use->combine[element][OPERATION_SUM](out, inputs[0], inputs[1], count);
    else if (element == ELEMENT_FLOAT)
        level_in_use->exact_sum_float(out, inputs, operand_count, count);
    else
        level_in_use->exact_sum_double(out, inputs, operand_count, count);
    environment_leave(callers);
}

#define ENTRY(name, real, components)                                                          \
    static void name(void *out, const void *const *inputs, size_t operand_count, size_t count) \
    {                                                                                          \
        sum_reals(real, out, inputs, operand_count, (components)*count);                       \
    }

ENTRY(sum_float, ELEMENT_FLOAT, 1)
ENTRY(sum_double, ELEMENT_DOUBLE, 1)
ENTRY(sum_complex_float, ELEMENT_FLOAT, 2)
ENTRY(sum_complex_double, ELEMENT_DOUBLE, 2)

fold_kernel *kernel_exact_sum(enum element element)
{
    static fold_kernel *const sums[ELEMENTS] = {
        [ELEMENT_FLOAT] = sum_float,
        [ELEMENT_DOUBLE] = sum_double,
        [ELEMENT_COMPLEX_FLOAT] = sum_complex_float,
        [ELEMENT_COMPLEX_DOUBLE] = sum_complex_double,
    };
    return sums[element];
}

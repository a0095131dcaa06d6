/* Exact summation after R. Neal, "Fast exact summation using small and large superaccumulators"
 * (2015). The sum is kept in 32-bit digits in 64-bit words, which leaves room to put off the
 * carries. The values of a long array are first added up in bins, one for each sign and exponent,
 * which are then added to the digits. */
#include "kernels/accumulator.h"

#include "base/arithmetic.h"
#include "base/compiler.h"
#include "kernels/formats.h"

#include <float.h>
#include <stdbool.h>

#define DIGIT_BITS 32
#define DIGIT_MASK INT64_C(0xffffffff)
#define FRACTION_BITS (DBL_MANT_DIG - 1)
#define IMPLIED_ONE (UINT64_C(1) << FRACTION_BITS)
#define EXPONENT_MASK 0x7ffU
#define BINS 4096

/* A double's class is its sign and exponent field. */
static unsigned class_of(uint64_t bits)
{
    return (unsigned)(bits >> FRACTION_BITS);
}

static uint64_t significand_of(uint64_t bits)
{
    return (bits & (IMPLIED_ONE - 1)) | (bits & DOUBLE_INFINITY ? IMPLIED_ONE : 0);
}

/* Adds the value of `units` units in the last place of a double of that class, which must be
 * finite. */
static void add_units(struct accumulator *sum, unsigned class, uint64_t units)
{
    unsigned exponent = class & EXPONENT_MASK, place = exponent ? exponent - 1 : 0;
    unsigned __int128 shifted = (unsigned __int128)units << place % DIGIT_BITS;
    int64_t sign = class > EXPONENT_MASK ? -1 : 1;
    int64_t *digits = sum->digits + place / DIGIT_BITS;
    digits[0] += sign * (uint32_t)shifted;
    digits[1] += sign * (uint32_t)(shifted >> DIGIT_BITS);
    digits[2] += sign * (uint32_t)(shifted >> 2 * DIGIT_BITS);
}

void accumulator_add(struct accumulator *sum, double value)
{
    uint64_t bits = bits_of_double(value), magnitude = bits & ~DOUBLE_SIGN;
    *(bits == DOUBLE_SIGN ? &sum->minus_zero : &sum->other_than_minus_zero) = 1;
    if (magnitude < DOUBLE_INFINITY)
        add_units(sum, class_of(bits), significand_of(bits));
    else if (magnitude > DOUBLE_INFINITY)
        sum->nan = 1;
    else
        *(bits & DOUBLE_SIGN ? &sum->minus_infinity : &sum->plus_infinity) = 1;
}

/* Propagates the carries. Afterwards every digit lies between 0 and DIGIT_MASK, except the last,
 * which holds the sign. */
static void normalise(int64_t *digits)
{
    int64_t carry = 0;
    for (int i = 0; i < ACCUMULATOR_DIGITS - 1; i++) {
        carry += digits[i];
        digits[i] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }
    digits[ACCUMULATOR_DIGITS - 1] += carry;
}

/* Adds a bin's contents to the sum. Returns false, and adds nothing, for a bin of infinities and
 * NaNs, because a bin cannot tell those apart. */
static bool empty_bin(struct accumulator *sum, unsigned class, uint64_t units)
{
    if ((class & EXPONENT_MASK) == EXPONENT_MASK)
        return false;
    add_units(sum, class, units);
    return true;
}

static void add_through_bins(struct accumulator *sum, const double *values, size_t count)
{
    uint64_t bins[BINS] = {0};
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of_double(values[i]);
        uint64_t units = bins[class_of(bits)] + significand_of(bits);
        if (UNLIKELY(units > INT64_MAX)) {
            finite &= empty_bin(sum, class_of(bits), units);
            units = 0;
        }
        bins[class_of(bits)] = units;
    }
    for (unsigned class = 0; class < BINS; class ++)
        if (bins[class])
            finite &= empty_bin(sum, class, bins[class]);

    /* If there was an infinity or a NaN, add the values again one by one to set the right flags.
     * The digits of a sum that is not finite do not matter, so adding twice does no harm. */
    for (size_t i = 0; !finite && i < count; i++)
        accumulator_add(sum, values[i]);
    for (size_t i = 0; !sum->other_than_minus_zero && i < count; i++)
        *(bits_of_double(values[i]) == DOUBLE_SIGN ? &sum->minus_zero
                                                   : &sum->other_than_minus_zero) = 1;
}

void accumulator_add_array(struct accumulator *sum, const double *values, size_t count)
{
    const size_t between_carries = (size_t)1 << 29;
    /* Clearing and reading the bins costs about as much as adding BINS / 4 values without them. */
    if (count < BINS / 4) {
        for (size_t i = 0; i < count; i++)
            accumulator_add(sum, values[i]);
        normalise(sum->digits);
        return;
    }
    for (size_t done = 0; done < count; done += between_carries) {
        add_through_bins(sum, values + done, smaller(count - done, between_carries));
        normalise(sum->digits);
    }
}

/* A floating-point format to round to. */
struct format {
    int precision;                /* the bits of the significand, with the implied one */
    int least_place;              /* which bit of the accumulator equals the smallest subnormal */
    uint64_t infinity, nan, sign; /* bit patterns */
};

/* Returns the 64 bits from bit `place` upwards. The digits must be normalised. */
static uint64_t bits_from(const int64_t *digits, int place)
{
    unsigned __int128 bits = 0;
    for (int i = place / DIGIT_BITS + 2; i >= place / DIGIT_BITS; i--)
        bits = bits << DIGIT_BITS | (i < ACCUMULATOR_DIGITS ? (uint64_t)digits[i] : 0);
    return (uint64_t)(bits >> place % DIGIT_BITS);
}

static bool any_bit_below(const int64_t *digits, int place)
{
    int64_t any = digits[place / DIGIT_BITS] & ((INT64_C(1) << place % DIGIT_BITS) - 1);
    for (int i = 0; i < place / DIGIT_BITS; i++)
        any |= digits[i];
    return any != 0;
}

/* Rounds normalised digits, which must not be negative, to nearest even. Returns the result's bits
 * in that format. */
static uint64_t round_magnitude(const int64_t *digits, const struct format *format)
{
    int top = ACCUMULATOR_DIGITS - 1;
    while (top >= 0 && digits[top] == 0)
        top--;
    if (top < 0)
        return 0;
    int length = top * DIGIT_BITS + 64 - __builtin_clzll((uint64_t)digits[top]);
    int last = length - format->precision;
    if (last < format->least_place)
        last = format->least_place;

    uint64_t significand = bits_from(digits, last);
    if (last > 0 && bits_from(digits, last - 1) & 1)
        significand += significand & 1 || any_bit_below(digits, last - 1);
    /* The leading one, and any carry out of the rounding, add themselves to the exponent field. */
    uint64_t bits =
        ((uint64_t)(last - format->least_place) << (format->precision - 1)) + significand;
    return bits < format->infinity ? bits : format->infinity;
}

static uint64_t round_to(const struct accumulator *sum, const struct format *format)
{
    if (sum->nan || (sum->plus_infinity && sum->minus_infinity))
        return format->nan;
    if (sum->plus_infinity || sum->minus_infinity)
        return format->infinity | (sum->minus_infinity ? format->sign : 0);
    if (!sum->other_than_minus_zero)
        return sum->minus_zero ? format->sign : 0;

    int64_t digits[ACCUMULATOR_DIGITS];
    memcpy(digits, sum->digits, sizeof digits);
    normalise(digits);
    if (digits[ACCUMULATOR_DIGITS - 1] >= 0)
        return round_magnitude(digits, format);
    for (int i = 0; i < ACCUMULATOR_DIGITS; i++)
        digits[i] = -digits[i];
    normalise(digits);
    return format->sign | round_magnitude(digits, format);
}

double accumulator_round(const struct accumulator *sum)
{
    static const struct format format = {DBL_MANT_DIG, 0, DOUBLE_INFINITY, DOUBLE_NAN, DOUBLE_SIGN};
    return double_of_bits(round_to(sum, &format));
}

float accumulator_round_float(const struct accumulator *sum)
{
    static const struct format format = {FLT_MANT_DIG, 1074 - 149, FLOAT_INFINITY, FLOAT_NAN,
                                         1U << 31};
    return float_of_bits((uint32_t)round_to(sum, &format));
}

uint16_t accumulator_round_half(const struct accumulator *sum, bool is_bfloat16)
{
    static const struct format float16 = {11, 1074 - 24, FLOAT16_INFINITY, FLOAT16_NAN, 1U << 15};
    static const struct format bfloat16 = {8, 1074 - 133, BFLOAT16_INFINITY, BFLOAT16_NAN,
                                           1U << 15};
    return (uint16_t)round_to(sum, is_bfloat16 ? &bfloat16 : &float16);
}

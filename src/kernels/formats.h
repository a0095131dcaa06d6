/* The bit patterns of the binary floating-point formats, and conversions between float and the two
 * 16-bit formats. Narrowing rounds to nearest even, and turns every NaN into the format's positive
 * quiet NaN. */
#ifndef CHOIR_KERNELS_FORMATS_H
#define CHOIR_KERNELS_FORMATS_H

#include <stdint.h>
#include <string.h>

#define FLOAT16_INFINITY 0x7c00
#define FLOAT16_NAN 0x7e00
#define BFLOAT16_INFINITY 0x7f80
#define BFLOAT16_NAN 0x7fc0
#define FLOAT_INFINITY 0x7f800000
#define FLOAT_NAN 0x7fc00000
#define DOUBLE_INFINITY 0x7ff0000000000000
#define DOUBLE_NAN 0x7ff8000000000000
#define DOUBLE_SIGN 0x8000000000000000

#define REINTERPRET(name, to, from)             \
    static inline to name(from value)           \
    {                                           \
        to result;                              \
        memcpy(&result, &value, sizeof result); \
        return result;                          \
    }

REINTERPRET(bits_of_float, uint32_t, float)
REINTERPRET(float_of_bits, float, uint32_t)
REINTERPRET(bits_of_double, uint64_t, double)
REINTERPRET(double_of_bits, double, uint64_t)

/* Returns value / 2^shift, rounded to nearest even. The shift is from 1 to 31, and value + 2^(shift
 * - 1) must not overflow. */
static inline uint32_t shift_to_even(uint32_t value, uint32_t shift)
{
    return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

static inline float float_of_bfloat16(uint16_t bits)
{
    return float_of_bits((uint32_t)bits << 16);
}

static inline uint16_t bfloat16_of_float(float value)
{
    return value != value ? BFLOAT16_NAN : (uint16_t)shift_to_even(bits_of_float(value), 16);
}

/* The exponent biases of float and float16 differ by this much, in float's exponent field. */
#define FLOAT16_REBIAS ((127U - 15U) << 23)

static inline float float_of_float16(uint16_t bits)
{
    uint32_t sign = (bits & 0x8000U) << 16, magnitude = bits & 0x7fffU;
    if (magnitude >= FLOAT16_INFINITY)
        return float_of_bits(sign | FLOAT_INFINITY | magnitude << 13);
    if (magnitude < 0x400)
        return float_of_bits(sign | bits_of_float((float)magnitude * 0x1p-24F));
    return float_of_bits(sign | ((magnitude << 13) + FLOAT16_REBIAS));
}

static inline uint16_t float16_of_float(float value)
{
    uint32_t sign = bits_of_float(value) >> 16 & 0x8000, magnitude = bits_of_float(value) << 1 >> 1;
    if (magnitude > FLOAT_INFINITY)
        return FLOAT16_NAN;
    if (magnitude >= bits_of_float(0x1p16F))
        return (uint16_t)(sign | FLOAT16_INFINITY);
    if (magnitude >= bits_of_float(0x1p-14F))
        return (uint16_t)(sign | shift_to_even(magnitude - FLOAT16_REBIAS, 13));
    if (magnitude < bits_of_float(0x1p-25F))
        return (uint16_t)sign;
    uint32_t significand = (magnitude & 0x7fffff) | 0x800000;
    return (uint16_t)(sign | shift_to_even(significand, 126 - (magnitude >> 23)));
}

#endif

/* Implements oracle.h with plain scalar arithmetic in 128 bits. */
#include "oracle.h"

#include "base/arithmetic.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Binary128 holds every other format's values, and but for long double rounds their sums and
 * products so finely that rounding again is harmless. */
#ifdef __SIZEOF_FLOAT128__
typedef __float128 real;
#else
typedef long double real;
#endif
typedef __int128 whole;
typedef unsigned __int128 bits;

enum kind {
    SIGNED,
    UNSIGNED,
    REAL,
    COMPLEX,
    PAIR
};

static const struct shape {
    enum kind kind;
    size_t size;                /* of a single number */
    enum element first, second; /* of a complex number or pair */
} shapes[ELEMENTS] = {
    [ELEMENT_INT8] = {SIGNED, .size = 1},
    [ELEMENT_INT16] = {SIGNED, .size = 2},
    [ELEMENT_INT32] = {SIGNED, .size = 4},
    [ELEMENT_INT64] = {SIGNED, .size = 8},
    [ELEMENT_INT128] = {SIGNED, .size = 16},
    [ELEMENT_UINT8] = {UNSIGNED, .size = 1},
    [ELEMENT_UINT16] = {UNSIGNED, .size = 2},
    [ELEMENT_UINT32] = {UNSIGNED, .size = 4},
    [ELEMENT_UINT64] = {UNSIGNED, .size = 8},
    [ELEMENT_FLOAT16] = {REAL, .size = 2},
    [ELEMENT_BFLOAT16] = {REAL, .size = 2},
    [ELEMENT_FLOAT] = {REAL, .size = 4},
    [ELEMENT_DOUBLE] = {REAL, .size = 8},
    [ELEMENT_LONG_DOUBLE] = {REAL, .size = 16},
    [ELEMENT_FLOAT128] = {REAL, .size = 16},
    [ELEMENT_COMPLEX_FLOAT] = {COMPLEX, 0, ELEMENT_FLOAT, ELEMENT_FLOAT},
    [ELEMENT_COMPLEX_DOUBLE] = {COMPLEX, 0, ELEMENT_DOUBLE, ELEMENT_DOUBLE},
    [ELEMENT_COMPLEX_LONG_DOUBLE] = {COMPLEX, 0, ELEMENT_LONG_DOUBLE, ELEMENT_LONG_DOUBLE},
    [ELEMENT_COMPLEX_FLOAT128] = {COMPLEX, 0, ELEMENT_FLOAT128, ELEMENT_FLOAT128},
    [ELEMENT_SHORT_INT] = {PAIR, 0, ELEMENT_INT16, ELEMENT_INT32},
    [ELEMENT_INT_INT] = {PAIR, 0, ELEMENT_INT32, ELEMENT_INT32},
    [ELEMENT_LONG_INT] = {PAIR, 0, ELEMENT_INT64, ELEMENT_INT32},
    [ELEMENT_FLOAT_INT] = {PAIR, 0, ELEMENT_FLOAT, ELEMENT_INT32},
    [ELEMENT_DOUBLE_INT] = {PAIR, 0, ELEMENT_DOUBLE, ELEMENT_INT32},
    [ELEMENT_LONG_DOUBLE_INT] = {PAIR, 0, ELEMENT_LONG_DOUBLE, ELEMENT_INT32},
    [ELEMENT_FLOAT_FLOAT] = {PAIR, 0, ELEMENT_FLOAT, ELEMENT_FLOAT},
    [ELEMENT_DOUBLE_DOUBLE] = {PAIR, 0, ELEMENT_DOUBLE, ELEMENT_DOUBLE},
};

union number {
    uint16_t half;
    float single;
    double twice;
    long double extended;
    real quadruple;
};

uint64_t random_next(uint64_t *seed)
{
    uint64_t mixed = *seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

static void print_element(const char *label, const unsigned char *bytes, size_t size)
{
    fputs(label, stderr);
    while (size--)
        fprintf(stderr, "%02x", bytes[size]);
}

bool same_elements(const void *got, const void *right, size_t count, size_t size, const char *what,
                   ...)
{
    if (memcmp(got, right, count * size) == 0)
        return true;
    const unsigned char *a = got, *b = right;
    size_t i = 0;
    while (memcmp(a + i * size, b + i * size, size) == 0)
        i++;
    va_list arguments;
    va_start(arguments, what);
    vfprintf(stderr, what, arguments);
    va_end(arguments);
    fprintf(stderr, ": element %zu of %zu", i, count);
    print_element(" is 0x", a + i * size, size);
    print_element(", not 0x", b + i * size, size);
    fputc('\n', stderr);
    return false;
}

size_t oracle_size(enum element element)
{
    const struct shape *shape = &shapes[element];
    return shape->size ? shape->size : shapes[shape->first].size + shapes[shape->second].size;
}

bool oracle_defines(enum operation operation, enum element element)
{
    switch (shapes[element].kind) {
    case REAL:
        return operation <= OPERATION_MAX;
    case COMPLEX:
        return operation <= OPERATION_PROD;
    case PAIR:
        return operation >= OPERATION_MINLOC;
    default:
        return operation < OPERATION_MINLOC;
    }
}

static bool is_negative(real value)
{
    return signbit((double)value);
}

static int half_fraction_bits(enum element element)
{
    return element == ELEMENT_FLOAT16 ? 10 : 7;
}

static double decode_half(int fraction_bits, uint16_t half)
{
    int all_ones = 0x7fff >> fraction_bits, exponent = (half & 0x7fff) >> fraction_bits;
    double value = ldexp(half & ((1 << fraction_bits) - 1), -fraction_bits);
    if (exponent == all_ones)
        value = value == 0 ? INFINITY : NAN;
    else
        value =
            exponent ? ldexp(1 + value, exponent - all_ones / 2) : ldexp(value, 1 - all_ones / 2);
    return half & 0x8000 ? -value : value;
}

static uint16_t encode_half(int fraction_bits, double value)
{
    int all_ones = 0x7fff >> fraction_bits, bias = all_ones / 2, sign = signbit(value) ? 0x8000 : 0;
    int infinity = all_ones << fraction_bits;
    if (isnan(value))
        return (uint16_t)(infinity | 1 << (fraction_bits - 1));
    if (fabs(value) >= ldexp(2, bias))
        return (uint16_t)(sign | infinity);
    int exponent = fabs(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(value);
    int units = (int)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction_bits) + units));
}

static whole read_whole(enum element element, const void *from)
{
    size_t spare = (128 - 8 * shapes[element].size) % 128;
    bits value = 0;
    memcpy(&value, from, shapes[element].size);
    return shapes[element].kind == SIGNED ? (whole)(value << spare) >> spare : (whole)value;
}

static real read_real(enum element element, const void *from)
{
    union number number;
    memcpy(&number, from, shapes[element].size);
    switch (element) {
    case ELEMENT_FLOAT16:
    case ELEMENT_BFLOAT16:
        return decode_half(half_fraction_bits(element), number.half);
    case ELEMENT_FLOAT:
        return number.single;
    case ELEMENT_DOUBLE:
        return number.twice;
    case ELEMENT_LONG_DOUBLE:
        return number.extended;
    case ELEMENT_FLOAT128:
        return number.quadruple;
    default:
        return (real)read_whole(element, from);
    }
}

static size_t value_bytes(enum element element)
{
    return element == ELEMENT_LONG_DOUBLE && LDBL_MANT_DIG == 64 ? 10 : shapes[element].size;
}

static void write_real(enum element element, void *to, real value)
{
    union number number;
    value = value == value ? value : NAN;
    if (shapes[element].kind != REAL)
        memcpy(&number, &(whole){(whole)value}, sizeof(whole));
    else if (element == ELEMENT_FLOAT)
        number.single = (float)value;
    else if (element == ELEMENT_DOUBLE)
        number.twice = (double)value;
    else if (element == ELEMENT_LONG_DOUBLE)
        number.extended = (long double)value;
    else if (element == ELEMENT_FLOAT128)
        number.quadruple = value;
    else
        number.half = encode_half(half_fraction_bits(element), (double)value);
    memset(to, 0, shapes[element].size);
    memcpy(to, &number, value_bytes(element));
}

long double oracle_read(enum element element, const void *from)
{
    return (long double)read_real(element, from);
}

void oracle_write(enum element element, void *to, long double value)
{
    write_real(element, to, value);
}

static void fill_wild(enum element element, unsigned char *to, uint64_t *seed)
{
    static const double special[] = {0.0, -0.0, 1, -1, 2, INFINITY, -INFINITY, NAN};
    size_t size = shapes[element].size, top = value_bytes(element) - 1;
    uint64_t dice = random_next(seed), noise[] = {random_next(seed), random_next(seed)};
    unsigned char sign = (unsigned char)(dice >> 8 & 0x80);
    memcpy(to, noise, size);
    if (dice % 8 == 0) { /* the largest integer or -1; a NaN with a payload */
        memset(to + size / 2, 0xff, size - size / 2);
        memset(to, 0xff, shapes[element].kind == REAL ? 0 : size);
        to[top] = (unsigned char)(to[top] ^ sign);
    } else if (dice % 8 == 1) { /* zero or the least integer; a subnormal */
        memset(to, 0, size);
        to[0] = (unsigned char)(dice >> 16 & 3);
        to[top] |= sign;
    } else if (shapes[element].kind == REAL && dice % 8 < 6) {
        real ordinary = (real)(int64_t)noise[0] / 0x1p62 / 3;
        write_real(element, to, dice % 8 < 4 ? special[(dice >> 16) % LENGTH(special)] : ordinary);
    }
    if (top + 1 < size) { /* x87 stores the leading digit, and has padding */
        to[7] = (unsigned char)(to[8] || to[9] & 0x7f ? to[7] | 0x80 : to[7] & 0x7f);
        memcpy(to + top + 1, &dice, size - top - 1);
    }
}

void oracle_fill_wild(enum element element, void *out, size_t count, uint64_t *seed)
{
    const struct shape *shape = &shapes[element];
    for (unsigned char *to = out; count--; to += oracle_size(element)) {
        fill_wild(shape->size ? element : shape->first, to, seed);
        if (shape->kind == COMPLEX)
            fill_wild(shape->second, to + shapes[shape->first].size, seed);
        if (shape->kind == PAIR)
            write_real(shape->second, to + shapes[shape->first].size,
                       (int)(random_next(seed) % 5) - 2);
    }
}

void oracle_fill_tame(enum element element, void *out, size_t count, uint64_t *seed)
{
    static const int values[] = {-2, -1, 1, 2};
    const struct shape *shape = &shapes[element];
    if (shape->kind != REAL && shape->kind != COMPLEX) {
        oracle_fill_wild(element, out, count, seed);
        return;
    }
    for (char *to = out; count--; to += oracle_size(element)) {
        int value = values[random_next(seed) % LENGTH(values)];
        write_real(shape->size ? element : shape->first, to, value);
        /* Multiples of 2 + i, whose powers have no zero part, with its order-dependent sign. */
        if (shape->kind == COMPLEX)
            write_real(shape->second, to + shapes[shape->first].size, value / 2.0);
    }
}

static whole combine_wholes(enum operation operation, whole a, whole b)
{
    const whole results[] = {
        [OPERATION_SUM] = (whole)((bits)a + (bits)b),
        [OPERATION_PROD] = (whole)((bits)a * (bits)b),
        [OPERATION_MIN] = a <= b ? a : b,
        [OPERATION_MAX] = a >= b ? a : b,
        [OPERATION_LAND] = a != 0 && b != 0,
        [OPERATION_LOR] = a != 0 || b != 0,
        [OPERATION_LXOR] = (a != 0) + (b != 0) == 1,
        [OPERATION_BAND] = a & b,
        [OPERATION_BOR] = a | b,
        [OPERATION_BXOR] = a ^ b,
    };
    return results[operation];
}

/* Rounded to the element's format. */
static real combine_reals(enum operation operation, enum element element, real a, real b)
{
    if (operation == OPERATION_MIN || operation == OPERATION_MAX) {
        bool a_less = a < b || (a == b && is_negative(a));
        return a != a || b != b ? NAN : a_less == (operation == OPERATION_MIN) ? a : b;
    }
    if (element == ELEMENT_LONG_DOUBLE)
        return operation == OPERATION_SUM ? (long double)a + (long double)b
                                          : (long double)a * (long double)b;
    union number number;
    write_real(element, &number, operation == OPERATION_SUM ? a + b : a * b);
    return read_real(element, &number);
}

static void combine_complex(enum operation operation, enum element part, char *to, const char *left,
                            const char *right)
{
    size_t size = shapes[part].size;
    real a = read_real(part, left), b = read_real(part, left + size);
    real c = read_real(part, right), d = read_real(part, right + size);
    real terms[] = {a, c, b, d};
    if (operation == OPERATION_PROD) {
        terms[0] = combine_reals(operation, part, a, c);
        terms[1] = -combine_reals(operation, part, b, d);
        terms[2] = combine_reals(operation, part, a, d);
        terms[3] = combine_reals(operation, part, b, c);
    }
    write_real(part, to, combine_reals(OPERATION_SUM, part, terms[0], terms[1]));
    write_real(part, to + size, combine_reals(OPERATION_SUM, part, terms[2], terms[3]));
}

static void combine_pairs(enum operation operation, const struct shape *shape, char *to,
                          const char *left, const char *right)
{
    size_t size = shapes[shape->first].size;
    real a = read_real(shape->first, left), i = read_real(shape->second, left + size);
    real b = read_real(shape->first, right), j = read_real(shape->second, right + size);
    real best = combine_reals(operation == OPERATION_MINLOC ? OPERATION_MIN : OPERATION_MAX,
                              shape->first, a, b);
    bool a_best = a == best || a != a, b_best = b == best || b != b;
    bool take_a = a_best && (!b_best || i < j);
    write_real(shape->first, to, i == j ? best : take_a ? a : b);
    write_real(shape->second, to + size, take_a ? i : j);
}

void oracle_combine(enum operation operation, enum element element, void *out, const void *left,
                    const void *right, size_t count)
{
    const struct shape *shape = &shapes[element];
    for (size_t at = 0; count--; at += oracle_size(element)) {
        char *to = (char *)out + at;
        const char *a = (const char *)left + at, *b = (const char *)right + at;
        if (shape->kind == PAIR) {
            combine_pairs(operation, shape, to, a, b);
        } else if (shape->kind == COMPLEX) {
            combine_complex(operation, shape->first, to, a, b);
        } else if (shape->kind == REAL) {
            write_real(
                element, to,
                combine_reals(operation, element, read_real(element, a), read_real(element, b)));
        } else {
            whole result =
                combine_wholes(operation, read_whole(element, a), read_whole(element, b));
            memcpy(to, &result, shape->size);
        }
    }
}

void oracle_wide_sum(enum element element, void *out, const void *const *inputs,
                     size_t operand_count, size_t count)
{
    for (size_t at = 0; at < 2 * count; at += 2) {
        float sum = -0.0F;
        for (size_t operand = 0; operand < operand_count; operand++)
            sum += (float)read_real(element, (const char *)inputs[operand] + at);
        write_real(element, (char *)out + at, sum);
    }
}

/* Computes the sequences of inputs and of expected sums. All values are integers, so the sums are
 * computed exactly in 128 bits and converted to the element type at the end. */
#include "measure/pattern.h"

#include "base/arithmetic.h"
#include "measure/job.h"

#include <float.h>
#include <string.h>

__extension__ typedef __int128 wide;

enum {
    RANK_STEP = 397, /* each rank's input starts this many values after the previous rank's */
    EXPONENTS = 10   /* values for exact sums are scaled by 2^0 to 2^(EXPONENTS - 1) */
};

static const struct {
    size_t size;
    int digits; /* the most bits that a value's magnitude may have */
} types[] = {
    [TYPE_DOUBLE] = {8, DBL_MANT_DIG}, [TYPE_FLOAT] = {4, FLT_MANT_DIG}, [TYPE_INT] = {4, 30},
    [TYPE_FLOAT16] = {2, 11},          [TYPE_BFLOAT16] = {2, 8},         [TYPE_BYTE] = {1, 8}};

size_t type_size(enum value_type type)
{
    return types[type].size;
}

/* Returns the input at this index of the sequence. Unless it is for an exact sum or a byte, its
 * range shrinks with the number of ranks, so that sums fit in the type's digits. */
static int64_t value_at(size_t place, enum value_type type, bool exact)
{
    uint64_t bits = scramble(place % PERIOD);
    uint64_t most = ((uint64_t)1 << types[type].digits) - 1;
    if (!exact && type != TYPE_BYTE)
        most = larger(1, most / (size_t)job.ranks);
    int64_t value = (int64_t)(bits % (2 * most + 1)) - (int64_t)most;
    return exact ? value * (1 << scramble(bits) % EXPONENTS) : value;
}

/* Converts a float to float16 or bfloat16. The value must be an integer that the format holds
 * exactly. */
static uint16_t narrow(float value, enum value_type type)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type == TYPE_BFLOAT16 || value == 0)
        return (uint16_t)(bits >> 16);
    const uint32_t bias_gap = 127 - 15;
    return (uint16_t)((bits >> 16 & 0x8000) | ((bits >> 13 & 0x3ffff) - (bias_gap << 10)));
}

/* Stores a value in both periods of the sequence. Converting the integer rounds once, to nearest
 * even, as an exact sum must. */
static void store(struct sequence *sequence, size_t place, enum value_type type, wide value)
{
    union {
        double as_double;
        float as_float;
        int as_int;
        uint16_t as_half;
        unsigned char as_byte;
    } element;
    if (type == TYPE_DOUBLE)
        element.as_double = (double)value;
    else if (type == TYPE_FLOAT)
        element.as_float = (float)value;
    else if (type == TYPE_INT)
        element.as_int = (int)value;
    else if (type == TYPE_BYTE)
        element.as_byte = (unsigned char)value;
    else
        element.as_half = narrow((float)value, type);
    memcpy(sequence->bytes + place * sequence->element, &element, sequence->element);
    memcpy(sequence->bytes + (place + PERIOD) * sequence->element, &element, sequence->element);
}

size_t pattern_start(size_t call, int rank)
{
    return call + (size_t)rank * RANK_STEP;
}

void pattern_make(struct pattern *pattern, enum value_type type, bool exact, int summed)
{
    pattern->inputs.element = pattern->sums.element = type_size(type);
    wide sum = 0;
    for (int rank = 0; rank < summed; rank++)
        sum += value_at(pattern_start(0, rank), type, exact);
    /* The loop visits the indices RANK_STEP apart, which reaches them all because PERIOD is prime.
     * From one to the next, the sum loses its first term and gains a new last one. */
    for (size_t i = 0, place = 0; i < PERIOD; i++, place = pattern_start(place, 1) % PERIOD) {
        int64_t value = value_at(place, type, exact);
        store(&pattern->inputs, place, type, value);
        store(&pattern->sums, place, type, sum);
        sum += (wide)value_at(pattern_start(place, summed), type, exact) - value;
    }
}

double pattern_total(size_t count)
{
    wide total = 0;
    for (size_t place = 0; place < PERIOD; place++)
        total += (wide)value_at(place, TYPE_DOUBLE, true) *
                 (wide)(count / PERIOD + (place < count % PERIOD));
    return (double)total;
}

void sequence_write(const struct sequence *sequence, size_t start, void *buffer, size_t bytes)
{
    const unsigned char *source = sequence->bytes + start % PERIOD * sequence->element;
    size_t period = PERIOD * sequence->element;
    for (size_t done = 0; done < bytes; done += period)
        memcpy((char *)buffer + done, source, smaller(period, bytes - done));
}

size_t sequence_compare(const struct sequence *sequence, size_t start, const void *buffer,
                        size_t bytes)
{
    const unsigned char *right = sequence->bytes + start % PERIOD * sequence->element;
    size_t period = PERIOD * sequence->element;
    for (size_t done = 0; done < bytes; done += period) {
        const unsigned char *found = (const unsigned char *)buffer + done;
        if (memcmp(found, right, smaller(period, bytes - done)) == 0)
            continue;
        size_t offset = 0;
        while (found[offset] == right[offset])
            offset++;
        return done + offset;
    }
    return bytes;
}

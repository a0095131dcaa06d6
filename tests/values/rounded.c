/* Implements rounded.h. */
#include "rounded.h"

#include <math.h>
#include <mpfr.h>

/* Rounded to odd, so that rounding once more, to 16 bits, gives the nearest. */
static double odd_double(const mpfr_t sum)
{
    union {
        double value;
        uint64_t bits;
    } number = {mpfr_get_d(sum, MPFR_RNDZ)};
    number.bits |= mpfr_number_p(sum) && mpfr_cmp_d(sum, number.value);
    return mpfr_nan_p(sum) ? NAN : number.value;
}

void rounded_sums(enum element element, void *out, const void *arrays, size_t operand_count,
                  size_t count)
{
    /* Enough bits that no addition rounds. */
    mpfr_t sum;
    mpfr_init2(sum, 2200);
    for (size_t i = 0; i < count; i++) {
        mpfr_set_zero(sum, 1);
        for (size_t operand = 0; operand < operand_count; operand++) {
            double term = (double)oracle_read(
                element, (const char *)arrays + (operand * count + i) * oracle_size(element));
            if (operand == 0)
                mpfr_set_d(sum, term, MPFR_RNDN);
            else
                mpfr_add_d(sum, sum, term, MPFR_RNDN);
        }
        if (element == ELEMENT_FLOAT)
            ((float *)out)[i] = mpfr_nan_p(sum) ? NAN : mpfr_get_flt(sum, MPFR_RNDN);
        else if (element == ELEMENT_DOUBLE)
            ((double *)out)[i] = mpfr_nan_p(sum) ? NAN : mpfr_get_d(sum, MPFR_RNDN);
        else
            oracle_write(element, (uint16_t *)out + i, odd_double(sum));
    }
    mpfr_clear(sum);
}

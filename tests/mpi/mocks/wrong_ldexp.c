/* Stands for any fault that makes one rank choose otherwise than the rest. choir works out the
 * network's figures with this function. */
#include <math.h>

double ldexp(double value, int exponent)
{
    (void)exponent;
    return value;
}

/* Stands for any fault that makes one rank choose otherwise than the rest. choir works out the
 * network's figures with this function. To this rank messages then seem to cost nothing, so it
 * shares out the arithmetic of sums that are far too short for that on any real network. */
#include <math.h>

double ldexp(double value, int exponent)
{
    (void)exponent;
    return value * 0x1p-60;
}

/* Preloaded on one rank, this stands for any fault that makes that rank choose another algorithm
 * than the rest. choir works out the network's figures with ldexp(). To this rank messages then
 * seem to cost nothing, so it divides among the ranks the arithmetic of sums that are far too short
 * for that on any real network. */
#include <math.h>

double ldexp(double value, int exponent)
{
    (void)exponent;
    return value * 0x1p-60;
}

#include "select/compare.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The host is what the user had, so a smaller gain speaks for it. */
double compare_margin(const struct algorithm *challenger)
{
    return challenger->runner == RUN_HOST ? 1.01 : 1.03;
}

/* The most rounds that a winner may lose, such that an equal rival does as well less than once in
 * 25 times. Negative if not even a clean sweep would tell. */
static int excusable_losses(int rounds)
{
    int losses = -1;
    double chance = ldexp(1, -rounds);
    double sum = chance;
    while (sum < 0.04) {
        losses++;
        chance *= (double)(rounds - losses) / (losses + 1);
        sum += chance;
    }
    return losses;
}

struct comparison compare_gains(double *gains, int rounds, const struct algorithm *challenger)
{
    struct comparison comparison = {0, 0, INFINITY, false, false};
    qsort(gains, (size_t)rounds, sizeof *gains, ascending);
    comparison.gain = gains[(rounds - 1) / 2];
    int losses = excusable_losses(rounds);
    if (losses < 0)
        return comparison;
    double margin = compare_margin(challenger);
    comparison.least = gains[losses];
    comparison.most = gains[rounds - 1 - losses];
    comparison.clear = comparison.least > 1 && comparison.gain > margin;
    comparison.is_over = comparison.least > margin || comparison.most < margin;
    return comparison;
}

/* The one-sided sign test that decides races. A win needs a significance of 4%, and a proof
 * 0.4%. */
#include "race/sign_test.h"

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

/* The host is what the program would use without choir, so a smaller gain is enough for it. */
double compare_margin(const struct algorithm *challenger)
{
    return challenger->runner == RUN_HOST ? 1.01 : 1.03;
}

/* Returns the most rounds that a challenger may lose and still pass the test: one that is only as
 * fast as its rival would do so well with a probability below `significance`. Returns -1 if there
 * are so few rounds that even winning all of them would not pass. */
static int allowed_losses(int rounds, double significance)
{
    int losses = -1;
    double chance = ldexp(1, -rounds);
    double sum = chance;
    while (sum < significance) {
        losses++;
        chance *= (double)(rounds - losses) / (losses + 1);
        sum += chance;
    }
    return losses;
}

struct comparison compare_gains(double *gains, int rounds, const struct algorithm *challenger)
{
    qsort(gains, (size_t)rounds, sizeof *gains, ascending);
    double gain = gains[(rounds - 1) / 2], margin = compare_margin(challenger);
    int losses = allowed_losses(rounds, 0.04), losses_for_proof = allowed_losses(rounds, 0.004);
    if (losses < 0)
        return (struct comparison){.gain = gain};
    double least = gains[losses], most = gains[rounds - 1 - losses];
    return (struct comparison){.gain = gain,
                               .clear = least > 1 && gain > margin,
                               .is_proven = losses_for_proof >= 0 &&
                                            gains[losses_for_proof] > 1.05 && gain > 1.1,
                               .is_over = least > margin || most < margin};
}

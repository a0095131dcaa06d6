/* The clock for time limits, which adds up the gaps between its readings and caps each of them. */
#include "os/clock.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    LONGEST_GAP_IN_MICROSECONDS = 250000
};

double clock_running_seconds(void)
{
    static _Atomic int64_t latest, running = 1;
    int64_t now = (int64_t)(1e6 * clock_coarse_seconds());
    int64_t before = atomic_load_explicit(&latest, memory_order_relaxed);
    /* If several threads read the clock at once, only the one whose exchange succeeds adds the
     * gap. */
    if (now > before && atomic_compare_exchange_strong(&latest, &before, now))
        running +=
            now - before < LONGEST_GAP_IN_MICROSECONDS ? now - before : LONGEST_GAP_IN_MICROSECONDS;
    return 1e-6 * (double)running;
}

/* Rings a doorbell and sleeps on one, with Linux futexes. */
#include "shm/doorbell.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void doorbell_ring(struct doorbell *doorbell, enum sleeper sleeper)
{
    /* This includes a release, which pairs with the acquire in doorbell_ticket(). */
    atomic_fetch_add(&doorbell->rings[sleeper], 1);
    syscall(SYS_futex, &doorbell->rings[sleeper], FUTEX_WAKE, INT_MAX);
}

bool doorbell_sleep(struct doorbell *doorbell, enum sleeper sleeper, uint32_t ticket,
                    double seconds)
{
    bool has_limit = seconds < INFINITY;
    long nanoseconds = has_limit ? (long)(1e9 * seconds) : 0;
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, &doorbell->rings[sleeper], FUTEX_WAIT, ticket, has_limit ? &limit : NULL);
    return doorbell_ticket(doorbell, sleeper) != ticket;
}

void doorbell_wake_helper(struct doorbell *doorbell, uint64_t *visits)
{
    uint64_t before = *visits, now = *visits = atomic_load(&doorbell->visits);
    bool is_away = now == before && now % 2 == 0 && !doorbell->asleep;
    /* Of several peers that notice the same absence, the exchange lets only one ring. */
    if (is_away && doorbell->called_at != now && atomic_exchange(&doorbell->called_at, now) != now)
        doorbell_ring(doorbell, HELPER_SLEEPS);
}

#include "shm/bell.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void bell_ring(struct bell *bell, enum sleeper sleeper)
{
    atomic_fetch_add(&bell->rings[sleeper], 1);
    syscall(SYS_futex, &bell->rings[sleeper], FUTEX_WAKE, INT_MAX);
}

bool bell_sleep(struct bell *bell, enum sleeper sleeper, uint32_t ticket, double seconds)
{
    bool has_limit = seconds < INFINITY;
    long nanoseconds = has_limit ? (long)(1e9 * seconds) : 0;
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    syscall(SYS_futex, &bell->rings[sleeper], FUTEX_WAIT, ticket, has_limit ? &limit : NULL);
    return bell_ticket(bell, sleeper) != ticket;
}

void bell_call_helper(struct bell *bell, uint64_t *visits)
{
    uint64_t before = *visits, now = *visits = atomic_load(&bell->visits);
    bool is_away = now == before && now % 2 == 0 && !bell->asleep;
    if (is_away && bell->called_at != now && atomic_exchange(&bell->called_at, now) != now)
        bell_ring(bell, HELPER_SLEEPS);
}

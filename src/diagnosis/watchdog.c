#include "diagnosis/watchdog.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "diagnosis/timeout.h"

/* The ranks cannot tell each other who speaks, so they give up in turn, and the launcher has time
 * to end the rest. */
static void *keep_time(void *state)
{
    enum {
        MILLISECONDS_BETWEEN_LOOKS = 100,
        SECONDS_BETWEEN_TURNS = 2
    };
    struct watchdog *watchdog = state;
    size_t turn = log2_above((size_t)watchdog->rank + 1);
    double since = clock_running_seconds() + (double)(SECONDS_BETWEEN_TURNS * turn);
    while (!thread_await(&watchdog->stopped, MILLISECONDS_BETWEEN_LOOKS))
        if (timeout_has_passed(since))
            timeout_expire_alone(watchdog->call);
    return NULL;
}

void watchdog_start(struct watchdog *watchdog, const char *call, int rank)
{
    *watchdog = (struct watchdog){.call = call, .rank = rank};
    /* At a site nothing ends the rest, so only ranks 0, 1, 2, 4, ... have a turn. */
    if (job.settings.site && rank & (rank - 1))
        return;
    sem_init(&watchdog->stopped, 0, 0);
    watchdog->runs = thread_spawn(&watchdog->thread, keep_time, watchdog);
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog->runs)
        return;
    sem_post(&watchdog->stopped);
    pthread_join(watchdog->thread, NULL);
}

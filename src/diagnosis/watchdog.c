/* The thread that times a blocking call of the host. */
#include "diagnosis/watchdog.h"

#include "base/arithmetic.h"
#include "diagnosis/timeout.h"
#include "os/clock.h"
#include "os/thread.h"

struct timer {
    const struct watchdog *owner;
    const char *call;
    int rank;
    pthread_t thread;
    sem_t stopped;
};

/* The ranks cannot agree on who prints the message. So they time out in turns, the higher ranks
 * later, and the launcher has time to end the rest after the first has exited. */
static void *keep_time(void *state)
{
    enum {
        MILLISECONDS_BETWEEN_CHECKS = 100,
        SECONDS_BETWEEN_TURNS = 2
    };
    struct timer *timer = state;
    size_t turn = log2_above((size_t)timer->rank + 1);
    double since = clock_running_seconds() + (double)(SECONDS_BETWEEN_TURNS * turn);
    while (!timeout_has_passed(since))
        if (thread_await(&timer->stopped, MILLISECONDS_BETWEEN_CHECKS))
            return NULL;
    /* An error handler may have thrown an exception out of the call, without watchdog_stop(). The
     * stack frame that held the watchdog has then been used again. */
    if (timer->owner->timer == timer)
        timeout_expire_alone(timer->call);
    return NULL;
}

void watchdog_start(struct watchdog *watchdog, const char *call, int rank)
{
    /* With CHOIR_SITE=1 the job is not ended, and every rank would print. So only ranks 0, 1, 2, 4,
     * ... start a thread. */
    struct timer *timer = job.settings.site && rank & (rank - 1) ? NULL : malloc(sizeof *timer);
    watchdog->timer = timer;
    if (!timer)
        return;
    *timer = (struct timer){.owner = watchdog, .call = call, .rank = rank};
    sem_init(&timer->stopped, 0, 0);
    if (!thread_spawn(&timer->thread, keep_time, timer)) {
        watchdog->timer = NULL;
        free(timer);
    }
}

void watchdog_stop(struct watchdog *watchdog)
{
    struct timer *timer = watchdog->timer;
    if (!timer)
        return;
    sem_post(&timer->stopped);
    pthread_join(timer->thread, NULL);
    free(timer);
}

#include "progress/wait.h"

#include "base/arithmetic.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "progress/queue.h"
#include "progress/traffic.h"
#include "shm/waking.h"

#include <math.h>

enum {
    OVERSUBSCRIBED_TURNS_BETWEEN_NUDGES = 16,
    /* Cores can be short in ways that we cannot see: other jobs, or containers that each hold some
     * of the ranks. */
    TURNS_BEFORE_YIELDING = 2048,
    /* Some hosts give the core away when they are tested, and doing so twice in a turn doubles the
     * switches. Others never do, so we still must now and then. */
    HOSTS_TURNS_BETWEEN_YIELDS = 8,
    TURNS_BETWEEN_RARE_THINGS = 256,
    /* A message rings no bell, and so may lie for a whole sleep. A sleep is therefore this small a
     * part of the wait so far, divided by the steps that a call takes between nodes. */
    SLEEPS_PER_WAIT = 32
};

static const double shortest_sleep = 100e-6, longest_sleep = 4e-3;

/* Sleeps are no longer than it takes to keep the wait to this share of a core. Each costs a few
 * microseconds of processor time, or 25 in a virtual machine. */
static const double share_of_core = 0.0125;

/* A late rank wakes the node's others one by one, which should be a small part of their wait. */
static const double wait_per_sleeper = 200e-6;

/* After a ring, more is likely to follow. */
static const double awake_after_ring = 100e-6;

/* Of the innermost wait, once that has made TURNS_BETWEEN_RARE_THINGS turns. */
static _Thread_local struct long_wait {
    double since;
    enum {
        SPINNING,
        SPINNING_FOR_GOOD,
        LISTENING,
        ABOUT_TO_SLEEP
    } stage;
    uint32_t ticket;
    double awake_until;
    double used, cost; /* the thread's processor time at its last sleep; and what one takes */
    struct traffic traffic;
} this_wait;

static double allowed_sleep(double waited)
{
    return waited / (SLEEPS_PER_WAIT * (double)larger(log2_above((size_t)job.nodes), 1));
}

/* A wait for the host's own requests is the host's, and spins as it would there. */
static void consider_sleeping(struct long_wait *wait, const struct awaited *awaited)
{
    double now = clock_seconds(), waited = now - wait->since;
    if (allowed_sleep(waited) < shortest_sleep || waited < wait_per_sleeper * job.local_size)
        return;
    wait->stage = !awaited->handles || queue_holds_any(awaited) ? LISTENING : SPINNING_FOR_GOOD;
    wait->cost = share_of_core * shortest_sleep;
    traffic_begin(&wait->traffic, now);
}

/* A context with a queue is a task. */
static bool request_wake(const struct context *context)
{
    return !context || !context->team || context_has_queue(context) ||
           team_request_wake(context->team, PROGRAM_SLEEPS);
}

static void sleep_once(struct long_wait *wait)
{
    double used = clock_of(CLOCK_THREAD_CPUTIME_ID);
    /* Small steps lead to about the median, on which a long stretch of listening has no effect. */
    wait->cost *= used - wait->used > wait->cost ? 1.05 : 0.95;
    wait->used = used;
    double needed = fmin(fmax(wait->cost / share_of_core, shortest_sleep), longest_sleep);
    double seconds = fmin(allowed_sleep(clock_seconds() - wait->since), needed);
    progress_bell->asleep++;
    bool rung = bell_sleep(progress_bell, PROGRAM_SLEEPS, wait->ticket, seconds);
    progress_bell->asleep--;
    /* If the helper was called just before the sleep, it has left the work to this thread, which
     * may now return without doing it. */
    if (queue_wants_helper())
        bell_ring(progress_bell, HELPER_SLEEPS);
    double now = clock_seconds();
    if (rung)
        wait->awake_until = now + awake_after_ring;
    traffic_begin(&wait->traffic, now);
}

/* Between asking to be woken and sleeping, the caller looks at its call once more. */
static void take_long_turn(struct long_wait *wait, const struct context *context)
{
    if (wait->stage == ABOUT_TO_SLEEP) {
        wait->stage = LISTENING;
        if (request_wake(context))
            sleep_once(wait);
        return;
    }
    enum traffic_verdict traffic = traffic_listen(&wait->traffic);
    if (traffic == TRAFFIC_STEADY || progress_poll()) {
        *wait = (struct long_wait){.since = clock_seconds()};
    } else if (traffic == TRAFFIC_UNKNOWN || clock_seconds() < wait->awake_until) {
        if (job.oversubscribed)
            sched_yield();
    } else {
        wait->ticket = bell_ticket(progress_bell, PROGRAM_SLEEPS);
        request_wake(context);
        wait->stage = progress_stays_awake(BY_PROGRAM) ? LISTENING : ABOUT_TO_SLEEP;
    }
}

bool wait_rest(unsigned turns, bool nudges, const struct awaited *awaited)
{
    bool rare = job.oversubscribed || turns % TURNS_BETWEEN_RARE_THINGS == 0;
    if (!SIMULATED && turns >= TURNS_BETWEEN_RARE_THINGS && job.settings.sleeps) {
        struct long_wait *wait = &this_wait;
        if (turns == TURNS_BETWEEN_RARE_THINGS)
            *wait = (struct long_wait){.since = clock_seconds()};
        if (rare && wait->stage == SPINNING)
            consider_sleeping(wait, awaited);
        if (wait->stage >= LISTENING) {
            take_long_turn(wait, awaited->context);
            return true;
        }
    }
    if (!(rare || nudges) || progress_poll())
        return rare;
    if (!job.oversubscribed || turns % OVERSUBSCRIBED_TURNS_BETWEEN_NUDGES == 0)
        inquiry_listen();
    if (job.oversubscribed ? nudges || turns % HOSTS_TURNS_BETWEEN_YIELDS == 0
                           : rare && turns >= TURNS_BEFORE_YIELDING)
        sched_yield();
    return rare;
}

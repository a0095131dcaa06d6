/* The later stages of a wait: when to test the host, when to yield the core, and when and for how
 * long to sleep. Times are in seconds. */
#include "progress/wait.h"

#include "base/arithmetic.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "progress/queue.h"
#include "progress/traffic.h"
#include "shm/waking.h"

#include <math.h>

enum {
    OVERSUBSCRIBED_TURNS_BETWEEN_HOST_POLLS = 16,
    /* A long wait yields now and then even if the job does not seem oversubscribed. Cores can be
     * short for reasons that choir cannot see: other jobs, or containers that each hold some of the
     * ranks. */
    TURNS_BEFORE_YIELDING = 2048,
    /* For an oversubscribed job, in loops that test the host themselves. Some hosts yield when they
     * are tested, and yielding twice in a turn doubles the context switches. Other hosts never do,
     * so choir must still yield now and then. */
    HOSTS_TURNS_BETWEEN_YIELDS = 8,
    TURNS_BETWEEN_RARE_THINGS = 256,
    /* A host message rings no doorbell, so it may lie unnoticed for a whole sleep. A sleep is
     * therefore at most the time waited so far, divided by this and by the number of rounds that a
     * call takes between nodes (log2 of their number). */
    SLEEPS_PER_WAIT = 32
};

static const double shortest_sleep = 100e-6, longest_sleep = 4e-3;

/* Sleeps are made just long enough for the wait to use this fraction of a core. Each sleep costs a
 * few microseconds of processor time, or 25 in a virtual machine. */
static const double share_of_core = 0.0125;

/* A wait does not sleep until it has lasted this long for each rank of the node. A late rank wakes
 * the sleepers one by one, and that should add little to their wait. */
static const double wait_per_sleeper = 200e-6;

/* How long a thread stays awake after its doorbell has rung, since more work is likely to
 * follow. */
static const double awake_after_ring = 100e-6;

/* The state of this thread's innermost wait. It is valid once that wait has taken
 * TURNS_BETWEEN_RARE_THINGS turns. */
static _Thread_local struct long_wait {
    double since;
    enum {
        /* Too short for sleeping so far. */
        SPINNING,
        /* It waits only for the host's own requests, and never sleeps. */
        SPINNING_FOR_GOOD,
        /* It checks the host for traffic before the next sleep. */
        LISTENING,
        /* It has taken `ticket` from the doorbell, and sleeps in its next turn. */
        ABOUT_TO_SLEEP
    } stage;
    uint32_t ticket;
    double awake_until;
    /* The thread's processor time at its last sleep, and an estimate of the processor time from one
     * sleep to the next. */
    double used, cost;
    struct traffic traffic;
} this_wait;

static double allowed_sleep(double waited)
{
    return waited / (SLEEPS_PER_WAIT * (double)larger(log2_above((size_t)job.nodes), 1));
}

/* Moves on to LISTENING once the wait is long enough for sleeping. A wait for nothing but the
 * host's own requests keeps spinning, as it would without choir. */
static void consider_sleeping(struct long_wait *wait, const struct awaited *awaited)
{
    double now = clock_seconds(), waited = now - wait->since;
    if (allowed_sleep(waited) < shortest_sleep || waited < wait_per_sleeper * job.local_size)
        return;
    wait->stage = !awaited->handles || queue_holds_any(awaited) ? LISTENING : SPINNING_FOR_GOOD;
    wait->cost = share_of_core * shortest_sleep;
    traffic_begin(&wait->traffic, now);
}

/* Asks the context's team to wake this thread, and returns whether the thread may sleep. A context
 * with queued calls is a task, for which progress_stays_awake() does the asking. */
static bool request_wake(const struct context *context)
{
    return !context || !context->team || context_has_queue(context) ||
           team_request_wake(context->team, PROGRAM_SLEEPS);
}

static void sleep_once(struct long_wait *wait)
{
    double used = clock_of(CLOCK_THREAD_CPUTIME_ID);
    /* Small steps up and down converge on about the median, which an occasional long listening
     * interval does not disturb. */
    wait->cost *= used - wait->used > wait->cost ? 1.05 : 0.95;
    wait->used = used;
    double needed = fmin(fmax(wait->cost / share_of_core, shortest_sleep), longest_sleep);
    double seconds = fmin(allowed_sleep(clock_seconds() - wait->since), needed);
    progress_doorbell->asleep++;
    bool rung = doorbell_sleep(progress_doorbell, PROGRAM_SLEEPS, wait->ticket, seconds);
    progress_doorbell->asleep--;
    /* If a peer woke the helper just before this sleep, the helper has left the work to this
     * thread. But this thread may now return to the program without doing it, so it wakes the
     * helper again. */
    if (queue_wants_helper())
        doorbell_ring(progress_doorbell, HELPER_SLEEPS);
    double now = clock_seconds();
    if (rung)
        wait->awake_until = now + awake_after_ring;
    traffic_begin(&wait->traffic, now);
}

/* Takes a turn in stage 3. Asking to be woken and sleeping are separate turns, so that the caller
 * checks its call once more in between, and no wake-up is lost. */
static void take_long_turn(struct long_wait *wait, const struct context *context)
{
    if (wait->stage == ABOUT_TO_SLEEP) {
        wait->stage = LISTENING;
        if (request_wake(context))
            sleep_once(wait);
        return;
    }
    enum traffic_state traffic = traffic_listen(&wait->traffic);
    if (traffic == TRAFFIC_STEADY || progress_poll()) {
        *wait = (struct long_wait){.since = clock_seconds()};
    } else if (traffic == TRAFFIC_UNKNOWN || clock_seconds() < wait->awake_until) {
        if (job.oversubscribed)
            sched_yield();
    } else {
        wait->ticket = doorbell_ticket(progress_doorbell, PROGRAM_SLEEPS);
        request_wake(context);
        wait->stage = progress_stays_awake(BY_PROGRAM) ? LISTENING : ABOUT_TO_SLEEP;
    }
}

bool wait_turn_slow(unsigned turns, bool polls_host, const struct awaited *awaited)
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
    if (!(rare || polls_host) || progress_poll())
        return rare;
    if (!job.oversubscribed || turns % OVERSUBSCRIBED_TURNS_BETWEEN_HOST_POLLS == 0)
        query_poll();
    if (job.oversubscribed ? polls_host || turns % HOSTS_TURNS_BETWEEN_YIELDS == 0
                           : rare && turns >= TURNS_BEFORE_YIELDING)
        sched_yield();
    return rare;
}

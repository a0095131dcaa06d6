/* The helper thread's loop: it advances tasks while it is on duty, and otherwise sleeps on the
 * rank's doorbell. */
#include "progress/helper.h"

#include "os/clock.h"
#include "os/thread.h"
#include "progress/queue.h"

#include <math.h>

/* How long the helper keeps polling for the peers' response after it has made progress, in seconds.
 * It often shares its core with the program, so this is only about what a wake-up would take. */
static const double patience = 50e-6;

/* The limit of a sleep while on duty, which is needed because a request to be woken can be missed
 * (shm/waking.h). The host's messages ring no doorbell at all, so a helper that calls the host
 * takes short naps instead: `shortest_nap` plus 1 / NAPS_PER_WAIT of the time that it has been
 * idle. */
static const double longest_sleep = 10e-3, shortest_nap = 20e-6, longest_nap = 1e-3;
enum {
    NAPS_PER_WAIT = 64
};

static pthread_t thread;
static bool was_tried, calls_host;
static atomic_bool runs, awaits_task;

/* A helper that does not call the host holds this mutex around the progress lock. A program on the
 * same core can then sleep on the mutex until the lock is free, instead of spinning. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_turn;

static bool is_on_duty(void)
{
    return runs && (calls_host ? progress_pending() : queue_wants_helper());
}

/* Calls `work`, which takes the progress lock, and returns its result: false if there is nothing to
 * do at present. */
static bool take_turn(bool (*work)(enum driver driver))
{
    if (calls_host)
        return work(BY_THREAD);
    pthread_mutex_lock(&turn);
    has_turn = true;
    bool is_busy = work(BY_HELPER);
    has_turn = false;
    pthread_mutex_unlock(&turn);
    return is_busy;
}

/* Advances tasks until the helper is off duty or has been idle for `patience`. `last_step` is the
 * time of its last progress. Returns for how many seconds it may then sleep. */
static double serve(double *last_step)
{
    while (is_on_duty()) {
        double idle = clock_seconds() - *last_step;
        if (take_turn(idle < patience ? progress_poll_by : progress_stays_awake))
            *last_step = clock_seconds();
        else if (idle >= patience)
            return calls_host ? fmin(shortest_nap + idle / NAPS_PER_WAIT, longest_nap)
                              : longest_sleep;
        else if (calls_host)
            sched_yield();
    }
    return INFINITY;
}

static void *help(void *unused)
{
    for (double last_step = 0;;) {
        uint32_t ticket = doorbell_ticket(progress_doorbell, HELPER_SLEEPS);
        if (!runs)
            return unused;
        /* helper_note_task() also uses an exchange. So either serve() sees a new task, or the
         * thread that added it sees this flag and rings the doorbell. */
        atomic_exchange(&awaits_task, calls_host);
        if (doorbell_sleep(progress_doorbell, HELPER_SLEEPS, ticket, serve(&last_step)) &&
            calls_host)
            last_step = clock_seconds();
    }
}

bool helper_start(bool with_host)
{
    if (!was_tried) {
        was_tried = true;
        calls_host = with_host;
        progress_expect_threads();
        runs = true;
        runs = thread_spawn(&thread, help, NULL);
        if (runs)
            pthread_setname_np(thread, "choir helper");
    }
    return runs;
}

void helper_stop(void)
{
    was_tried = true;
    if (!atomic_exchange(&runs, false))
        return;
    doorbell_ring(progress_doorbell, HELPER_SLEEPS);
    pthread_join(thread, NULL);
}

bool helper_calls_host(void)
{
    return runs && calls_host;
}

void helper_note_task(void)
{
    if (helper_calls_host() && atomic_exchange(&awaits_task, false))
        doorbell_ring(progress_doorbell, HELPER_SLEEPS);
}

bool helper_send_off_duty(void)
{
    if (!has_turn)
        return false;
    /* While `asleep` is not 0, the helper is off duty. */
    progress_doorbell->asleep++;
    pthread_mutex_lock(&turn);
    progress_doorbell->asleep--;
    pthread_mutex_unlock(&turn);
    return true;
}

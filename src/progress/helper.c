#include "progress/helper.h"

#include "os/clock.h"
#include "os/thread.h"
#include "progress/queue.h"

#include <math.h>

/* The helper often shares its core with the program. After a step it waits for the peers' answer
 * about as long as being woken again would take. */
static const double patience = 50e-6;

/* Of a sleep on duty: see shm/waking.h. The host's messages ring no bell, so a helper that calls
 * the host sleeps only for a part of the time that it has waited. */
static const double longest_sleep = 10e-3, shortest_nap = 20e-6, longest_nap = 1e-3;
enum {
    NAPS_PER_WAIT = 64
};

static pthread_t thread;
static bool was_tried, calls_host;
static atomic_bool runs, awaits_task;

/* Around the progress lock, so that a program on the same core can sleep until that is free. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_turn;

static bool is_on_duty(void)
{
    return runs && (calls_host ? progress_pending() : queue_wants_helper());
}

/* False if there is nothing to do at present. */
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

/* Returns for how long the helper may sleep. */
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
        uint32_t ticket = bell_ticket(progress_bell, HELPER_SLEEPS);
        if (!runs)
            return unused;
        /* Exchanges on both sides: either we see a new task, or its maker sees this. */
        atomic_exchange(&awaits_task, calls_host);
        if (bell_sleep(progress_bell, HELPER_SLEEPS, ticket, serve(&last_step)) && calls_host)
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
    bell_ring(progress_bell, HELPER_SLEEPS);
    pthread_join(thread, NULL);
}

bool helper_calls_host(void)
{
    return runs && calls_host;
}

void helper_note_task(void)
{
    if (helper_calls_host() && atomic_exchange(&awaits_task, false))
        bell_ring(progress_bell, HELPER_SLEEPS);
}

bool helper_relieve(void)
{
    if (!has_turn)
        return false;
    progress_bell->asleep++;
    pthread_mutex_lock(&turn);
    progress_bell->asleep--;
    pthread_mutex_unlock(&turn);
    return true;
}

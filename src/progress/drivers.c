#include "progress/drivers.h"

#include "base/clock.h"
#include "diagnosis/inquiry.h"
#include "progress/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <time.h>

/* Open MPI keeps a callback until it is finalized. It calls those of low priority in every eighth
 * turn. */
static int (*opal_progress_register)(int (*callback)(void));
static int (*opal_progress_register_lp)(int (*callback)(void));
static bool hooked; /* under the progress lock */
static atomic_bool listening;

static pthread_t thread;
static sem_t work;
static atomic_bool thread_runs;

bool drivers_find_hook(void)
{
    *(void **)&opal_progress_register = host_function("opal_progress_register");
    *(void **)&opal_progress_register_lp = host_function("opal_progress_register_lp");
    return opal_progress_register;
}

static int advance_tasks(void)
{
    return progress_pending() && !inquiry_is_talking() && progress_poll();
}

static int answer_questions(void)
{
    static _Atomic double next;
    double now = clock_coarse_seconds();
    if (listening && now >= atomic_load_explicit(&next, memory_order_relaxed)) {
        next = now + 0.05;
        inquiry_listen();
    }
    return 0;
}

void drivers_listen(void)
{
    listening = opal_progress_register_lp && opal_progress_register_lp(answer_questions) == 0;
}

void drivers_stop(void)
{
    listening = false;
}

void drivers_wake(void)
{
    if (!hooked && opal_progress_register)
        hooked = opal_progress_register(advance_tasks) == 0;
    if (thread_runs)
        sem_post(&work);
}

/* The thread often shares its core with the program, so it does not spin for long on a rank that
 * has not arrived. */
static void *drive(void *unused)
{
    enum {
        POLLS_BEFORE_NAPPING = 256
    };
    const struct timespec nap = {.tv_nsec = 20000};
    while (thread_runs) {
        sem_wait(&work);
        for (unsigned fruitless = 0; thread_runs && progress_pending();) {
            if (progress_poll())
                fruitless = 0;
            else if (++fruitless < POLLS_BEFORE_NAPPING)
                sched_yield();
            else
                nanosleep(&nap, NULL);
        }
    }
    return unused;
}

bool drivers_spawn(pthread_t *spawned, void *(*body)(void *unused))
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool runs = pthread_create(spawned, NULL, body, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return runs;
}

bool drivers_start_thread(void)
{
    sem_init(&work, 0, 0);
    thread_runs = true;
    thread_runs = drivers_spawn(&thread, drive);
    return thread_runs;
}

void drivers_stop_thread(void)
{
    if (!atomic_exchange(&thread_runs, false))
        return;
    sem_post(&work);
    pthread_join(thread, NULL);
}

bool drivers_have_thread(void)
{
    return thread_runs;
}

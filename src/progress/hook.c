/* Registers choir's callbacks with Open MPI's progress engine, opal_progress(). */
#include "progress/hook.h"

#include "diagnosis/query.h"
#include "os/clock.h"
#include "progress/progress.h"

/* Open MPI keeps a registered callback until it is finalized. It calls those of low priority
 * (`_lp`) only in every eighth turn of its loop. */
static int (*opal_progress_register)(int (*callback)(void));
static int (*opal_progress_register_lp)(int (*callback)(void));
static bool (*opal_progress_set_yield_when_idle)(bool yields);
static bool hooked; /* under the progress lock */
static atomic_bool listening;

bool hook_find(void)
{
    *(void **)&opal_progress_register = host_function("opal_progress_register");
    *(void **)&opal_progress_register_lp = host_function("opal_progress_register_lp");
    *(void **)&opal_progress_set_yield_when_idle =
        host_function("opal_progress_set_yield_when_idle");
    return opal_progress_register;
}

/* This callback delays the program's own messages. So most polls are quick ones, and only one in
 * POLLS_BETWEEN_WATCHES reads clocks to check on calls that are stuck. */
static int advance_tasks(void)
{
    enum {
        POLLS_BETWEEN_WATCHES = 16
    };
    static _Thread_local unsigned polls;
    return progress_pending() && !query_is_active() &&
           progress_poll_by(++polls % POLLS_BETWEEN_WATCHES ? BY_QUICK_POLL : BY_PROGRAM);
}

/* The low-priority callback. It checks for queries at most every 50 ms. */
static int answer_queries(void)
{
    static _Atomic double next;
    double now = clock_coarse_seconds();
    if (listening && now >= atomic_load_explicit(&next, memory_order_relaxed)) {
        next = now + 0.05;
        query_poll();
    }
    return 0;
}

void hook_listen(void)
{
    listening = opal_progress_register_lp && opal_progress_register_lp(answer_queries) == 0;
}

void hook_stop(void)
{
    listening = false;
}

void hook_drive(void)
{
    if (!hooked && opal_progress_register)
        hooked = opal_progress_register(advance_tasks) == 0;
}

bool hook_let_host_yield(bool yields)
{
    return opal_progress_set_yield_when_idle && opal_progress_set_yield_when_idle(yields);
}

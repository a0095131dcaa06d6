#include "progress/progress.h"

#include "progress/helper.h"
#include "progress/hook.h"
#include "shm/waking.h"

enum {
    /* A poll looks at so many of the tasks that were added or moved last, and at as many others in
     * turn. Those that move do not count, so its cost follows the work that there is to do. */
    LIVELY_TASKS = 8
};

struct job job;
atomic_size_t progress_task_count;

static struct bell unshared_bell;
struct bell *progress_bell = &unshared_bell;

static struct lock lock = {.alone = true};

struct task_queue {
    struct task *first, *last;
    size_t count;
};

static struct task_queue lively, resting;
static atomic_bool active;

static void push(struct task_queue *queue, struct task *task)
{
    *(queue->count++ ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static struct task *pop(struct task_queue *queue)
{
    struct task *task = queue->first;
    queue->first = --queue->count ? task->next : NULL;
    return task;
}

static void enliven(struct task *task)
{
    if (lively.count == LIVELY_TASKS)
        push(&resting, pop(&lively));
    push(&lively, task);
}

static void publish_count(void)
{
    /* Release: whoever sees no task sees what the last one did. */
    atomic_store_explicit(&progress_task_count, lively.count + resting.count, memory_order_release);
}

void progress_expect_threads(void)
{
    if (lock.alone) /* else other threads may be reading it */
        lock.alone = false;
}

static bool try_lock(enum driver driver)
{
    if (driver == BY_HELPER)
        return lock_try(&lock);
    if (!lock_try(&lock) && !(helper_relieve() && lock_try(&lock)))
        return false;
    bell_count_visit(progress_bell);
    return true;
}

static void unlock(enum driver driver)
{
    if (driver != BY_HELPER) {
        bell_count_visit(progress_bell);
        /* The helper comes to the node's chunks only while there are tasks. */
        if (job.node && !job.threads)
            job.node->lock.alone = !(lively.count + resting.count);
    }
    lock_give(&lock);
}

void progress_lock(void)
{
    while (!try_lock(BY_PROGRAM))
        sched_yield();
}

void progress_unlock(void)
{
    unlock(BY_PROGRAM);
}

void progress_add(struct task *task)
{
    enliven(task);
    publish_count();
    atomic_store_explicit(&active, true, memory_order_relaxed);
    hook_drive();
    helper_note_task();
}

/* Any task without a team needs the host. */
static enum progress advance_task(struct task *task, enum driver driver)
{
    return driver == BY_HELPER && !task->team ? PROGRESS_NONE : task->advance(task, driver);
}

static bool advance_tasks(enum driver driver, size_t most_fruitless)
{
    bool moved = false;
    for (size_t left = lively.count; left; left--) {
        struct task *task = pop(&lively);
        enum progress progress = advance_task(task, driver);
        moved |= progress != PROGRESS_NONE;
        if (progress != PROGRESS_DONE)
            push(&lively, task);
    }
    for (size_t left = resting.count, fruitless = 0; left && fruitless < most_fruitless; left--) {
        struct task *task = pop(&resting);
        enum progress progress = advance_task(task, driver);
        moved |= progress != PROGRESS_NONE;
        fruitless += progress == PROGRESS_NONE;
        if (progress == PROGRESS_NONE)
            push(&resting, task);
        else if (progress == PROGRESS_SOME)
            enliven(task);
    }
    publish_count();
    if (!moved)
        return false;
    atomic_store_explicit(&active, true, memory_order_relaxed);
    /* Another thread may be asleep in a wait for what has just been done. */
    if (atomic_load_explicit(&progress_bell->asleep, memory_order_relaxed))
        bell_ring(progress_bell, PROGRAM_SLEEPS);
    return true;
}

bool progress_poll_by(enum driver driver)
{
    if (!progress_pending() || !try_lock(driver))
        return false;
    bool moved = advance_tasks(driver, LIVELY_TASKS);
    unlock(driver);
    return moved;
}

/* It visits all. */
static bool any_task(bool (*holds)(struct task *task, const void *state), const void *state)
{
    const struct task_queue *const queues[] = {&lively, &resting};
    bool any = false;
    for (size_t i = 0; i < 2; i++) {
        struct task *task = queues[i]->first;
        for (size_t left = queues[i]->count; left--; task = task->next)
            any |= holds(task, state);
    }
    return any;
}

bool progress_any(bool (*holds)(struct task *task, const void *state), const void *state)
{
    progress_lock();
    bool any = any_task(holds, state);
    progress_unlock();
    return any;
}

static bool renews_request(struct task *task, const void *state)
{
    enum driver driver = *(const enum driver *)state;
    return task->team && (driver != BY_HELPER || team_is_owed(task->team)) &&
           !team_request_wake(task->team, driver == BY_PROGRAM ? PROGRAM_SLEEPS : HELPER_SLEEPS);
}

bool progress_stays_awake(enum driver driver)
{
    if (!progress_pending())
        return false;
    if (!try_lock(driver))
        return true;
    any_task(renews_request, &driver);
    bool stays = advance_tasks(driver, SIZE_MAX) || any_task(renews_request, &driver);
    unlock(driver);
    return stays;
}

bool progress_take_activity(void)
{
    return atomic_exchange_explicit(&active, false, memory_order_relaxed);
}

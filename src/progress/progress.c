/* The list of tasks and the progress lock. Tasks are kept in two queues, so that a poll stays cheap
 * when there are very many: the few that were recently active, and all others. */
#include "progress/progress.h"

#include "progress/helper.h"
#include "progress/hook.h"
#include "shm/waking.h"

enum {
    /* A poll advances this many of the tasks that were added or moved most recently. It then goes
     * round-robin through the older ones, until as many of those have had nothing to do. Tasks that
     * move do not count towards that limit, so the cost of a poll follows the work there is to
     * do. */
    RECENT_TASKS = 8
};

struct job job;
atomic_size_t progress_task_count;

static struct doorbell private_doorbell;
struct doorbell *progress_doorbell = &private_doorbell;

static struct lock lock = {.single_threaded = true};

struct task_queue {
    struct task *first, *last;
    size_t count;
};

static struct task_queue recent, older;

/* See progress_take_activity(). */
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

/* Adds a task to the `recent` queue. If that is full, its first task moves to the `older` queue. */
static void make_recent(struct task *task)
{
    if (recent.count == RECENT_TASKS)
        push(&older, pop(&recent));
    push(&recent, task);
}

static void publish_count(void)
{
    /* Release: a thread that sees a count of 0 also sees everything that the last task did. */
    atomic_store_explicit(&progress_task_count, recent.count + older.count, memory_order_release);
}

void progress_expect_threads(void)
{
    /* Write only if needed: once the flag is false, other threads may be reading it. */
    if (lock.single_threaded)
        lock.single_threaded = false;
}

/* Tries to take the progress lock. Every driver but BY_HELPER takes it over from the helper, and
 * counts a visit on the doorbell, which shows the peers that this rank is attending to its
 * tasks. */
static bool try_lock(enum driver driver)
{
    if (driver == BY_HELPER)
        return lock_try(&lock);
    if (!lock_try(&lock) && !(helper_send_off_duty() && lock_try(&lock)))
        return false;
    doorbell_count_visit(progress_doorbell);
    return true;
}

static void unlock(enum driver driver)
{
    if (driver != BY_HELPER) {
        doorbell_count_visit(progress_doorbell);
        /* The helper uses the node's cells only while there are tasks. Without any, a program with
         * one thread needs no atomic operations for the node's lock. */
        if (job.node && !job.threads)
            job.node->lock.single_threaded = !(recent.count + older.count);
    }
    lock_release(&lock);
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
    make_recent(task);
    publish_count();
    atomic_store_explicit(&active, true, memory_order_relaxed);
    hook_drive();
    helper_note_task();
}

/* A task without a team needs the host, so the default helper skips it. */
static enum progress advance_task(struct task *task, enum driver driver)
{
    return driver == BY_HELPER && !task->team ? PROGRESS_NONE : task->advance(task, driver);
}

/* Advances all recent tasks, and then older ones until `most_fruitless` of those have made no
 * progress. Returns whether any task moved. */
static bool advance_tasks(enum driver driver, size_t most_fruitless)
{
    bool moved = false;
    for (size_t left = recent.count; left; left--) {
        struct task *task = pop(&recent);
        enum progress progress = advance_task(task, driver);
        moved |= progress != PROGRESS_NONE;
        if (progress != PROGRESS_DONE)
            push(&recent, task);
    }
    for (size_t left = older.count, fruitless = 0; left && fruitless < most_fruitless; left--) {
        struct task *task = pop(&older);
        enum progress progress = advance_task(task, driver);
        moved |= progress != PROGRESS_NONE;
        fruitless += progress == PROGRESS_NONE;
        if (progress == PROGRESS_NONE)
            push(&older, task);
        else if (progress == PROGRESS_SOME)
            make_recent(task);
    }
    publish_count();
    if (!moved)
        return false;
    atomic_store_explicit(&active, true, memory_order_relaxed);
    /* Another thread may be asleep in a wait for what has just been done. */
    if (atomic_load_explicit(&progress_doorbell->asleep, memory_order_relaxed))
        doorbell_ring(progress_doorbell, PROGRAM_SLEEPS);
    return true;
}

bool progress_poll_by(enum driver driver)
{
    if (!progress_pending() || !try_lock(driver))
        return false;
    bool moved = advance_tasks(driver, RECENT_TASKS);
    unlock(driver);
    return moved;
}

/* Calls `holds` for every task, even after it has returned true: callers rely on its side
 * effects. */
static bool any_task(bool (*holds)(struct task *task, const void *state), const void *state)
{
    const struct task_queue *const queues[] = {&recent, &older};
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

/* Asks the task's team to wake the calling thread, whose driver `state` points to. Returns true if
 * the request had to be changed, in which case the thread must not sleep yet. */
static bool renews_wake_request(struct task *task, const void *state)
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
    any_task(renews_wake_request, &driver);
    bool stays = advance_tasks(driver, SIZE_MAX) || any_task(renews_wake_request, &driver);
    unlock(driver);
    return stays;
}

bool progress_take_activity(void)
{
    return atomic_exchange_explicit(&active, false, memory_order_relaxed);
}

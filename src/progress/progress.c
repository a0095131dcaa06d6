#include "progress/progress.h"

#include "diagnosis/inquiry.h"
#include "progress/drivers.h"

enum {
    /* A poll looks at so many of the tasks that were added or moved last, and at as many others in
     * turn. Those that move do not count, so its cost follows the work that there is to do. */
    LIVELY_TASKS = 8
};

struct job job;
struct lock progress_lock;
atomic_size_t progress_task_count;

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

void progress_add(struct task *task)
{
    enliven(task);
    publish_count();
    atomic_store_explicit(&active, true, memory_order_relaxed);
    if (lively.count + resting.count == 1)
        drivers_wake();
}

bool progress_poll(void)
{
    if (!progress_pending() || !lock_try(&progress_lock))
        return false;
    bool moved = false;
    for (size_t left = lively.count; left; left--) {
        struct task *task = pop(&lively);
        enum progress progress = task->advance(task);
        moved |= progress != PROGRESS_NONE;
        if (progress != PROGRESS_DONE)
            push(&lively, task);
    }
    for (size_t left = resting.count, fruitless = 0; left && fruitless < LIVELY_TASKS; left--) {
        struct task *task = pop(&resting);
        enum progress progress = task->advance(task);
        moved |= progress != PROGRESS_NONE;
        fruitless += progress == PROGRESS_NONE;
        if (progress == PROGRESS_NONE)
            push(&resting, task);
        else if (progress == PROGRESS_SOME)
            enliven(task);
    }
    publish_count();
    lock_give(&progress_lock);
    if (moved)
        atomic_store_explicit(&active, true, memory_order_relaxed);
    return moved;
}

void progress_each(void (*visit)(struct task *task, const void *state), const void *state)
{
    const struct task_queue *const queues[] = {&lively, &resting};
    lock_take(&progress_lock);
    for (size_t i = 0; i < 2; i++) {
        struct task *task = queues[i]->first;
        for (size_t left = queues[i]->count; left--; task = task->next)
            visit(task, state);
    }
    lock_give(&progress_lock);
}

bool progress_take_activity(void)
{
    return atomic_exchange_explicit(&active, false, memory_order_relaxed);
}

bool progress_rest(unsigned turns, bool nudges)
{
    enum {
        OVERSUBSCRIBED_TURNS_BETWEEN_NUDGES = 16,
        /* Cores can be short in ways that we cannot see: other jobs, or containers that each hold
         * some of the ranks. */
        TURNS_BEFORE_YIELDING = 2048,
        /* Some hosts give the core away when they are tested, and doing so twice in a turn doubles
         * the switches. Others never do, so we still must now and then. */
        HOSTS_TURNS_BETWEEN_YIELDS = 8,
        TURNS_BETWEEN_RARE_THINGS = 256
    };
    bool rare = job.oversubscribed || turns % TURNS_BETWEEN_RARE_THINGS == 0;
    if (!(rare || nudges) || progress_poll())
        return rare;
    if (!job.oversubscribed || turns % OVERSUBSCRIBED_TURNS_BETWEEN_NUDGES == 0)
        inquiry_listen();
    if (job.oversubscribed ? nudges || turns % HOSTS_TURNS_BETWEEN_YIELDS == 0
                           : rare && turns >= TURNS_BEFORE_YIELDING)
        sched_yield();
    return rare;
}

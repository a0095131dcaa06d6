/* Plays a plan event by event. The messages on a link share it equally, and a message arrives once
 * every link on its route has carried it. Taking each link by itself, where a simulator would solve
 * for all rates at once, makes an event cost a logarithm. */
#include "cost/cost.h"

#include "cost/heap.h"
#include "cost/plan.h"
#include "cost/wires.h"

#include <math.h>

#define NEVER HUGE_VAL
/* Events this close are simultaneous, whatever rounding says. */
#define INSTANT 1e-12

enum {
    CONTENDING_BYTES = 128 /* a shorter message is in nobody's way, and needs no events on links */
};

enum event {
    MESSAGE_ENTERS, /* its latency is over, and its bytes begin to flow */
    MESSAGE_ARRIVES,
    LINK_ALARM
};

struct link {
    struct heap messages; /* by the value of `carried` at which each is through */
    double carried;       /* bytes that a message on the link from the start would have moved */
    double updated;
    double alarm; /* the one LINK_ALARM that counts; no message is through before it */
};

struct cost_model {
    struct plan plan;
    struct heap events, ready;
    /* For one question. */
    const struct layout *layout;
    struct link *links;
    double *clock; /* by rank: when its CPU is next free */
    int *route;
    int unfinished;
    bool failed;
};

static double later(double a, double b)
{
    return a > b ? a : b;
}

static void push(struct cost_model *model, struct heap *heap, double key, int kind, int subject)
{
    model->failed |= !heap_push(heap, (struct heap_entry){key, kind, subject});
}

static int route_of(struct cost_model *model, const struct task *send, double *latency)
{
    const int *node_of = model->layout->node_of;
    return wires_route(model->layout, node_of[send->rank], node_of[send->peer], model->route,
                       latency);
}

static void dispatch(struct cost_model *model, int send, double now)
{
    struct task *task = &model->plan.tasks[send];
    double latency = 0;
    task->pending = route_of(model, task, &latency);
    bool inside = model->route[0] < model->layout->nodes;
    double alone = now + latency + task->bytes / (inside ? NODE_BANDWIDTH : LINK_BANDWIDTH);
    bool memory_to_spare = model->layout->most_per_node * NODE_BANDWIDTH <= MEMORY_BANDWIDTH;
    if (task->bytes < CONTENDING_BYTES || (inside && memory_to_spare)) {
        push(model, &model->events, alone, MESSAGE_ARRIVES, send);
    } else {
        task->started = alone; /* from here on: the soonest that it can arrive */
        push(model, &model->events, now + latency, MESSAGE_ENTERS, send);
    }
}

/* A rank takes up the tasks that are ready in the order of their steps. */
static void release(struct cost_model *model, int task)
{
    if (--model->plan.tasks[task].pending == 0)
        push(model, &model->ready, task, 0, task);
}

static void finish(struct cost_model *model, int task)
{
    const struct task *tasks = model->plan.tasks;
    model->unfinished--;
    for (int edge = tasks[task].first_edge; edge != NO_TASK;
         edge = tasks[edge / 2].next_edge[edge % 2])
        release(model, edge / 2);
}

static void start(struct cost_model *model, int index)
{
    struct task *task = &model->plan.tasks[index];
    const struct task *partner =
        task->partner == NO_TASK ? NULL : &model->plan.tasks[task->partner];
    double *clock = &model->clock[task->rank];
    if (task->kind == TASK_WORK)
        *clock += task->seconds;
    else if (task->kind != TASK_RECEIVE || task->arrived)
        *clock += MESSAGE_OVERHEAD;
    task->started = *clock;
    if (task->follower != NO_TASK)
        release(model, task->follower);
    if (task->kind == TASK_WORK || task->kind == TASK_EAGER_SEND || task->arrived)
        finish(model, index);
    if (!partner)
        return;
    if (task->kind == TASK_EAGER_SEND)
        dispatch(model, index, *clock);
    else if (partner->kind != TASK_EAGER_SEND && partner->started >= 0)
        dispatch(model, task->kind == TASK_RECEIVE ? task->partner : index,
                 later(*clock, partner->started));
}

static void start_ready(struct cost_model *model)
{
    while (model->ready.count)
        start(model, heap_pop(&model->ready).subject);
}

static void finish_at(struct cost_model *model, int task, double now, double overhead)
{
    double *clock = &model->clock[model->plan.tasks[task].rank];
    *clock = later(*clock, now) + overhead;
    finish(model, task);
    start_ready(model);
}

static void arrive(struct cost_model *model, int send, double now)
{
    const struct task *task = &model->plan.tasks[send];
    struct task *receive = &model->plan.tasks[task->partner];
    if (task->kind == TASK_WAITING_SEND) {
        finish_at(model, task->partner, now, 0);
        finish_at(model, send, now, 0);
    } else if (receive->started >= 0) {
        finish_at(model, task->partner, now, MESSAGE_OVERHEAD);
    } else {
        receive->arrived = true;
    }
}

static struct link *link_at(struct cost_model *model, int index, double now)
{
    struct link *link = &model->links[index];
    if (link->messages.count)
        link->carried += (now - link->updated) * wires_bandwidth(model->layout, index) /
                         (double)link->messages.count;
    link->updated = now;
    return link;
}

static double next_through(const struct cost_model *model, int index)
{
    const struct link *link = &model->links[index];
    if (!link->messages.count)
        return NEVER;
    return link->updated + (link->messages.entries[0].key - link->carried) *
                               (double)link->messages.count / wires_bandwidth(model->layout, index);
}

static void set_alarm(struct cost_model *model, int index)
{
    double due = next_through(model, index);
    if (due < model->links[index].alarm) {
        model->links[index].alarm = due;
        push(model, &model->events, due, LINK_ALARM, index);
    }
}

static void enter(struct cost_model *model, int send, double now)
{
    const struct task *task = &model->plan.tasks[send];
    double latency = 0;
    int hops = route_of(model, task, &latency);
    for (int hop = 0; hop < hops; hop++) {
        struct link *link = link_at(model, model->route[hop], now);
        push(model, &link->messages, link->carried + task->bytes, 0, send);
        set_alarm(model, model->route[hop]);
    }
}

static void ring(struct cost_model *model, int index, double now)
{
    if (now != model->links[index].alarm)
        return;
    struct link *link = link_at(model, index, now);
    /* The second term keeps the clock moving where INSTANT is below its precision. */
    while (next_through(model, index) <= now + INSTANT + now * INSTANT) {
        int send = heap_pop(&link->messages).subject;
        struct task *task = &model->plan.tasks[send];
        if (--task->pending)
            continue;
        if (task->started > now + INSTANT)
            push(model, &model->events, task->started, MESSAGE_ARRIVES, send);
        else
            arrive(model, send, now);
    }
    link->alarm = NEVER;
    set_alarm(model, index);
}

static void play(struct cost_model *model, double most_seconds, struct cost *cost)
{
    static void (*const handlers[])(struct cost_model *, int, double) = {
        [MESSAGE_ENTERS] = enter, [MESSAGE_ARRIVES] = arrive, [LINK_ALARM] = ring};
    model->unfinished = model->plan.count;
    for (int task = 0; task < model->plan.count; task++)
        if (model->plan.tasks[task].started < 0 && !model->plan.tasks[task].pending) {
            start(model, task);
            start_ready(model);
        }
    double now = 0;
    while (model->events.count && model->unfinished && now <= most_seconds && !model->failed) {
        struct heap_entry event = heap_pop(&model->events);
        now = event.key;
        handlers[event.kind](model, event.subject, now);
    }
    for (int rank = 0; rank < model->layout->ranks; rank++)
        now = later(now, model->clock[rank]);
    cost->seconds = now;
    if (model->failed)
        cost->outcome = COST_TOO_LARGE;
    else if (now > most_seconds)
        cost->outcome = COST_OVER_LIMIT;
    else if (model->unfinished)
        cost->outcome = COST_UNSEEN;
}

struct cost cost_predict(struct cost_model *model, const struct cost_question *question)
{
    struct cost cost = plan_build(&model->plan, question);
    if (cost.outcome != COST_KNOWN)
        return cost;
    const struct layout *layout = question->shape.layout;
    int links = wires_links(layout);
    model->layout = layout;
    model->links = calloc((size_t)links, sizeof *model->links);
    model->clock = calloc((size_t)layout->ranks, sizeof *model->clock);
    model->route = calloc((size_t)wires_longest_route(layout), sizeof *model->route);
    model->events.count = 0;
    model->failed = false;
    for (int i = 0; model->links && i < links; i++)
        model->links[i].alarm = NEVER;
    if (model->links && model->clock && model->route)
        play(model, question->most_seconds, &cost);
    else
        cost.outcome = COST_TOO_LARGE;
    for (int i = 0; model->links && i < links; i++)
        free(model->links[i].messages.entries);
    free(model->links);
    free(model->clock);
    free(model->route);
    return cost;
}

struct cost_model *cost_model_create(void)
{
    return calloc(1, sizeof(struct cost_model));
}

void cost_model_destroy(struct cost_model *model)
{
    if (!model)
        return;
    plan_destroy(&model->plan);
    free(model->events.entries);
    free(model->ready.entries);
    free(model);
}

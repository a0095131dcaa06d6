#include "cost/plan.h"

#include "algorithms/compose.h"
#include "base/arithmetic.h"
#include "cost/rehearsal.h"
#include "cost/wires.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* What building needs besides the plan. */
struct site {
    struct block *blocks;
    struct cache_tree *tree;    /* of the fullest nodes, if they are wide */
    struct problem *problems;   /* by rank */
    struct schedule *schedules; /* by rank, where they must be rehearsed together; else NULL */
    int *first_task;            /* by rank, and one past the last */
    int *first_send_to;         /* by rank: a list, through `partner`, of sends that head a queue */
    int *queue_from;      /* by peer and stream, for the rank whose receives are being matched */
    double *sent, *taken; /* bytes, by node */
};

static struct problem problem_of(const struct cost_question *question, const struct site *site,
                                 int rank)
{
    enum collective collective = question->shape.collective;
    struct problem problem = {.shape = question->shape,
                              .parameters = question->parameters,
                              .rank = rank,
                              .own_bytes = site->blocks[rank].bytes};
    const struct layout *layout = question->shape.layout;
    problem.shape.shared = false;
    if (layout_ranks_on(layout, layout->node_of[rank]) == layout->most_per_node)
        problem.tree = site->tree;
    bool both = collective == ALLTOALLV || collective == ALLTOALLW;
    if (both || collective == REDUCE_SCATTER || (collective == SCATTERV && rank == 0))
        problem.input_blocks = site->blocks;
    if (both || collective == ALLGATHERV || (collective == GATHERV && rank == 0))
        problem.output_blocks = site->blocks;
    return problem;
}

static void cut_blocks(const struct cost_question *question, struct block *blocks)
{
    const struct shape *shape = &question->shape;
    size_t ranks = (size_t)shape->layout->ranks;
    size_t each = collective_hides_sizes(shape->collective) ? question->hidden_bytes : shape->bytes;
    size_t elements = shape->bytes / shape->element;
    size_t offset = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        if (shape->collective == REDUCE_SCATTER)
            each = (elements / ranks + (rank < elements % ranks)) * shape->element;
        blocks[rank] = (struct block){(ptrdiff_t)offset, each};
        offset += each;
    }
}

static double work_seconds(const struct step_record *record)
{
    switch (record->kind) {
    case STEP_COPY:
        if (record->from.buffer == record->to.buffer && record->from.offset == record->to.offset)
            return 0;
        return (double)record->to.bytes / COPY_BANDWIDTH;
    case STEP_ARRANGE:
    case STEP_TRANSPOSE:
    case STEP_WIDEN:
    case STEP_ROUND:
        return (double)larger(record->from.bytes, record->to.bytes) / COPY_BANDWIDTH;
    case STEP_REDUCE:
    case STEP_FOLD:
        return (double)record->with.bytes / REDUCE_BANDWIDTH;
    default:
        return 0;
    }
}

static struct task task_of(const struct step_record *record, int rank)
{
    struct task task = {.started = -1,
                        .rank = rank,
                        .peer = record->peer,
                        .partner = NO_TASK,
                        .follower = NO_TASK,
                        .first_edge = NO_TASK,
                        .stream = (unsigned char)record->stream};
    if (record->kind == STEP_SEND) {
        bool waits = record->synchronous || record->from.bytes >= EAGER_LIMIT;
        task.kind = waits ? TASK_WAITING_SEND : TASK_EAGER_SEND;
        task.bytes = (double)record->from.bytes;
    } else {
        task.kind = record->kind == STEP_RECEIVE ? TASK_RECEIVE : TASK_WORK;
        task.seconds = work_seconds(record);
    }
    return task;
}

/* Backwards, so that each list of edges runs in the order of the steps. */
static void link_tasks(struct task *tasks, int first, const struct schedule *s)
{
    for (step i = s->count - 1; i >= 0; i--) {
        const struct step_record *record = &s->steps[i];
        struct task *task = &tasks[first + i];
        for (int side = 0; side < 2; side++)
            if (record->after[side] != AT_START) {
                struct task *before = &tasks[first + record->after[side]];
                task->next_edge[side] = before->first_edge;
                before->first_edge = 2 * (first + i) + side;
                task->pending++;
            }
        if (record->behind != AT_START) {
            tasks[first + record->behind].follower = first + i;
            task->pending++;
        }
    }
}

static bool make_room(struct plan *plan, size_t count)
{
    if (count <= (size_t)plan->capacity)
        return true;
    struct task *tasks =
        count < INT_MAX / 4 ? realloc(plan->tasks, 2 * count * sizeof *tasks) : NULL;
    if (tasks) {
        plan->tasks = tasks;
        plan->capacity = 2 * (int)count;
    }
    return tasks != NULL;
}

/* Adds a schedule, and raises `cost` to what this rank's CPU and the ports need. */
static void add_rank(struct plan *plan, struct site *site, const struct schedule *s,
                     struct cost *cost)
{
    const struct layout *layout = s->problem->shape.layout;
    int rank = s->problem->rank;
    int node = layout->node_of[rank];
    int first = plan->count;
    double busy = 0;
    for (step i = 0; i < s->count; i++) {
        const struct step_record *record = &s->steps[i];
        struct task *task = &plan->tasks[plan->count++];
        *task = task_of(record, rank);
        busy += record->kind == STEP_SEND ? MESSAGE_OVERHEAD : task->seconds;
        if (record->kind == STEP_OFFLOAD || record->kind == STEP_EXTEND || record->peer == ANY_PEER)
            cost->outcome = COST_UNSEEN;
        else if (record->kind == STEP_RECEIVE && layout->node_of[record->peer] != node)
            site->taken[node] += (double)record->to.bytes;
        else if (record->kind == STEP_SEND && layout->node_of[record->peer] != node)
            site->sent[node] += task->bytes;
        if (record->kind == STEP_SEND && record->behind == AT_START) {
            task->partner = site->first_send_to[record->peer];
            site->first_send_to[record->peer] = first + i;
        }
    }
    link_tasks(plan->tasks, first, s);
    site->first_task[rank + 1] = plan->count;
    double wire = fmax(site->sent[node], site->taken[node]) / LINK_BANDWIDTH / wires_ports(layout);
    cost->seconds = fmax(cost->seconds, fmax(busy, wire));
}

/* A message without a partner never ends, which the player notices. */
static void match_receives(struct task *tasks, const struct site *site, int rank)
{
    for (int send = site->first_send_to[rank], next = 0; send != NO_TASK; send = next) {
        next = tasks[send].partner;
        tasks[send].partner = NO_TASK;
        site->queue_from[tasks[send].rank * STREAMS + tasks[send].stream] = send + 1;
    }
    for (int receive = site->first_task[rank]; receive < site->first_task[rank + 1]; receive++) {
        if (tasks[receive].kind != TASK_RECEIVE)
            continue;
        int *queue = &site->queue_from[tasks[receive].peer * STREAMS + tasks[receive].stream];
        int send = *queue - 1;
        if (send == NO_TASK || tasks[send].peer != rank)
            continue;
        tasks[send].partner = receive;
        tasks[receive].partner = send;
        *queue = tasks[send].follower + 1;
    }
}

/* The first ranks tell early, unless they are the busy top of a tree: hence the margin. */
static bool too_many_steps(const struct cost_question *question, size_t steps, int built)
{
    size_t ranks = (size_t)question->shape.layout->ranks;
    return steps > question->most_steps ||
           (built >= 16 && steps / (size_t)built * ranks > 4 * question->most_steps);
}

/* False if the steps so far are too many. */
static bool build_rank(const struct cost_question *question, struct site *site, int rank,
                       struct schedule *s, size_t steps)
{
    site->problems[rank] = problem_of(question, site, rank);
    schedule_begin(s, &site->problems[rank]);
    compose_all_parts(s, question->build, question->flags);
    return !s->failed && !too_many_steps(question, steps + (size_t)s->count, rank + 1);
}

/* Where ranks do not know the sizes, they may tell each other and then add steps. */
static bool build_together(const struct cost_question *question, struct site *site)
{
    int ranks = question->shape.layout->ranks;
    site->schedules = calloc((size_t)ranks, sizeof *site->schedules);
    size_t steps = 0;
    for (int rank = 0; site->schedules && rank < ranks; rank++) {
        if (!build_rank(question, site, rank, &site->schedules[rank], steps))
            return false;
        steps += (size_t)site->schedules[rank].count + (size_t)ranks / 8; /* notes count too */
    }
    return site->schedules && rehearse(site->schedules, ranks);
}

static struct cost build_all(struct plan *plan, const struct cost_question *question,
                             struct site *site)
{
    int ranks = question->shape.layout->ranks;
    struct cost cost = {COST_KNOWN, 0, 0};
    cut_blocks(question, site->blocks);
    if (collective_hides_sizes(question->shape.collective) && !build_together(question, site))
        cost.outcome = COST_TOO_LARGE;
    for (int rank = 0; rank < ranks; rank++)
        site->first_send_to[rank] = NO_TASK;
    for (int rank = 0; rank < ranks && cost.outcome == COST_KNOWN; rank++) {
        struct schedule *s = site->schedules ? &site->schedules[rank] : &plan->schedule;
        bool built = site->schedules || build_rank(question, site, rank, s, cost.steps);
        cost.steps += (size_t)s->count;
        if (built && make_room(plan, cost.steps))
            add_rank(plan, site, s, &cost);
        else
            cost.outcome = COST_TOO_LARGE;
        if (cost.outcome == COST_KNOWN && cost.seconds > question->most_seconds)
            cost.outcome = COST_OVER_LIMIT;
    }
    for (int rank = 0; rank < ranks && cost.outcome == COST_KNOWN; rank++)
        match_receives(plan->tasks, site, rank);
    return cost;
}

struct cost plan_build(struct plan *plan, const struct cost_question *question)
{
    size_t ranks = (size_t)question->shape.layout->ranks;
    size_t nodes = (size_t)question->shape.layout->nodes;
    struct site site = {.blocks = calloc(ranks, sizeof(struct block)),
                        .problems = calloc(ranks, sizeof(struct problem)),
                        .first_task = calloc(ranks + 1, sizeof(int)),
                        .first_send_to = calloc(ranks, sizeof(int)),
                        .queue_from = calloc(ranks * STREAMS, sizeof(int)),
                        .sent = calloc(nodes, sizeof(double)),
                        .taken = calloc(nodes, sizeof(double))};
    struct cost cost = {COST_TOO_LARGE, 0, 0};
    plan->count = 0;
    if (question->shape.layout->most_per_node > TREE_FAN)
        site.tree = cache_tree_create(question->shape.layout->most_per_node, NULL);
    if (site.blocks && site.problems && site.first_task && site.first_send_to && site.queue_from &&
        site.sent && site.taken)
        cost = build_all(plan, question, &site);
    for (size_t rank = 0; site.schedules && rank < ranks; rank++)
        schedule_destroy(&site.schedules[rank]);
    cache_tree_destroy(site.tree);
    free(site.schedules);
    free(site.problems);
    free(site.blocks);
    free(site.first_task);
    free(site.first_send_to);
    free(site.queue_from);
    free(site.sent);
    free(site.taken);
    return cost;
}

void plan_destroy(struct plan *plan)
{
    free(plan->tasks);
    schedule_destroy(&plan->schedule);
}

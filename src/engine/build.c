/* Creates and destroys runs. Creating one builds its schedule and, where that is possible, compiles
 * the schedule into a list of actions. */
#include "engine/state.h"
#include "hierarchy/compose.h"
#include "host/simulator.h"
#include "kernels/environment.h"
#include "kernels/partial_sums.h"
#include "schedule/compile.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A run keeps up to this much scratch space between calls. More is borrowed for each call. */
    SHORT_SCRATCH = 8 * KIB,
    /* From this length of tag range on, the tags hold at least 16 digest bits, so two calls of
     * different sizes get the same tag at most once in 65,536 times. Shorter ranges need lengths to
     * be checked. */
    LONG_TAG_RANGE = 1 << (STREAM_BITS + 16)
};

bool run_build(struct run *run, bool next_part)
{
    const struct algorithm *algorithm = run->binding.algorithm;
    if (next_part)
        schedule_replace_part(&run->schedule);
    else
        schedule_begin(&run->schedule, run->binding.problem);
    /* Builders compute segment sizes in floating point, and all ranks must get the same ones,
     * whatever rounding mode the program has set. */
    struct environment saved = environment_enter();
    compose_part(&run->schedule, algorithm->build, algorithm->flags);
    environment_leave(saved);
    run->linked = 0;
    return !run->schedule.failed;
}

/* Reallocates an array of any type. `array` is the address of the pointer to it. */
static bool resize(void *array, size_t count, size_t each)
{
    void *old;
    memcpy(&old, array, sizeof old);
    void *new = realloc(old, count * each);
    if (new)
        memcpy(array, &new, sizeof new);
    return new;
}

static bool make_room_for_requests(struct run *run, int actions)
{
    size_t count = larger((size_t)run->schedule.capacity, (size_t)actions) + 1;
    return resize(&run->requests, count, sizeof(MPI_Request)) &&
           resize(&run->request_steps, count, sizeof *run->request_steps);
}

bool run_make_room(struct run *run)
{
    if (run->schedule.failed || run->schedule.count <= run->capacity)
        return !run->schedule.failed;
    size_t count = (size_t)run->schedule.capacity;
    if (!(run->actions || make_room_for_requests(run, 0)) ||
        !resize(&run->states, count, sizeof *run->states) ||
        !resize(&run->finished, count, sizeof *run->finished) ||
        !resize(&run->indices, count, sizeof *run->indices) ||
        !resize(&run->statuses, count, sizeof *run->statuses))
        return false;
    run->capacity = run->schedule.capacity;
    return true;
}

static enum action_kind kind_of(const struct run *run, struct instruction instruction)
{
    const struct step_record *record = &run->schedule.steps[instruction.at];
    switch (record->kind) {
    case STEP_SEND:
        return instruction.waits       ? ACTION_WAIT
               : run->has_flow_control ? ACTION_FLOW_CONTROLLED_SEND
               : record->synchronous   ? ACTION_SYNCHRONOUS_SEND
                                       : ACTION_SEND;
    case STEP_RECEIVE:
        return !instruction.waits    ? ACTION_RECEIVE
               : run->checks_lengths ? ACTION_WAIT_AND_CHECK
                                     : ACTION_WAIT;
    case STEP_NODE:
        return instruction.waits ? ACTION_WAIT_ON_NODE : ACTION_BEGIN_ON_NODE;
    case STEP_COPY:
        return ACTION_COPY;
    case STEP_REDUCE:
        return run->reduction.kernel ? ACTION_COMBINE : ACTION_COMPUTE;
    default:
        return ACTION_COMPUTE;
    }
}

static bool is_message(const struct step_record *record)
{
    return record->kind == STEP_SEND || record->kind == STEP_RECEIVE;
}

static bool receives_from(const struct schedule *s, int peer)
{
    for (step at = 0; at < s->count; at++)
        if (s->steps[at].kind == STEP_RECEIVE && s->steps[at].peer == peer)
            return true;
    return false;
}

static struct action action_of(struct run *run, struct instruction instruction, size_t fragment)
{
    const struct step_record *record = &run->schedule.steps[instruction.at];
    struct action action = {kind_of(run, instruction), .record = record};
    if (is_message(record)) {
        struct span data = transfer_fragment(run, record, fragment);
        action.bytes = (int)data.bytes;
        action.address = step_address(run, record);
        action.base = &run->bases[data.buffer];
        action.offset = data.offset;
    }
    if (action.kind == ACTION_FLOW_CONTROLLED_SEND) {
        action.flow = transfer_flow_control(run, record);
        /* A rank cannot get far ahead of a peer from which it also receives. */
        if (receives_from(&run->schedule, record->peer))
            action.flow.weight = 0;
    }
    if (action.kind == ACTION_COMBINE)
        action.count = reduction_count(&run->reduction, record->to.bytes);
    return action;
}

/* Whether every message can post all of its fragments in one go, straight from its buffer. Only
 * then can the schedule be compiled: a list of actions that is waiting for one message cannot pack
 * or post further fragments of another. */
static bool can_post_all_fragments(const struct run *run)
{
    if (run->binding.input.map || run->binding.output.map)
        return false;
    size_t most = run->binding.takes_shorter ? 1 : MOST_FRAGMENTS;
    for (step s = 0; s < run->schedule.count; s++)
        if (is_message(&run->schedule.steps[s]) &&
            transfer_fragments(run, &run->schedule.steps[s]) > most)
            return false;
    return true;
}

int run_message_balance(const struct run *run)
{
    int balance = 0;
    for (step s = 0; run->binding.takes_shorter && s < run->schedule.count; s++)
        balance += (run->schedule.steps[s].kind == STEP_SEND) -
                   (run->schedule.steps[s].kind == STEP_RECEIVE);
    return balance;
}

static size_t actions_for(const struct run *run, struct instruction instruction)
{
    const struct step_record *record = &run->schedule.steps[instruction.at];
    return is_message(record) ? transfer_fragments(run, record) : 1;
}

/* Expands the instructions into actions, one for each fragment. The action at index i that posts a
 * fragment uses requests[i], and the action that waits for the fragment points to the same
 * request. */
static bool make_actions(struct run *run, const struct instructions *list)
{
    int count = 0, posted_at[MOST_COMPILED_STEPS];
    for (int i = 0; i < list->count; i++)
        count += (int)actions_for(run, list->of[i]);
    if (!make_room_for_requests(run, count) ||
        !(run->actions = malloc((size_t)(count + 1) * sizeof *run->actions)))
        return false;
    struct action *action = run->actions;
    for (const struct instruction *next = list->of; next < list->of + list->count; next++) {
        if (!next->waits)
            posted_at[next->at] = (int)(action - run->actions);
        for (size_t fragment = 0; fragment < actions_for(run, *next); fragment++, action++) {
            *action = action_of(run, *next, fragment);
            action->request = run->requests + posted_at[next->at] + fragment;
        }
    }
    *action = (struct action){.kind = ACTION_END};
    run->message_balance = run_message_balance(run);
    run_lay_out_requests(run);
    return true;
}

/* Reserves the scratch space that the run keeps, and prepares either actions or dependency counts.
 * Returns false only if memory runs out. */
static bool compile(struct run *run)
{
    const struct schedule *s = &run->schedule;
    run->keeps_scratch = !s->extends && !s->continues &&
                         (run->binding.persists || s->scratch_bytes <= SHORT_SCRATCH);
    if (s->failed || (run->keeps_scratch && !scratch_reserve(&run->scratch, s->scratch_bytes)))
        return false;
    struct instructions list;
    return can_post_all_fragments(run) && schedule_compile(s, &list) ? make_actions(run, &list)
                                                                     : run_make_room(run);
}

void run_lay_out_requests(struct run *run)
{
    for (run->outstanding = 0; run->actions[run->outstanding].kind != ACTION_END;
         run->outstanding++) {
        run->requests[run->outstanding] = host.request_null;
        run->request_steps[run->outstanding] =
            (step)(run->actions[run->outstanding].record - run->schedule.steps);
    }
}

bool run_settle(struct run *run)
{
    schedule_settle(&run->schedule);
    run->linked = 0;
    return compile(run);
}

/* Whether a sender can get any number of calls ahead of its receiver. In the other collectives
 * every rank depends on data from every other rank, directly or not, so it cannot. */
static bool lets_senders_run_ahead(enum collective collective)
{
    return collective_has_root(collective) || collective_has_lists(collective) ||
           collective_follows_edges(collective) || collective_family(collective) == FAMILY_SCAN;
}

struct run *run_create(const struct binding *binding)
{
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    enum collective collective = binding->problem->shape.collective;
    bool has_few_bits = binding->routes->range < LONG_TAG_RANGE;
    run->binding = *binding;
    run->node_step = NO_STEP;
    run->checks_lengths = has_few_bits && !binding->takes_shorter;
    /* Probing means polling, which would cost simulated time. */
    run->probes = (has_few_bits || binding->takes_shorter) && !SIMULATED;
    run->has_flow_control = lets_senders_run_ahead(collective) || binding->takes_shorter;
    if (binding->algorithm->flags & WIDENS)
        run->reduction = (struct reduction){.element = PARTIAL_SUM_WORD,
                                            .kernel = kernel_combine(OPERATION_SUM, ELEMENT_INT64)};
    else if (collective_reduces(collective))
        run->reduction = binding->reducer->reduction;
    bool is_built = run_build(run, false);
    /* The eager split requires both ends of a message to know its length, and each other. */
    if (!binding->takes_shorter && !run->schedule.extends)
        run->eager_split = binding->routes->eager_split;
    if (is_built && compile(run) && (!run->probes || run_make_room(run)))
        return run;
    run_destroy(run);
    return NULL;
}

void run_destroy(struct run *run)
{
    /* After a failure the host may still write into the scratch space, and into the schedule's
     * notes (BUFFER_NOTES), where a builder receives data that it reads itself. */
    if (!run || (run->outcome.error && run->outstanding))
        return;
    scratch_return(&run->scratch);
    schedule_destroy(&run->schedule);
    free(run->actions);
    free(run->fold_inputs);
    free(run->states);
    free(run->finished);
    free(run->requests);
    free(run->request_steps);
    free(run->indices);
    free(run->statuses);
    free(run);
}

size_t run_bytes(const struct run *run)
{
    size_t each = sizeof(struct step_record) + sizeof(struct step_state) + sizeof(struct action);
    return sizeof *run + (size_t)run->schedule.capacity * each + run->schedule.table_bytes +
           (run->keeps_scratch ? run->schedule.scratch_bytes : 0);
}

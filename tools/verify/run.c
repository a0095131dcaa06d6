/* Simulates the engine for all ranks at once. It starts each step when the engine would: in the
 * order of the compiled list if the schedule has one, and otherwise as soon as the step's
 * predecessors allow. */
#include "verify/messages.h"

#include <stdlib.h>

struct run {
    struct verifier *v;
    struct matcher matcher;
    struct event *ready;
    int ready_count, ready_capacity;
    int offloading; /* leaders that wait in an offload */
};

/* Notes that one of the conditions that a step waits for is met. After the last, the step is
 * ready. */
static bool release(struct run *run, int rank, step at)
{
    if (--run->v->rank_states[rank].progress[at].waits > 0)
        return true;
    struct event *ready = verifier_grow(run->v, run->ready, &run->ready_capacity,
                                        run->ready_count + 1, sizeof *ready);
    if (!ready)
        return false;
    run->ready = ready;
    ready[run->ready_count++] = (struct event){rank, at};
    return true;
}

static bool release_list(struct run *run, int rank, int link)
{
    const struct step_progress *progress = run->v->rank_states[rank].progress;
    for (; link >= 0; link = progress[link / 3].next[link % 3])
        if (!release(run, rank, link / 3))
            return false;
    return true;
}

static void wait_on(struct step_progress *progress, int *list, step at, int which)
{
    progress[at].waits++;
    progress[at].next[which] = *list;
    *list = 3 * at + which;
}

/* Makes an extension wait until enough of the steps that it watches have finished. */
static bool watch(struct verifier *v, struct rank_state *self, step at)
{
    const struct step_record *record = &self->schedule.steps[at];
    struct step_progress *progress = &self->progress[at];
    progress->still_needed = record->watch_needed;
    for (int i = 0; i < record->watch_count; i++)
        progress->still_needed -= self->finished[record->watch_first + i];
    if (progress->still_needed <= 0)
        return true;
    step *watchers = verifier_grow(v, self->watchers, &self->watcher_capacity,
                                   self->watcher_count + 1, sizeof *watchers);
    if (!watchers)
        return false;
    self->watchers = watchers;
    watchers[self->watcher_count++] = at;
    progress->waits++;
    return true;
}

/* Checks a new step and makes it wait for its dependencies. It waits for one more condition, which
 * follow_list() releases, or register_steps() if the step is in no list. */
static bool register_step(struct run *run, int rank, step at, uint64_t known_arrivals)
{
    struct rank_state *self = &run->v->rank_states[rank];
    const struct step_record *record = &self->schedule.steps[at];
    struct step_progress *progress = self->progress;
    if (!step_check(run->v, rank, at))
        return false;
    progress[at] = (struct step_progress){
        .waits = 1, .on_start = -1, .on_finish = -1, .known_arrivals = known_arrivals};
    self->finished[at] = false;
    for (int which = 0; which < 2; which++)
        if (record->after[which] != AT_START && !self->finished[record->after[which]])
            wait_on(progress, &progress[record->after[which]].on_finish, at, which);
    if (record->behind != AT_START && !progress[record->behind].started)
        wait_on(progress, &progress[record->behind].on_start, at, 2);
    run->v->depends_on_arrival |=
        record->kind == STEP_EXTEND || (record->kind == STEP_RECEIVE && record->peer == ANY_PEER);
    return record->kind != STEP_EXTEND || watch(run->v, self, at);
}

/* Goes down the list as far as the steps that have started and finished allow. */
static bool follow_list(struct run *run, int rank)
{
    struct rank_state *self = &run->v->rank_states[rank];
    for (; self->list && self->position < self->list->count; self->position++) {
        struct instruction next = self->list->of[self->position];
        struct step_progress *progress = &self->progress[next.at];
        if (!next.waits && !progress->is_due) {
            progress->is_due = true;
            return release(run, rank, next.at);
        }
        if (next.waits ? !self->finished[next.at] : !progress->started)
            break;
    }
    return true;
}

/* Sets up the steps that the builder or an extension has added. They start out knowing of the
 * arrivals in `known_arrivals`. */
static bool register_steps(struct run *run, int rank, uint64_t known_arrivals)
{
    struct verifier *v = run->v;
    struct rank_state *self = &v->rank_states[rank];
    int count = self->schedule.count;
    if (self->schedule.failed)
        return verifier_fail(v, FAULT_MEMORY, rank, NO_STEP, "the builder ran out of memory");
    struct step_progress *progress =
        verifier_grow(v, self->progress, &self->progress_capacity, count, sizeof *progress);
    if (!progress)
        return false;
    self->progress = progress;
    bool *finished =
        verifier_grow(v, self->finished, &self->finished_capacity, count, sizeof *finished);
    if (!finished)
        return false;
    self->finished = finished;
    step first = self->registered;
    while (self->registered < count)
        if (!register_step(run, rank, self->registered++, known_arrivals))
            return false;
    if (!first && !list_compile(v, rank))
        return false;
    for (step at = first; at < count; at++)
        if ((!self->list || self->schedule.steps[at].kind == STEP_JOIN) && !release(run, rank, at))
            return false;
    return follow_list(run, rank);
}

static bool finish(struct run *run, struct event event)
{
    struct rank_state *self = &run->v->rank_states[event.rank];
    self->finished[event.at] = true;
    self->progress[event.at].known_from = self->schedule.count;
    for (int i = self->watcher_count - 1; i >= 0; i--) {
        step watcher = self->watchers[i];
        const struct step_record *record = &self->schedule.steps[watcher];
        if (event.at < record->watch_first ||
            event.at >= record->watch_first + record->watch_count ||
            --self->progress[watcher].still_needed > 0)
            continue;
        self->watchers[i] = self->watchers[--self->watcher_count];
        if (!release(run, event.rank, watcher))
            return false;
    }
    return release_list(run, event.rank, self->progress[event.at].on_finish) &&
           follow_list(run, event.rank);
}

static bool start_message(struct run *run, struct event event)
{
    struct verifier *v = run->v;
    const struct step_record *record = &v->rank_states[event.rank].schedule.steps[event.at];
    bool sends = record->kind == STEP_SEND;
    struct event partner;
    if (!matcher_start(&run->matcher, v, event, &partner))
        return false;
    if (partner.at == NO_STEP)
        return !(sends && v->buffered && !record->synchronous) || finish(run, event);
    struct event send = sends ? event : partner;
    struct event receive = sends ? partner : event;
    struct rank_state *sender = &v->rank_states[send.rank];
    uint64_t *known_arrivals = &v->rank_states[receive.rank].progress[receive.at].known_arrivals;
    *known_arrivals |= sender->progress[send.at].known_arrivals;
    if (sender->schedule.steps[send.at].synchronous)
        sender->progress[send.at].known_arrivals = *known_arrivals;
    return (sender->finished[send.at] || finish(run, send)) && finish(run, receive);
}

static bool start_offload(struct run *run, struct event event)
{
    struct verifier *v = run->v;
    const struct layout *layout = v->shape.layout;
    struct rank_state *self = &v->rank_states[event.rank];
    /* The leaders must make the host's calls in one order. */
    if (self->offload != NO_STEP)
        return verifier_fail(v, FAULT_RACE, event.rank, event.at, "starts beside another offload");
    if (!races_note(v, event.rank, self->last_offload, event.at))
        return false;
    self->offload = self->last_offload = event.at;
    if (++run->offloading < layout->nodes)
        return true;
    run->offloading = 0;
    if (!step_offload(v))
        return false;
    for (int node = 0; node < layout->nodes; node++) {
        int leader = layout_lowest_rank(layout, node);
        v->rank_states[leader].offload = NO_STEP;
        if (!finish(run, (struct event){leader, v->rank_states[leader].last_offload}))
            return false;
    }
    return true;
}

/* Starts a STEP_NODE. No rank finishes it before all ranks of its node have started theirs, which
 * is the most waiting that the shared-memory path can need. */
static bool start_on_node(struct run *run, struct event event)
{
    struct verifier *v = run->v;
    const struct layout *layout = v->shape.layout;
    int node = layout->node_of[event.rank];
    int *waiting = &v->rank_states[layout_lowest_rank(layout, node)].waiting_on_node;
    v->rank_states[event.rank].node_step = event.at;
    if (++*waiting < layout_ranks_on(layout, node))
        return true;
    *waiting = 0;
    if (!step_on_node(v, node))
        return false;
    for (int position = layout->first[node]; position < layout->first[node + 1]; position++)
        if (!finish(run, (struct event){layout->members[position],
                                        v->rank_states[layout->members[position]].node_step}))
            return false;
    return true;
}

static bool start_extension(struct run *run, struct event event)
{
    struct rank_state *self = &run->v->rank_states[event.rank];
    size_t *reserved = verifier_grow(run->v, self->reserved, &self->reserved_capacity,
                                     self->reserved_count + 1, sizeof *reserved);
    if (!reserved)
        return false;
    self->reserved = reserved;
    if (self->reserved_count == 0 ||
        reserved[self->reserved_count - 1] != self->schedule.scratch_bytes)
        reserved[self->reserved_count++] = self->schedule.scratch_bytes;
    self->schedule.steps[event.at].extend(&self->schedule, self->finished);
    int added_from = self->registered;
    if (!register_steps(run, event.rank, self->progress[event.at].known_arrivals) ||
        !finish(run, event))
        return false;
    self->progress[event.at].known_from = added_from;
    return true;
}

static bool start(struct run *run, struct event event)
{
    struct rank_state *self = &run->v->rank_states[event.rank];
    const struct step_record *record = &self->schedule.steps[event.at];
    struct step_progress *progress = &self->progress[event.at];
    progress->started = true;
    for (int which = 0; which < 2; which++)
        if (record->after[which] != AT_START)
            progress->known_arrivals |= self->progress[record->after[which]].known_arrivals;
    if (!release_list(run, event.rank, progress->on_start) ||
        (step_is_asynchronous(record) && !follow_list(run, event.rank)))
        return false;
    switch (record->kind) {
    case STEP_SEND:
    case STEP_RECEIVE:
        return start_message(run, event);
    case STEP_OFFLOAD:
        return start_offload(run, event);
    case STEP_NODE:
        return start_on_node(run, event);
    case STEP_EXTEND:
        return start_extension(run, event);
    case STEP_JOIN:
        return finish(run, event);
    default:
        return verifier_compute(run->v, event.rank, event.at) && finish(run, event);
    }
}

static struct event take_ready(struct run *run)
{
    int last = --run->ready_count;
    int chosen = run->v->shuffled ? draw_below(&run->v->random, last + 1) : last;
    struct event event = run->ready[chosen];
    run->ready[chosen] = run->ready[last];
    return event;
}

/* Lets one of the `count` ranks in `absent` enter the call. */
static bool arrive(struct run *run, int *absent, int count)
{
    int chosen = run->v->shuffled ? draw_below(&run->v->random, count) : count - 1;
    int rank = absent[chosen];
    absent[chosen] = absent[count - 1];
    int bit = rank - run->v->first_tracked;
    return register_steps(run, rank, bit >= 0 && bit < TRACKED_RANKS ? 1ULL << bit : 0);
}

/* Runs steps until all ranks have entered the call and none is ready. The ranks enter all at once,
 * or every so many steps, or only when nothing else can happen. */
static bool run_to_the_end(struct run *run, int *absent)
{
    static const int arrival_gaps[] = {1, 3, 12, 60, INT32_MAX};
    struct verifier *v = run->v;
    int arrival_gap = v->shuffled ? arrival_gaps[draw_below(&v->random, 5)] : INT32_MAX;
    for (int left = v->test->ranks; left > 0 || run->ready_count > 0;) {
        bool arrives =
            run->ready_count == 0 || (left > 0 && draw_below(&v->random, arrival_gap) == 0);
        if (!(arrives ? arrive(run, absent, left--) : start(run, take_ready(run))))
            return false;
    }
    return true;
}

static bool check_all_finished(struct run *run)
{
    struct verifier *v = run->v;
    if (!matcher_check_counts(&run->matcher, v))
        return false;
    for (int rank = 0; rank < v->test->ranks; rank++)
        for (step at = 0; at < v->rank_states[rank].schedule.count; at++)
            if (!v->rank_states[rank].finished[at])
                return verifier_fail(v, FAULT_DEADLOCK, rank, at, "waits for ever (peer %d)%s",
                                     v->rank_states[rank].schedule.steps[at].peer,
                                     v->buffered ? "" : " if no send is buffered");
    return true;
}

bool run_schedules(struct verifier *v)
{
    struct run run = {.v = v};
    int *absent = calloc((size_t)v->test->ranks, sizeof *absent);
    if (!absent)
        return verifier_out_of_memory(v);
    for (int rank = 0; rank < v->test->ranks; rank++)
        absent[rank] = rank;
    bool ok =
        matcher_open(&run.matcher, v) && run_to_the_end(&run, absent) && check_all_finished(&run);
    matcher_close(&run.matcher);
    free(run.ready);
    free(absent);
    return ok;
}

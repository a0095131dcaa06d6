/* Records the steps that builders add to a schedule, and manages the schedule's memory. */
#include "schedule/schedule.h"

#include "base/arithmetic.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* One result of schedule_memory(), in a list that is kept from one build to the next. */
struct allocation {
    struct allocation *next;
    size_t room;
    max_align_t memory[];
};

/* A schedule that is built again asks for the same tables in the same order. So each request takes
 * the next allocation in the list, and replaces it only if it is too small. */
void *schedule_memory(struct schedule *s, size_t bytes)
{
    struct allocation **link = s->last_used ? &s->last_used->next : &s->allocations;
    struct allocation *allocation = *link;
    if (!allocation || allocation->room < bytes) {
        if (!(allocation = malloc(sizeof *allocation + bytes))) {
            s->failed = true;
            return NULL;
        }
        *allocation = (struct allocation){*link ? (*link)->next : NULL, bytes};
        free(*link);
        *link = allocation;
    }
    s->last_used = allocation;
    s->table_bytes += bytes;
    return memset(allocation->memory, 0, bytes);
}

struct schedule *schedule_dry_run(struct schedule *s, const struct problem *problem)
{
    if (!s->dry_run && !(s->dry_run = calloc(1, sizeof *s->dry_run))) {
        s->failed = true;
        return NULL;
    }
    schedule_begin(s->dry_run, problem);
    return s->dry_run;
}

static const struct frame whole_call = {
    {BUFFER_INPUT, 0, 0}, {BUFFER_OUTPUT, 0, 0}, NULL, AT_START};

/* Empties `latest`, so that the next message of each queue has no predecessor. */
static void forget_queues(struct schedule *s)
{
    for (int i = 0; i < s->latest_size; i++)
        s->latest[i] = AT_START;
    s->latest_used = 0;
}

void schedule_begin(struct schedule *s, const struct problem *problem)
{
    *s = (struct schedule){.problem = problem,
                           .allocations = s->allocations,
                           .dry_run = s->dry_run,
                           .steps = s->steps,
                           .frame = whole_call,
                           .last_node_step = AT_START,
                           .capacity = s->capacity,
                           .latest = s->latest,
                           .latest_size = s->latest_size};
    forget_queues(s);
}

void schedule_replace_part(struct schedule *s)
{
    struct part part = s->next_part;
    schedule_begin(s, s->problem);
    s->part = part;
}

void schedule_settle(struct schedule *s)
{
    struct schedule ran = *s;
    schedule_begin(s, s->problem);
    s->last_used = ran.last_used;
    s->notes = ran.notes;
    s->notes_bytes = ran.notes_bytes;
    ran.settled(s);
}

void schedule_append_part(struct schedule *s)
{
    s->frame.start = schedule_join_since(s, s->frame.start + 1, s->frame.start);
    s->part = s->next_part;
    s->continues = false;
    s->scratch_bytes = 0;
    s->stream = 0;
    forget_queues(s);
}

/* Translates a span of a nested builder's input or output into the call's own buffers. */
static struct span frame_to_call(const struct frame *frame, struct span span)
{
    if (span.buffer > BUFFER_OUTPUT)
        return span;
    return subspan(span.buffer == BUFFER_INPUT ? frame->input : frame->output, (size_t)span.offset,
                   span.bytes);
}

step schedule_nest(struct schedule *s, builder *build, const struct problem *problem,
                   struct frame frame)
{
    const struct problem *outer_problem = s->problem;
    struct frame outer = s->frame;
    step first = s->count;
    s->problem = problem;
    s->frame =
        (struct frame){frame_to_call(&outer, frame.input), frame_to_call(&outer, frame.output),
                       frame.ranks ? frame.ranks : outer.ranks,
                       frame.start == AT_START ? outer.start : frame.start};
    s->stream = 0;
    build(s);
    s->problem = outer_problem;
    s->frame = outer;
    return first;
}

step schedule_join_since(struct schedule *s, step first, step also)
{
    for (step at = first, end = s->count; at < end; at++)
        if (!s->steps[at].followed)
            also = schedule_join(s, also, at);
    return also;
}

void schedule_relax_sends(struct schedule *s)
{
    for (step at = s->count - 1; at >= 0; at--) {
        struct step_record *record = &s->steps[at];
        record->synchronous &= record->holds_back_send;
        if (record->holds_back_send || record->kind == STEP_SEND || record->kind == STEP_EXTEND)
            for (int which = 0; which < 2; which++)
                if (record->after[which] >= 0 && record->after[which] < at)
                    s->steps[record->after[which]].holds_back_send = true;
    }
}

void schedule_send_originals(struct schedule *s)
{
    if (s->problem->in_place || s->problem->overwrites_input)
        return;
    for (step at = 0; at < s->count; at++) {
        struct step_record *send = &s->steps[at];
        if (send->kind != STEP_SEND || send->after[0] < 0 || send->after[0] >= at ||
            send->after[1] != AT_START)
            continue;
        const struct step_record *copy = &s->steps[send->after[0]];
        ptrdiff_t start = send->from.offset - copy->to.offset;
        if (copy->kind == STEP_COPY && copy->from.buffer == BUFFER_INPUT &&
            copy->to.buffer == send->from.buffer && start >= 0 &&
            (size_t)start + send->from.bytes <= copy->to.bytes)
            send->from = subspan(copy->from, (size_t)start, send->from.bytes);
    }
}

void schedule_destroy(struct schedule *s)
{
    if (s->dry_run)
        schedule_destroy(s->dry_run);
    free(s->dry_run);
    free(s->steps);
    for (struct allocation *next; s->allocations; s->allocations = next) {
        next = s->allocations->next;
        free(s->allocations);
    }
    free(s->latest);
    memset(s, 0, sizeof *s);
}

struct span schedule_input(const struct schedule *s, size_t bytes)
{
    return (struct span){s->problem->in_place ? BUFFER_OUTPUT : BUFFER_INPUT, 0, bytes};
}

struct span schedule_output(const struct schedule *s, size_t bytes)
{
    (void)s;
    return (struct span){BUFFER_OUTPUT, 0, bytes};
}

struct span schedule_scratch(struct schedule *s, size_t bytes)
{
    struct span span = {BUFFER_SCRATCH, (ptrdiff_t)s->scratch_bytes, bytes};
    s->scratch_bytes += round_up(bytes, _Alignof(max_align_t));
    return span;
}

struct span schedule_notes(struct schedule *s, size_t bytes)
{
    s->notes = schedule_memory(s, bytes);
    s->notes_bytes = bytes;
    return (struct span){BUFFER_NOTES, 0, bytes};
}

/* Appends a step, with its spans and AT_START translated through the current frame. Returns
 * AT_START if memory has run out. */
static step add(struct schedule *s, struct step_record record, step after, step also_after)
{
    if (!s->failed && s->count == s->capacity) {
        int capacity = s->capacity ? 2 * s->capacity : 16;
        void *steps =
            capacity < INT_MAX / 8 ? realloc(s->steps, (size_t)capacity * sizeof record) : NULL;
        s->failed = !steps;
        if (steps) {
            s->steps = steps;
            s->capacity = capacity;
        }
    }
    if (s->failed)
        return AT_START;
    record.after[0] = after == AT_START ? s->frame.start : after;
    record.after[1] = also_after;
    for (int which = 0; which < 2; which++)
        if (record.after[which] >= 0 && record.after[which] < s->count)
            s->steps[record.after[which]].followed = true;
    record.from = frame_to_call(&s->frame, record.from);
    record.with = frame_to_call(&s->frame, record.with);
    record.to = frame_to_call(&s->frame, record.to);
    record.behind = AT_START;
    s->steps[s->count] = record;
    return s->count++;
}

/* A queue is the sends, or the receives, with one peer on one stream. Returns the entry of `latest`
 * that holds, or will hold, the last step in the queue of `message`. */
static step *latest_entry(const struct schedule *s, const struct step_record *message)
{
    unsigned mask = (unsigned)s->latest_size - 1;
    unsigned at = ((unsigned)message->peer * 2 + message->kind + (unsigned)message->stream * 8191);
    for (at = at * 2654435761U >> 4;; at++) {
        step *entry = &s->latest[at & mask];
        if (*entry == AT_START)
            return entry;
        const struct step_record *other = &s->steps[*entry];
        if (other->kind == message->kind && other->peer == message->peer &&
            other->stream == message->stream)
            return entry;
    }
}

static bool grow_latest(struct schedule *s)
{
    step *old = s->latest;
    int old_size = s->latest_size;
    int size = old_size ? 2 * old_size : 32;
    step *table = malloc((size_t)size * sizeof *table);
    if (!table)
        return false;
    for (int i = 0; i < size; i++)
        table[i] = AT_START;
    s->latest = table;
    s->latest_size = size;
    for (int i = 0; i < old_size; i++)
        if (old[i] != AT_START)
            *latest_entry(s, &s->steps[old[i]]) = old[i];
    free(old);
    return true;
}

/* Appends a send or receive on the current stream, behind the last one in its queue. */
static step add_message(struct schedule *s, struct step_record record, step after)
{
    if (2 * s->latest_used >= s->latest_size && !grow_latest(s))
        s->failed = true;
    record.stream = (unsigned char)s->stream;
    record.peer = s->frame.ranks ? s->frame.ranks[record.peer] : record.peer;
    step added = add(s, record, after, AT_START);
    if (s->failed)
        return AT_START;
    step *latest = latest_entry(s, &record);
    s->latest_used += *latest == AT_START;
    s->steps[added].behind = *latest;
    *latest = added;
    return added;
}

step schedule_send(struct schedule *s, int peer, struct span from, step after)
{
    return add_message(s, (struct step_record){.kind = STEP_SEND, .peer = peer, .from = from},
                       after);
}

step schedule_send_synchronous(struct schedule *s, int peer, struct span from, step after)
{
    struct step_record record = {
        .kind = STEP_SEND, .peer = peer, .from = from, .synchronous = true};
    return add_message(s, record, after);
}

step schedule_receive(struct schedule *s, int peer, struct span to, step after)
{
    return add_message(s, (struct step_record){.kind = STEP_RECEIVE, .peer = peer, .to = to},
                       after);
}

step schedule_copy(struct schedule *s, struct span from, struct span to, step after)
{
    return add(s, (struct step_record){.kind = STEP_COPY, .from = from, .to = to}, after, AT_START);
}

step schedule_reduce(struct schedule *s, struct span left, struct span right, struct span to,
                     step after)
{
    struct step_record record = {.kind = STEP_REDUCE, .from = left, .with = right, .to = to};
    return add(s, record, after, AT_START);
}

step schedule_fold(struct schedule *s, struct span own, struct span others, struct span to,
                   step after)
{
    struct step_record record = {.kind = STEP_FOLD, .from = own, .with = others, .to = to};
    return add(s, record, after, AT_START);
}

step schedule_offload(struct schedule *s, struct span data, step after)
{
    return add(s, (struct step_record){.kind = STEP_OFFLOAD, .to = data}, after, AT_START);
}

step schedule_node(struct schedule *s, const struct problem *problem, struct span from,
                   struct span to, step after)
{
    struct problem *kept = schedule_memory(s, sizeof *kept);
    if (kept)
        *kept = *problem;
    struct step_record record = {.kind = STEP_NODE, .from = from, .to = to, .node = kept};
    return s->last_node_step = add(s, record, after, s->last_node_step);
}

step schedule_arrange(struct schedule *s, struct arrangement arrangement, enum buffer buffer,
                      struct span packed, step after)
{
    struct span blocks = {buffer, 0, 0};
    struct step_record record = {.kind = STEP_ARRANGE,
                                 .from = buffer == BUFFER_INPUT ? blocks : packed,
                                 .to = buffer == BUFFER_INPUT ? packed : blocks,
                                 .arrangement = arrangement};
    return add(s, record, after, AT_START);
}

step schedule_transpose(struct schedule *s, struct span from, int rows, int columns, struct span to,
                        step after)
{
    struct step_record record = {
        .kind = STEP_TRANSPOSE, .from = from, .to = to, .rows = rows, .columns = columns};
    return add(s, record, after, AT_START);
}

step schedule_convert(struct schedule *s, enum step_kind kind, struct span from, struct span to,
                      step after)
{
    return add(s, (struct step_record){.kind = kind, .from = from, .to = to}, after, AT_START);
}

step schedule_join(struct schedule *s, step a, step b)
{
    if (a == AT_START || a == b)
        return b;
    if (b == AT_START)
        return a;
    return add(s, (struct step_record){.kind = STEP_JOIN}, a, b);
}

step schedule_extend(struct schedule *s, extender *extend, step first, int count, int needed,
                     step after)
{
    s->extends = true;
    struct step_record record = {.kind = STEP_EXTEND,
                                 .extend = extend,
                                 .watch_first = first,
                                 .watch_count = count,
                                 .watch_needed = needed};
    return add(s, record, after, AT_START);
}

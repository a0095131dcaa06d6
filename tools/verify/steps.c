/* Checks each step against the contract of schedule.h, and applies the local steps and offloads to
 * symbolic values. */
#include "verify/state.h"

#include "base/arithmetic.h"
#include "schedule/arrangement.h"

#include <string.h>

static bool malformed(struct verifier *v, int rank, step at, const char *why)
{
    return verifier_fail(v, FAULT_MALFORMED, rank, at, "%s", why);
}

static bool in_reserved_scratch(const struct rank_state *self, size_t start, size_t end)
{
    /* What an extension reserves need not lie next to what was there before. */
    for (int i = 0; i < self->reserved_count; i++)
        if (start < self->reserved[i] && self->reserved[i] < end)
            return false;
    return end <= self->schedule.scratch_bytes;
}

static bool check_span(struct verifier *v, int rank, step at, struct span span)
{
    const struct rank_state *self = &v->rank_states[rank];
    if (span.bytes == 0)
        return true;
    size_t start = (size_t)span.offset;
    bool inside = span.bytes < PTRDIFF_MAX / 2;
    if (span.buffer == BUFFER_SCRATCH)
        inside &= span.offset >= 0 && in_reserved_scratch(self, start, start + span.bytes);
    if (span.buffer == BUFFER_NOTES)
        inside &= span.offset >= 0 && start + span.bytes <= self->schedule.notes_bytes;
    if (!inside)
        return verifier_fail(v, FAULT_BOUNDS, rank, at, "%zu B at %td reach outside their buffer",
                             span.bytes, span.offset);
    size_t element = v->shape.element;
    if (element == 1 || span.buffer == BUFFER_NOTES ||
        (span.bytes % element == 0 && (span.buffer == BUFFER_SCRATCH || start % element == 0)))
        return true;
    return verifier_fail(v, FAULT_CUT, rank, at, "%zu B at %td cut an element of %zu B", span.bytes,
                         span.offset, element);
}

bool spans_coincide(const struct rank_state *self, struct span a, struct span b)
{
    a = memory_resolve(self, a);
    b = memory_resolve(self, b);
    return a.buffer == b.buffer && a.offset == b.offset && a.bytes == b.bytes;
}

static bool apart(const struct rank_state *self, struct span a, struct span b)
{
    a = memory_resolve(self, a);
    b = memory_resolve(self, b);
    return a.buffer != b.buffer || a.bytes == 0 || b.bytes == 0 ||
           a.offset + (ptrdiff_t)a.bytes <= b.offset || b.offset + (ptrdiff_t)b.bytes <= a.offset;
}

static const char *operand_flaw(const struct rank_state *self, struct span operand, struct span to)
{
    if (operand.bytes != to.bytes)
        return "its spans differ in size";
    if (to.bytes > 0 && (operand.buffer == BUFFER_NOTES) != (to.buffer == BUFFER_NOTES))
        return "it mixes notes and data";
    return apart(self, operand, to) || spans_coincide(self, operand, to)
               ? NULL
               : "its spans overlap in part";
}

static const char *message_flaw(const struct problem *problem, const struct step_record *record)
{
    if (record->stream >= STREAMS)
        return "there is no such stream";
    if (record->kind == STEP_RECEIVE && (record->peer == ANY_PEER || record->stream == STREAM_ANY))
        return record->peer == ANY_PEER && record->stream == STREAM_ANY
                   ? NULL
                   : "ANY_PEER and STREAM_ANY go together";
    bool known = record->peer >= 0 && record->peer < problem->shape.layout->ranks;
    return known && record->peer != problem->rank ? NULL : "its peer is no other rank";
}

static const char *combination_flaw(const struct rank_state *self, const struct step_record *record)
{
    const struct shape *shape = &self->problem.shape;
    const struct layout *layout = shape->layout;
    int rank = self->problem.rank;
    if (!collective_reduces(shape->collective) || record->to.buffer == BUFFER_NOTES)
        return "there is nothing to combine";
    if (record->kind == STEP_OFFLOAD)
        return layout_lowest_rank(layout, layout->node_of[rank]) == rank
                   ? NULL
                   : "only a node's lowest rank can offload";
    const char *flaw = operand_flaw(self, record->from, record->to);
    if (flaw || record->kind == STEP_REDUCE)
        return flaw ? flaw : operand_flaw(self, record->with, record->to);
    if (record->with.bytes != record->from.bytes * (size_t)(layout->ranks - 1))
        return "it needs one input from each other rank";
    return apart(self, record->with, record->to) ? NULL : "it writes over the others' inputs";
}

static const char *flaw_of(const struct rank_state *self, step at)
{
    const struct step_record *record = &self->schedule.steps[at];
    for (size_t which = 0; which < LENGTH(record->after); which++)
        if (record->after[which] < AT_START || record->after[which] >= at)
            return "it waits for a step that was not added before it";
    switch (record->kind) {
    case STEP_SEND:
    case STEP_RECEIVE:
        return message_flaw(&self->problem, record);
    case STEP_COPY:
        return operand_flaw(self, record->from, record->to);
    case STEP_TRANSPOSE:
    case STEP_WIDEN:
    case STEP_ROUND:
        return apart(self, record->from, record->to) ? operand_flaw(self, record->from, record->to)
                                                     : "its spans overlap";
    case STEP_NODE:
        return self->problem.shape.shared ? NULL : "the node has no shared memory";
    case STEP_ARRANGE:
    case STEP_JOIN:
        return NULL;
    case STEP_EXTEND:
        if (record->watch_count > 0 &&
            (record->watch_first < 0 || record->watch_first + record->watch_count > at))
            return "it watches steps that were not added before it";
        return record->watch_needed > record->watch_count ? "it needs more steps than it watches"
                                                          : NULL;
    default:
        return combination_flaw(self, record);
    }
}

bool step_check(struct verifier *v, int rank, step at)
{
    const struct step_record *record = &v->rank_states[rank].schedule.steps[at];
    if (!check_span(v, rank, at, record->from) || !check_span(v, rank, at, record->with) ||
        !check_span(v, rank, at, record->to))
        return false;
    const char *flaw = flaw_of(&v->rank_states[rank], at);
    return !flaw || malformed(v, rank, at, flaw);
}

static struct value combined(struct value left, struct value right)
{
    bool in_order = left.last != OUT_OF_ORDER && left.last + 1 == right.first;
    bool exact = left.tree == TREE_WIDE && right.tree == TREE_WIDE;
    return (struct value){exact ? TREE_WIDE : scramble(scramble(left.tree) + right.tree),
                          left.members + right.members, left.shift,
                          in_order ? left.first : OUT_OF_ORDER,
                          in_order ? right.last : OUT_OF_ORDER};
}

bool operands_combine(struct verifier *v, int rank, step at)
{
    struct contents left = v->operands[0];
    const struct contents *right = &v->operands[1];
    struct contents *result = &v->operands[2];
    result->count = 0;
    for (int i = 0, j = 0; i < left.count;) {
        const struct byte_range *a = &left.ranges[i];
        const struct byte_range *b = &right->ranges[j];
        if (a->value.shift != b->value.shift)
            return verifier_fail(v, FAULT_MISPLACED, rank, at,
                                 "combines elements that lie %td B apart in the inputs",
                                 b->value.shift - a->value.shift);
        if (a->value.shift % (ptrdiff_t)v->shape.element != 0)
            return verifier_fail(v, FAULT_CUT, rank, at, "begins inside an element");
        ptrdiff_t end = a->end < b->end ? a->end : b->end;
        if (!contents_append(v, result, end, combined(a->value, b->value)))
            return false;
        i += a->end == end;
        j += b->end == end;
    }
    v->operands[0] = *result;
    *result = left;
    return true;
}

static bool fold(struct verifier *v, int rank, step at, const struct step_record *record)
{
    size_t bytes = record->from.bytes;
    for (int sender = 0; sender < v->test->ranks; sender++) {
        size_t slot = (size_t)(sender - (sender > rank));
        struct span span =
            sender == rank ? record->from : subspan(record->with, slot * bytes, bytes);
        struct contents *input = &v->operands[sender > 0];
        if (!memory_read(v, rank, at, span, input))
            return false;
        for (int i = 0; i < input->count; i++)
            if (input->ranges[i].value.tree != value_of_input(sender, 0).tree)
                return verifier_fail(v, FAULT_ORDER, rank, at,
                                     "the place of rank %d's input holds something else", sender);
        if (sender > 0 && !operands_combine(v, rank, at))
            return false;
    }
    for (int i = 0; i < v->operands[0].count; i++)
        v->operands[0].ranges[i].value.tree = TREE_FOLD;
    return true;
}

struct mover {
    struct verifier *v;
    int rank;
    step at;
    const struct step_record *record;
    size_t moved;
};

static bool move(struct mover *m, struct span from, struct span to)
{
    m->moved += from.bytes;
    return memory_read(m->v, m->rank, m->at, from, &m->v->operands[0]) &&
           memory_write(m->v, m->rank, m->at, to, &m->v->operands[0]);
}

static bool move_blocks(void *context, struct block blocks, size_t packed_at)
{
    struct mover *m = context;
    bool packs = m->record->from.buffer == BUFFER_INPUT;
    return move(m,
                subspan(m->record->from, packs ? (size_t)blocks.offset : packed_at, blocks.bytes),
                subspan(m->record->to, packs ? packed_at : (size_t)blocks.offset, blocks.bytes));
}

static bool rearrange(struct verifier *v, int rank, step at, const struct step_record *record)
{
    struct mover m = {v, rank, at, record, 0};
    if (record->kind == STEP_ARRANGE &&
        !arrangement_visit(&v->rank_states[rank].problem, record, move_blocks, &m))
        return false;
    size_t rows = (size_t)record->rows, columns = (size_t)record->columns;
    for (size_t i = 0; record->kind == STEP_TRANSPOSE && i < rows * columns; i++) {
        size_t each = record->from.bytes / (rows * columns);
        if (!move(&m, subspan(record->from, (i % rows * columns + i / rows) * each, each),
                  subspan(record->to, i * each, each)))
            return false;
    }
    return m.moved == larger(record->from.bytes, record->to.bytes) ||
           malformed(v, rank, at, "its blocks do not fill its span");
}

/* Applies a STEP_WIDEN or STEP_ROUND. Only a rank's plain input becomes an exact partial sum, and
 * only what was combined as such sums counts as rounded once. */
static void convert(struct contents *contents, enum step_kind kind)
{
    for (int i = 0; i < contents->count; i++) {
        struct value *value = &contents->ranges[i].value;
        if (kind == STEP_WIDEN ? value->tree == value->members : value->tree == TREE_WIDE)
            value->tree = kind == STEP_WIDEN ? TREE_WIDE : TREE_FOLD;
    }
}

bool verifier_compute(struct verifier *v, int rank, step at)
{
    struct rank_state *self = &v->rank_states[rank];
    const struct step_record *record = &self->schedule.steps[at];
    if (record->kind == STEP_COPY && spans_coincide(self, record->from, record->to))
        return true;
    if (record->kind == STEP_ARRANGE || record->kind == STEP_TRANSPOSE)
        return rearrange(v, rank, at, record);
    bool read = record->kind == STEP_FOLD ? fold(v, rank, at, record)
                                          : memory_read(v, rank, at, record->from, &v->operands[0]);
    if (!read)
        return false;
    if (record->kind == STEP_REDUCE &&
        !(memory_read(v, rank, at, record->with, &v->operands[1]) && operands_combine(v, rank, at)))
        return false;
    if (record->kind == STEP_WIDEN || record->kind == STEP_ROUND)
        convert(&v->operands[0], record->kind);
    if (record->to.buffer == BUFFER_NOTES && record->to.bytes > 0) {
        char *notes = self->schedule.notes;
        memcpy(notes + record->to.offset, notes + record->from.offset, record->to.bytes);
    }
    return memory_write(v, rank, at, record->to, &v->operands[0]);
}

/* The host is assumed to combine in the order of the nodes, and to give all leaders the same
 * result. */
bool step_offload(struct verifier *v)
{
    const struct layout *layout = v->shape.layout;
    size_t bytes = v->rank_states[0].schedule.steps[v->rank_states[0].offload].to.bytes;
    for (int node = 0; node < layout->nodes; node++) {
        int rank = layout_lowest_rank(layout, node);
        step at = v->rank_states[rank].offload;
        struct span data = v->rank_states[rank].schedule.steps[at].to;
        if (data.bytes != bytes)
            return verifier_fail(v, FAULT_SIZE, rank, at, "has %zu B where rank 0 has %zu B",
                                 data.bytes, bytes);
        if (!memory_read(v, rank, at, data, &v->operands[node > 0]) ||
            (node > 0 && !operands_combine(v, rank, at)))
            return false;
    }
    for (int node = 0; node < layout->nodes; node++) {
        int rank = layout_lowest_rank(layout, node);
        step at = v->rank_states[rank].offload;
        if (!memory_write(v, rank, at, v->rank_states[rank].schedule.steps[at].to, &v->operands[0]))
            return false;
    }
    return true;
}

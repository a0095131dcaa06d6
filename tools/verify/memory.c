/* The verifier's symbolic buffers.
 *
 * A buffer is a sorted array of byte ranges, each with its value and the steps that last used it.
 * The array is a gap buffer: its spare room moves to where it was last changed, so a series of
 * nearby changes moves few entries. */
#include "verify/state.h"

#include <string.h>

static const char *const buffer_names[] = {"input", "output", "scratch space", "notes"};

static bool reserve(struct verifier *v, struct contents *contents, int count)
{
    if (contents->ranges && count <= contents->capacity)
        return true;
    struct byte_range *ranges =
        verifier_grow(v, contents->ranges, &contents->capacity, count, sizeof *ranges);
    contents->ranges = ranges ? ranges : contents->ranges;
    return ranges != NULL;
}

bool contents_append(struct verifier *v, struct contents *contents, ptrdiff_t end,
                     struct value value)
{
    if (contents->count > 0) {
        struct byte_range *last = &contents->ranges[contents->count - 1];
        if (last->value.tree == value.tree && last->value.shift == value.shift &&
            last->value.members == value.members) {
            last->end = end;
            return true;
        }
    }
    if (!reserve(v, contents, contents->count + 1))
        return false;
    contents->ranges[contents->count++] = (struct byte_range){end, value, NO_STEP, -1};
    return true;
}

static struct byte_range *range_at(const struct contents *buffer, int index)
{
    bool beyond_gap = index >= buffer->count - buffer->tail;
    return &buffer->ranges[beyond_gap ? index + buffer->capacity - buffer->count : index];
}

static void move_gap(struct contents *buffer, int tail)
{
    struct byte_range *gap = &buffer->ranges[buffer->count - buffer->tail];
    struct byte_range *beyond = &buffer->ranges[buffer->capacity - buffer->tail];
    int moved = tail - buffer->tail;
    if (moved > 0)
        memmove(beyond - moved, gap - moved, (size_t)moved * sizeof *gap);
    else if (moved < 0)
        memmove(gap, beyond, (size_t)-moved * sizeof *gap);
    buffer->tail = tail;
}

/* Replaces the `old` ranges from index `at` on by room for `new` ones. */
static bool resize(struct verifier *v, struct contents *buffer, int at, int old, int new)
{
    if (old == new)
        return true;
    if (buffer->count + new - old > buffer->capacity) {
        move_gap(buffer, 0);
        if (!reserve(v, buffer, buffer->count + new - old))
            return false;
    }
    move_gap(buffer, buffer->count - at - old);
    buffer->count += new - old;
    return true;
}

/* Cuts the range at `index` in two at `address`. */
static bool split(struct verifier *v, struct contents *buffer, int index, ptrdiff_t address)
{
    if (!resize(v, buffer, index, 1, 2))
        return false;
    *range_at(buffer, index + 1) = *range_at(buffer, index);
    range_at(buffer, index)->end = address;
    return true;
}

/* Returns the index of the range that holds the byte at `address`. That is mostly near the one
 * found last, so the search gallops outwards from there before it bisects. */
static int find(struct contents *buffer, ptrdiff_t address)
{
    int last = buffer->count - 1;
    int low = buffer->found < last ? buffer->found : last;
    int high = low;
    for (int leap = 1; range_at(buffer, high)->end <= address; leap *= 2) {
        low = high + 1;
        high = high + leap < last ? high + leap : last;
    }
    for (int leap = 1; low > 0 && range_at(buffer, low - 1)->end > address; leap *= 2) {
        high = low - 1;
        low = low > leap ? low - leap : 0;
    }
    while (low < high) {
        int middle = (low + high) / 2;
        if (range_at(buffer, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    buffer->found = low;
    return low;
}

/* The first and last of the ranges that overlap a block. */
struct range_indices {
    int first, last;
};

static struct range_indices covering(struct contents *buffer, struct block block)
{
    int first = find(buffer, block.offset);
    int last = first;
    while (range_at(buffer, last)->end < block.offset + (ptrdiff_t)block.bytes)
        last++;
    return (struct range_indices){first, last};
}

/* Splits the ranges at the ends of `covered`, so that it covers `block` and no more. */
static bool trim(struct verifier *v, struct contents *buffer, struct block block,
                 struct range_indices *covered)
{
    ptrdiff_t end = block.offset + (ptrdiff_t)block.bytes;
    if (range_at(buffer, covered->last)->end > end && !split(v, buffer, covered->last, end))
        return false;
    if (covered->first > 0 && range_at(buffer, covered->first - 1)->end == block.offset)
        return true;
    covered->last++;
    return split(v, buffer, covered->first++, block.offset);
}

bool memory_initialise(struct verifier *v, struct contents *buffer, struct block block,
                       struct value value)
{
    if (buffer->count == 0 &&
        !contents_append(v, buffer, PTRDIFF_MAX, (struct value){.tree = TREE_GAP}))
        return false;
    if (block.bytes == 0)
        return true;
    struct range_indices covered = covering(buffer, block);
    if (!trim(v, buffer, block, &covered))
        return false;
    for (int i = covered.first; i <= covered.last; i++)
        range_at(buffer, i)->value = value;
    return true;
}

struct span memory_resolve(const struct rank_state *self, struct span span)
{
    if (span.buffer != self->aliased || span.offset < 0 ||
        (size_t)span.offset + span.bytes > self->alias.bytes)
        return span;
    return subspan(self->alias, (size_t)span.offset, span.bytes);
}

static struct contents *buffer_of(struct rank_state *self, struct span span)
{
    return span.buffer == BUFFER_NOTES ? &self->notes : &self->buffers[span.buffer];
}

static bool refuse(struct verifier *v, enum fault fault, int rank, step at, struct span span,
                   const char *why)
{
    return verifier_fail(v, fault, rank, at, "%zu B at %td of the %s %s", span.bytes, span.offset,
                         buffer_names[span.buffer], why);
}

static bool check_bounds(struct verifier *v, int rank, step at, struct span span,
                         struct range_indices covered)
{
    const struct contents *buffer = buffer_of(&v->rank_states[rank], span);
    for (int i = covered.first; i <= covered.last; i++)
        if (range_at(buffer, i)->value.tree == TREE_GAP)
            return refuse(v, FAULT_BOUNDS, rank, at, span, "reach outside it, or into a gap");
    return true;
}

static bool note_reader(struct verifier *v, int rank, step at, struct byte_range *range)
{
    struct rank_state *self = &v->rank_states[rank];
    struct reading *readings = verifier_grow(v, self->readings, &self->reading_capacity,
                                             self->reading_count + 1, sizeof *readings);
    if (!readings)
        return false;
    self->readings = readings;
    readings[self->reading_count] = (struct reading){at, range->readers};
    range->readers = self->reading_count++;
    return races_note(v, rank, range->writer, at);
}

bool memory_read(struct verifier *v, int rank, step at, struct span span, struct contents *into)
{
    into->count = 0;
    if (span.bytes == 0)
        return true;
    span = memory_resolve(&v->rank_states[rank], span);
    struct contents *buffer = buffer_of(&v->rank_states[rank], span);
    struct block block = {span.offset, span.bytes};
    struct range_indices covered = covering(buffer, block);
    bool tracked = at != NO_STEP &&
                   (span.buffer != BUFFER_INPUT || v->rank_states[rank].problem.overwrites_input);
    if (!check_bounds(v, rank, at, span, covered) || (tracked && !trim(v, buffer, block, &covered)))
        return false;
    for (int i = covered.first; i <= covered.last; i++) {
        struct byte_range *range = range_at(buffer, i);
        if (range->value.tree == TREE_UNSET && at != NO_STEP)
            return refuse(v, FAULT_UNSET, rank, at, span, "are read before they are written");
        struct value value = range->value;
        value.shift += span.offset;
        ptrdiff_t end = i == covered.last ? (ptrdiff_t)span.bytes : range->end - span.offset;
        if (!contents_append(v, into, end, value) || (tracked && !note_reader(v, rank, at, range)))
            return false;
    }
    return true;
}

static bool note_overwriting(struct verifier *v, int rank, step at, const struct byte_range *range)
{
    const struct reading *readings = v->rank_states[rank].readings;
    for (int i = range->readers; i >= 0; i = readings[i].next)
        if (!races_note(v, rank, readings[i].reader, at))
            return false;
    /* Each reader has been ordered after the writer already, so the writer matters only if there is
     * no reader. */
    return range->readers >= 0 || races_note(v, rank, range->writer, at);
}

bool memory_write(struct verifier *v, int rank, step at, struct span span,
                  const struct contents *from)
{
    struct rank_state *self = &v->rank_states[rank];
    if (span.bytes == 0)
        return true;
    bool is_result = span.buffer == BUFFER_OUTPUT && self->problem.overwrites_input;
    span = memory_resolve(self, span);
    if ((span.buffer == BUFFER_INPUT && !is_result) ||
        (span.buffer == BUFFER_OUTPUT && self->output_is_read_only))
        return refuse(v, FAULT_READ_ONLY, rank, at, span, "must not be written");
    struct contents *buffer = buffer_of(self, span);
    struct block block = {span.offset, span.bytes};
    struct range_indices covered = covering(buffer, block);
    if (!check_bounds(v, rank, at, span, covered) || !trim(v, buffer, block, &covered))
        return false;
    for (int i = covered.first; i <= covered.last; i++)
        if (!note_overwriting(v, rank, at, range_at(buffer, i)))
            return false;
    if (!resize(v, buffer, covered.first, covered.last - covered.first + 1, from->count))
        return false;
    for (int i = 0; i < from->count; i++) {
        struct byte_range *range = range_at(buffer, covered.first + i);
        *range =
            (struct byte_range){from->ranges[i].end + span.offset, from->ranges[i].value, at, -1};
        range->value.shift -= span.offset;
    }
    return true;
}

/* A buffer is a sorted array of intervals, each with its value and the steps that last used it.
 * Its spare room is a gap that follows the changes, so a run of nearby ones moves little. */
#include "verify/state.h"

#include <string.h>

static const char *const buffer_names[] = {"input", "output", "scratch space", "notes"};

static bool reserve(struct verifier *v, struct contents *contents, int count)
{
    if (contents->pieces && count <= contents->capacity)
        return true;
    struct piece *pieces =
        verifier_grow(v, contents->pieces, &contents->capacity, count, sizeof *pieces);
    contents->pieces = pieces ? pieces : contents->pieces;
    return pieces != NULL;
}

bool contents_append(struct verifier *v, struct contents *contents, ptrdiff_t end,
                     struct value value)
{
    if (contents->count > 0) {
        struct piece *last = &contents->pieces[contents->count - 1];
        if (last->value.tree == value.tree && last->value.shift == value.shift &&
            last->value.members == value.members) {
            last->end = end;
            return true;
        }
    }
    if (!reserve(v, contents, contents->count + 1))
        return false;
    contents->pieces[contents->count++] = (struct piece){end, value, NO_STEP, -1};
    return true;
}

static struct piece *piece_at(const struct contents *buffer, int index)
{
    bool beyond_gap = index >= buffer->count - buffer->tail;
    return &buffer->pieces[beyond_gap ? index + buffer->capacity - buffer->count : index];
}

static void move_gap(struct contents *buffer, int tail)
{
    struct piece *gap = &buffer->pieces[buffer->count - buffer->tail];
    struct piece *beyond = &buffer->pieces[buffer->capacity - buffer->tail];
    int moved = tail - buffer->tail;
    if (moved > 0)
        memmove(beyond - moved, gap - moved, (size_t)moved * sizeof *gap);
    else if (moved < 0)
        memmove(gap, beyond, (size_t)-moved * sizeof *gap);
    buffer->tail = tail;
}

/* Turns `old` pieces at `at` into room for `new`. */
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

/* Cuts a piece in two at `address`. */
static bool split(struct verifier *v, struct contents *buffer, int index, ptrdiff_t address)
{
    if (!resize(v, buffer, index, 1, 2))
        return false;
    *piece_at(buffer, index + 1) = *piece_at(buffer, index);
    piece_at(buffer, index)->end = address;
    return true;
}

/* The piece that holds the byte at `address`. It is mostly near the one found last. */
static int find(struct contents *buffer, ptrdiff_t address)
{
    int last = buffer->count - 1;
    int low = buffer->found < last ? buffer->found : last;
    int high = low;
    for (int leap = 1; piece_at(buffer, high)->end <= address; leap *= 2) {
        low = high + 1;
        high = high + leap < last ? high + leap : last;
    }
    for (int leap = 1; low > 0 && piece_at(buffer, low - 1)->end > address; leap *= 2) {
        high = low - 1;
        low = low > leap ? low - leap : 0;
    }
    while (low < high) {
        int middle = (low + high) / 2;
        if (piece_at(buffer, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    buffer->found = low;
    return low;
}

struct stretch {
    int first, last;
};

static struct stretch covering(struct contents *buffer, struct block block)
{
    int first = find(buffer, block.offset);
    int last = first;
    while (piece_at(buffer, last)->end < block.offset + (ptrdiff_t)block.bytes)
        last++;
    return (struct stretch){first, last};
}

/* Splits the pieces at the ends of `stretch` so that it covers `block` and no more. */
static bool trim(struct verifier *v, struct contents *buffer, struct block block,
                 struct stretch *stretch)
{
    ptrdiff_t end = block.offset + (ptrdiff_t)block.bytes;
    if (piece_at(buffer, stretch->last)->end > end && !split(v, buffer, stretch->last, end))
        return false;
    if (stretch->first > 0 && piece_at(buffer, stretch->first - 1)->end == block.offset)
        return true;
    stretch->last++;
    return split(v, buffer, stretch->first++, block.offset);
}

bool memory_paint(struct verifier *v, struct contents *buffer, struct block block,
                  struct value value)
{
    if (buffer->count == 0 &&
        !contents_append(v, buffer, PTRDIFF_MAX, (struct value){.tree = TREE_GAP}))
        return false;
    if (block.bytes == 0)
        return true;
    struct stretch stretch = covering(buffer, block);
    if (!trim(v, buffer, block, &stretch))
        return false;
    for (int i = stretch.first; i <= stretch.last; i++)
        piece_at(buffer, i)->value = value;
    return true;
}

struct span memory_resolve(const struct actor *actor, struct span span)
{
    if (span.buffer != actor->aliased || span.offset < 0 ||
        (size_t)span.offset + span.bytes > actor->alias.bytes)
        return span;
    return span_part(actor->alias, (size_t)span.offset, span.bytes);
}

static struct contents *buffer_of(struct actor *actor, struct span span)
{
    return span.buffer == BUFFER_NOTES ? &actor->notes : &actor->buffers[span.buffer];
}

static bool refuse(struct verifier *v, enum fault fault, int rank, step at, struct span span,
                   const char *why)
{
    return verifier_fail(v, fault, rank, at, "%zu B at %td of the %s %s", span.bytes, span.offset,
                         buffer_names[span.buffer], why);
}

static bool check_bounds(struct verifier *v, int rank, step at, struct span span,
                         struct stretch stretch)
{
    const struct contents *buffer = buffer_of(&v->actors[rank], span);
    for (int i = stretch.first; i <= stretch.last; i++)
        if (piece_at(buffer, i)->value.tree == TREE_GAP)
            return refuse(v, FAULT_BOUNDS, rank, at, span, "reach outside it, or into a gap");
    return true;
}

static bool note_reader(struct verifier *v, int rank, step at, struct piece *piece)
{
    struct actor *actor = &v->actors[rank];
    struct reading *readings = verifier_grow(v, actor->readings, &actor->reading_capacity,
                                             actor->reading_count + 1, sizeof *readings);
    if (!readings)
        return false;
    actor->readings = readings;
    readings[actor->reading_count] = (struct reading){at, piece->readers};
    piece->readers = actor->reading_count++;
    return races_note(v, rank, piece->writer, at);
}

bool memory_read(struct verifier *v, int rank, step at, struct span span, struct contents *into)
{
    into->count = 0;
    if (span.bytes == 0)
        return true;
    span = memory_resolve(&v->actors[rank], span);
    struct contents *buffer = buffer_of(&v->actors[rank], span);
    struct block block = {span.offset, span.bytes};
    struct stretch stretch = covering(buffer, block);
    bool tracked =
        at != NO_STEP && (span.buffer != BUFFER_INPUT || v->actors[rank].problem.overwrites_input);
    if (!check_bounds(v, rank, at, span, stretch) || (tracked && !trim(v, buffer, block, &stretch)))
        return false;
    for (int i = stretch.first; i <= stretch.last; i++) {
        struct piece *piece = piece_at(buffer, i);
        if (piece->value.tree == TREE_UNSET && at != NO_STEP)
            return refuse(v, FAULT_UNSET, rank, at, span, "are read before they are written");
        struct value value = piece->value;
        value.shift += span.offset;
        ptrdiff_t end = i == stretch.last ? (ptrdiff_t)span.bytes : piece->end - span.offset;
        if (!contents_append(v, into, end, value) || (tracked && !note_reader(v, rank, at, piece)))
            return false;
    }
    return true;
}

static bool note_overwriting(struct verifier *v, int rank, step at, const struct piece *piece)
{
    const struct reading *readings = v->actors[rank].readings;
    for (int i = piece->readers; i >= 0; i = readings[i].next)
        if (!races_note(v, rank, readings[i].reader, at))
            return false;
    /* Each reader was held against the writer already. */
    return piece->readers >= 0 || races_note(v, rank, piece->writer, at);
}

bool memory_write(struct verifier *v, int rank, step at, struct span span,
                  const struct contents *from)
{
    struct actor *actor = &v->actors[rank];
    if (span.bytes == 0)
        return true;
    bool is_result = span.buffer == BUFFER_OUTPUT && actor->problem.overwrites_input;
    span = memory_resolve(actor, span);
    if ((span.buffer == BUFFER_INPUT && !is_result) ||
        (span.buffer == BUFFER_OUTPUT && actor->output_is_read_only))
        return refuse(v, FAULT_READ_ONLY, rank, at, span, "must not be written");
    struct contents *buffer = buffer_of(actor, span);
    struct block block = {span.offset, span.bytes};
    struct stretch stretch = covering(buffer, block);
    if (!check_bounds(v, rank, at, span, stretch) || !trim(v, buffer, block, &stretch))
        return false;
    for (int i = stretch.first; i <= stretch.last; i++)
        if (!note_overwriting(v, rank, at, piece_at(buffer, i)))
            return false;
    if (!resize(v, buffer, stretch.first, stretch.last - stretch.first + 1, from->count))
        return false;
    for (int i = 0; i < from->count; i++) {
        struct piece *piece = piece_at(buffer, stretch.first + i);
        *piece = (struct piece){from->pieces[i].end + span.offset, from->pieces[i].value, at, -1};
        piece->value.shift -= span.offset;
    }
    return true;
}

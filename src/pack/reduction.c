#include "pack/reduction.h"

enum {
    TILE = 4096
};

/* A part of a fold. */
struct segment {
    const struct operands *operands;
    const struct cursor *first; /* if not NULL, it stands for inputs[0] */
    struct cursor out;
    size_t at, bytes;
};

ALWAYS_INLINE struct cursor operand(const struct segment *segment, size_t way)
{
    const struct operands *operands = segment->operands;
    struct cursor start = way == operands->own_way     ? operands->own
                          : way == 0 && segment->first ? *segment->first
                                                       : cursor_flat(operands->inputs[way]);
    return cursor_at(start, (ptrdiff_t)segment->at);
}

ALWAYS_INLINE const char *packed_operand(const struct segment *segment, size_t way, char *room)
{
    struct cursor cursor = operand(segment, way);
    if (!cursor.map)
        return cursor.base;
    cursor_pack(room, cursor, segment->bytes);
    return room;
}

/* The running result stays in a tile that fits the first-level cache, and only the last input's
 * pass writes the output, which may therefore be any input. */
static void fold_by_kernel(const struct reduction *reduction, const struct segment *segment)
{
    _Alignas(64) char running[TILE], next[TILE];
    ASSUME(reduction->kernel);
    size_t ways = segment->operands->ways;
    size_t count = reduction_count(reduction, segment->bytes);
    const char *left = packed_operand(segment, 0, running);
    for (size_t way = 1; way < ways; way++) {
        char *to = way + 1 < ways || segment->out.map ? running : segment->out.base;
        reduction->kernel(to, left, packed_operand(segment, way, next), count);
        left = to;
    }
    cursor_unpack(segment->out, left, segment->bytes);
}

static struct cursor array_cursor(const struct user_function *user, size_t which)
{
    return (struct cursor){displace(user->arrays[which], user->offset), user->map, 0};
}

/* For a cursor that has the function's map. */
static char *array_at(const struct reduction *reduction, struct cursor cursor)
{
    const struct user_function *user = reduction->user;
    if (!cursor.map)
        return cursor.base;
    ptrdiff_t index = cursor.position / (ptrdiff_t)reduction->element;
    return displace(cursor.base, index * user->extent - user->offset);
}

/* The function overwrites its right side, so that is copied first: into the output for the last
 * time if that can be, and else into whichever array does not hold the left side. */
static void fold_by_function(const struct reduction *reduction, const struct segment *segment)
{
    struct user_function *user = reduction->user;
    size_t ways = segment->operands->ways;
    struct cursor left = operand(segment, 0);
    if (left.map != user->map) {
        cursor_copy(array_cursor(user, 0), left, segment->bytes);
        left = array_cursor(user, 0);
    }
    for (size_t way = 1; way < ways; way++) {
        struct cursor right = segment->out;
        if (way + 1 < ways || right.map != user->map || cursor_equal(right, left))
            right = array_cursor(user, way % 2);
        cursor_copy(right, operand(segment, way), segment->bytes);
        user->call(user, array_at(reduction, left), array_at(reduction, right),
                   reduction_count(reduction, segment->bytes));
        left = right;
    }
    cursor_copy(segment->out, left, segment->bytes);
}

static void fold_by_segment(const struct reduction *reduction, struct cursor out,
                            struct segment segment, size_t bytes)
{
    size_t most = reduction->user ? reduction->user->most : reduction_count(reduction, TILE);
    for (; segment.at < bytes; segment.at += segment.bytes) {
        segment.bytes = smaller(most * reduction->element, bytes - segment.at);
        segment.out = cursor_at(out, (ptrdiff_t)segment.at);
        (reduction->user ? fold_by_function : fold_by_kernel)(reduction, &segment);
    }
}

void reduction_combine(const struct reduction *reduction, struct cursor out, struct cursor left,
                       struct cursor right, size_t bytes)
{
    if (reduction->kernel && !out.map && !left.map && !right.map) {
        reduction->kernel(out.base, left.base, right.base, reduction_count(reduction, bytes));
        return;
    }
    struct operands operands = {NULL, 2, 1, right};
    fold_by_segment(reduction, out, (struct segment){.operands = &operands, .first = &left}, bytes);
}

void reduction_fold_any(const struct reduction *reduction, struct cursor out,
                        const struct operands *operands, size_t bytes)
{
    struct segment all = {.operands = operands};
    if (operands->ways == 1) {
        cursor_copy(out, operand(&all, 0), bytes);
    } else if (reduction->once) {
        operands->inputs[operands->own_way] = operands->own.base;
        reduction->once(out.base, operands->inputs, operands->ways,
                        reduction_count(reduction, bytes));
    } else {
        fold_by_segment(reduction, out, all, bytes);
    }
}

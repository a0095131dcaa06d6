/* Applies a reduction to operands that may be scattered. It works in batches that fit a buffer, and
 * packs or copies only the operands that the kernel or the program's function cannot use where they
 * lie. */
#include "pack/reduction.h"

enum {
    TILE = 4096 /* the most bytes in a kernel's batch, so that it stays in the first-level cache */
};

/* One batch of a fold: `bytes` of each operand, from packed position `at` on. */
struct batch {
    const struct operands *operands;
    const struct cursor *first; /* if not NULL, it stands for inputs[0] */
    struct cursor out;          /* where the batch's result goes */
    size_t at, bytes;
};

ALWAYS_INLINE struct cursor operand(const struct batch *batch, size_t index)
{
    const struct operands *operands = batch->operands;
    struct cursor start = index == operands->own_index ? operands->own
                          : index == 0 && batch->first ? *batch->first
                                                       : cursor_flat(operands->inputs[index]);
    return cursor_at(start, (ptrdiff_t)batch->at);
}

/* Returns the address of an operand's batch as contiguous bytes. If the operand has a map, it is
 * packed into `room`. */
ALWAYS_INLINE const char *packed_operand(const struct batch *batch, size_t index, char *room)
{
    struct cursor cursor = operand(batch, index);
    if (!cursor.map)
        return cursor.base;
    cursor_pack(room, cursor, batch->bytes);
    return room;
}

/* Folds one batch with a predefined operation. The running result stays in a buffer that fits the
 * first-level cache. Only the pass over the last operand writes the output, which may therefore be
 * any of the operands. */
static void fold_by_kernel(const struct reduction *reduction, const struct batch *batch)
{
    _Alignas(64) char running[TILE], next[TILE];
    ASSUME(reduction->kernel);
    size_t operand_count = batch->operands->count;
    size_t count = reduction_count(reduction, batch->bytes);
    const char *left = packed_operand(batch, 0, running);
    for (size_t index = 1; index < operand_count; index++) {
        char *to = index + 1 < operand_count || batch->out.map ? running : batch->out.base;
        reduction->kernel(to, left, packed_operand(batch, index, next), count);
        left = to;
    }
    cursor_unpack(batch->out, left, batch->bytes);
}

/* Returns a cursor at the start of one of the function's two scratch arrays. */
static struct cursor array_cursor(const struct user_function *user, size_t which)
{
    return (struct cursor){displace(user->arrays[which], user->offset), user->map, 0};
}

/* Returns the address to pass to the program's function for the element at `cursor`, which must
 * have the function's map. */
static char *array_at(const struct reduction *reduction, struct cursor cursor)
{
    const struct user_function *user = reduction->user;
    if (!cursor.map)
        return cursor.base;
    ptrdiff_t index = cursor.position / (ptrdiff_t)reduction->element;
    return displace(cursor.base, index * user->extent - user->offset);
}

/* Folds one batch with the program's function. The function overwrites its right operand, so that
 * is copied first. The last operand is copied into the output, if the output has the function's
 * layout and does not hold the left operand. Otherwise the copy goes into whichever scratch array
 * does not hold the left operand. */
static void fold_by_function(const struct reduction *reduction, const struct batch *batch)
{
    struct user_function *user = reduction->user;
    size_t operand_count = batch->operands->count;
    struct cursor left = operand(batch, 0);
    if (left.map != user->map) {
        cursor_copy(array_cursor(user, 0), left, batch->bytes);
        left = array_cursor(user, 0);
    }
    for (size_t index = 1; index < operand_count; index++) {
        struct cursor right = batch->out;
        if (index + 1 < operand_count || right.map != user->map || cursor_equal(right, left))
            right = array_cursor(user, index % 2);
        cursor_copy(right, operand(batch, index), batch->bytes);
        user->call(user, array_at(reduction, left), array_at(reduction, right),
                   reduction_count(reduction, batch->bytes));
        left = right;
    }
    cursor_copy(batch->out, left, batch->bytes);
}

static void fold_in_batches(const struct reduction *reduction, struct cursor out,
                            struct batch batch, size_t bytes)
{
    size_t most = reduction->user ? reduction->user->capacity : reduction_count(reduction, TILE);
    for (; batch.at < bytes; batch.at += batch.bytes) {
        batch.bytes = smaller(most * reduction->element, bytes - batch.at);
        batch.out = cursor_at(out, (ptrdiff_t)batch.at);
        (reduction->user ? fold_by_function : fold_by_kernel)(reduction, &batch);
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
    fold_in_batches(reduction, out, (struct batch){.operands = &operands, .first = &left}, bytes);
}

void reduction_fold_any(const struct reduction *reduction, struct cursor out,
                        const struct operands *operands, size_t bytes)
{
    struct batch all = {.operands = operands};
    if (operands->count == 1) {
        cursor_copy(out, operand(&all, 0), bytes);
    } else if (reduction->single_rounding_sum) {
        operands->inputs[operands->own_index] = operands->own.base;
        reduction->single_rounding_sum(out.base, operands->inputs, operands->count,
                                       reduction_count(reduction, bytes));
    } else {
        fold_in_batches(reduction, out, all, bytes);
    }
}

/* Copies and compares call histories, without a lock. */
#include "collective/signature.h"

void history_move(struct history *to, const struct history *from)
{
    for (size_t i = 0; i < HISTORY_CALLS; i++)
        for (size_t half = 0; half < 2; half++)
            atomic_store_explicit(&to->entries[i][half], from->entries[i][half],
                                  memory_order_relaxed);
    /* Release: whoever sees the count sees the entries. */
    atomic_store_explicit(&to->calls, from->calls, memory_order_release);
}

void history_read(const struct history *history, struct history_copy *copy)
{
    copy->last = atomic_load_explicit(&history->calls, memory_order_acquire);
    for (size_t i = 0; i < HISTORY_CALLS; i++) {
        uint64_t bytes = atomic_load_explicit(&history->entries[i][0], memory_order_acquire);
        uint64_t rest = atomic_load_explicit(&history->entries[i][1], memory_order_acquire);
        copy->entries[i] = signature_of((uint32_t)rest, bytes, bytes >> SIGNATURE_BYTES_BITS,
                                        (uint32_t)(rest >> 32));
    }
    /* The writer may have gone on, and be in the middle of one entry more. */
    uint64_t written = atomic_load_explicit(&history->calls, memory_order_acquire) + 1;
    copy->first = written >= HISTORY_CALLS ? written - HISTORY_CALLS + 1 : 1;
}

uint64_t history_difference(const struct history_copy *a, const struct history_copy *b)
{
    for (uint64_t number = a->first > b->first ? a->first : b->first;
         number <= a->last && number <= b->last; number++)
        if (history_at(a, number).digest != history_at(b, number).digest)
            return number;
    return 0;
}

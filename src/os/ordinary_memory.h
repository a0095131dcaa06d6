/* Tells by an address alone, and without a GPU library, that it is not in a GPU's memory. That is
 * so in static data, in the heap that brk() grows, and in the calling thread's
 * stack. Anything that was mapped, as large allocations are, might be either. */
#ifndef CHOIR_OS_ORDINARY_MEMORY_H
#define CHOIR_OS_ORDINARY_MEMORY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct address_range {
    uintptr_t start, end;
};

extern HIDDEN struct ordinary_memory {
    struct address_range program, main_stack;
    uintptr_t heap_start;
} ordinary_memory;

extern void *heap_end __asm__("__curbrk"); /* what sbrk(0) returns */

/* Comes first, once. */
void ordinary_memory_find(void);

ALWAYS_INLINE bool range_holds(struct address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* Only the part from our own `frame` up is sure to be mapped, and a user-level thread runs on
 * another stack than its thread's. */
ALWAYS_INLINE bool stack_holds(struct address_range stack, uintptr_t frame, uintptr_t address)
{
    return address >= frame && address < stack.end && frame >= stack.start;
}

/* For the stacks of other threads than the first, and libraries' data. */
bool is_rarer_ordinary_memory(uintptr_t frame, const void *pointer);

ALWAYS_INLINE bool is_ordinary_memory(const void *pointer)
{
    uintptr_t address = (uintptr_t)pointer, frame = (uintptr_t)__builtin_dwarf_cfa();
    return stack_holds(ordinary_memory.main_stack, frame, address) ||
           range_holds((struct address_range){ordinary_memory.heap_start, (uintptr_t)heap_end},
                       address) ||
           range_holds(ordinary_memory.program, address) ||
           is_rarer_ordinary_memory(frame, pointer);
}

#endif

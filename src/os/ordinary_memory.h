/* Tells from an address alone, without a GPU library, that it is ordinary memory and not a GPU's.
 * That is certain for static data, for the heap that brk() grows, and for the calling thread's
 * stack. Anything else that was mapped, as large allocations are, might be either. */
#ifndef CHOIR_OS_ORDINARY_MEMORY_H
#define CHOIR_OS_ORDINARY_MEMORY_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct address_range {
    uintptr_t start, end;
};

/* What ordinary_memory_find() found. */
extern HIDDEN struct ordinary_memory {
    /* `main_stack` is empty unless the main thread called ordinary_memory_find(). */
    struct address_range program, main_stack;
    uintptr_t heap_start;
} ordinary_memory;

extern void *heap_end __asm__("__curbrk"); /* what sbrk(0) returns */

/* Records where the executable, the heap and the main thread's stack lie. Call it once, before
 * is_ordinary_memory(). */
void ordinary_memory_find(void);

ALWAYS_INLINE bool range_holds(struct address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

/* Returns whether the address lies in the stack, at or above the caller's `frame`: only that much
 * is sure to be mapped. The frame itself must lie in the stack too, which it does not if a
 * user-level thread is running on a stack of its own. */
ALWAYS_INLINE bool stack_holds(struct address_range stack, uintptr_t frame, uintptr_t address)
{
    return address >= frame && address < stack.end && frame >= stack.start;
}

/* The slow path of is_ordinary_memory(), for the stacks of threads other than the main one and for
 * the static data of libraries. */
bool is_ordinary_memory_slow_path(uintptr_t frame, const void *pointer);

/* Returns true if the pointer is certainly not in a GPU's memory, and false if it may be. */
ALWAYS_INLINE bool is_ordinary_memory(const void *pointer)
{
    uintptr_t address = (uintptr_t)pointer, frame = (uintptr_t)__builtin_dwarf_cfa();
    return stack_holds(ordinary_memory.main_stack, frame, address) ||
           range_holds((struct address_range){ordinary_memory.heap_start, (uintptr_t)heap_end},
                       address) ||
           range_holds(ordinary_memory.program, address) ||
           is_ordinary_memory_slow_path(frame, pointer);
}

#endif

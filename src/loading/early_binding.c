/* The loader relocates a preloaded library after most others. If one of those names an indirect
 * function of ours, as MPICH's Fortran bindings do, it prints a warning for each name. So each
 * optional entry point has a plain twin in the oldest version of entry_points.map, which the loader
 * prefers.
 *
 * But a weak reference would find the twin even where the host lacks the function. So the twins
 * are withdrawn as soon as they are no longer needed, when this library itself is relocated. The
 * program, and whatever it loads later, then bind to the indirect functions. */
#include "loading/entry_point.h"
#include "loading/exports.h"

#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    BOUND_VERSION = 2,
    OPTIONAL_VERSION = 3
};

extern char own_image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* No other library can be called yet: one that replaces mprotect() may still be unrelocated. */
static long protect(void *start, size_t bytes, long rights)
{
#ifdef __x86_64__
    long result = SYS_mprotect;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(start), "S"(bytes), "d"(rights)
                     : "rcx", "r11", "memory");
#else
    register long result __asm__("x0") = (long)start, call __asm__("x8") = SYS_mprotect;
    register size_t second __asm__("x1") = bytes, third __asm__("x2") = (size_t)rights;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(call), "r"(second), "r"(third) : "memory");
#endif
    return result;
}

/* Makes the symbols of that version such as only a reference to OPTIONAL_VERSION finds. The library
 * is linked with its tables in a segment of their own, and with a DT_HASH table, whose second word
 * counts the symbols. */
static void withdraw(ElfW(Half) version)
{
    const struct link_map own = {.l_addr = (ElfW(Addr))own_image, .l_ld = _DYNAMIC};
    ElfW(Half) *versions = (ElfW(Half) *)library_table(&own, DT_VERSYM);
    ElfW(Half) *end = versions + ((const Elf32_Word *)library_table(&own, DT_HASH))[1];
    size_t bytes = (size_t)((char *)end - own_image);
    if (protect(own_image, bytes, PROT_READ | PROT_WRITE) != 0)
        return;
    for (; versions < end; versions++)
        if (*versions == version)
            *versions = VERSION_IS_HIDDEN | OPTIONAL_VERSION;
    protect(own_image, bytes, PROT_READ);
}

void entry_points_withdraw(void)
{
    withdraw(OPTIONAL_VERSION);
}

static void nothing(void)
{
}

__attribute__((used)) static void (*withdraw_twins(void))(void)
{
    withdraw(VERSION_IS_HIDDEN | BOUND_VERSION);
    return nothing;
}

/* The loader runs the function above to fill in this pointer. */
static void resolved(void) __attribute__((ifunc("withdraw_twins")));
__attribute__((used)) static void (*const trigger)(void) = resolved;

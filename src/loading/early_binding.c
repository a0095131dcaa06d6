/* Lets libraries that the dynamic loader binds early use our optional entry points.
 *
 * The loader relocates a preloaded library after most others. If one of those refers to an indirect
 * function (ifunc) of ours, as MPICH's Fortran bindings do, the loader prints a warning for each
 * name. So each optional entry point has a twin, a plain function with the same name in the oldest
 * symbol version of entry_points.map, which the loader prefers for a reference that names no
 * version.
 *
 * But a weak reference would find the twin even where the host lacks the function. So the twins are
 * withdrawn from the symbol table as soon as they are no longer needed, when this library itself is
 * relocated. The program, and whatever it loads later, then bind to the indirect functions. */
#include "loading/entry_point.h"
#include "loading/exports.h"

#include <sys/mman.h>
#include <sys/syscall.h>

/* The indices in DT_VERSYM of the versions choir_bound and choir_optional. */
enum {
    BOUND_VERSION = 2,
    OPTIONAL_VERSION = 3
};

extern char own_image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* mprotect() as a raw system call. No other library can be called yet: one that replaces mprotect()
 * may still be unrelocated. */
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

/* Hides this library's symbols of that version, by rewriting its DT_VERSYM table. Afterwards only a
 * reference that names the version choir_optional finds them. The library is linked with its tables
 * in a segment of their own, and with a DT_HASH table, whose second word is the number of
 * symbols. */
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

/* The loader runs the function above, as an ifunc resolver, to fill in `trigger` while it relocates
 * this library. */
static void resolved(void) __attribute__((ifunc("withdraw_twins")));
__attribute__((used)) static void (*const trigger)(void) = resolved;

/* Finds the program's call site by unwinding the stack, and caches what it learns.
 *
 * Unwinding takes microseconds, many times as long as a short call. But a binding's frame has the
 * same size each time, so one unwinding also tells at which stack slot the next such call will have
 * the program's return address. */
#include "recording/call_site.h"

#include "base/arithmetic.h"
#include "base/handle_map.h"
#include "loading/exports.h"
#include "loading/mpi_library.h"

#include <dlfcn.h>
#include <unwind.h>

enum {
    MOST_FRAMES = 64,
    MOST_SLOTS = 65536
};

static char in_program, in_mpi; /* only their addresses are used, as the values of `owners` */
/* Maps a return address to &in_program or &in_mpi. */
static struct handle_map owners;
/* Maps an entry point's return address and the depth of the stack to the stack slot that holds the
 * program's return address. */
static struct handle_map slots;
static atomic_int slot_count;

/* Returns whether a return address lies in choir or in a layer of MPI, such as a binding or a
 * profiler. A profiler may be linked into the executable, so there only the function's name
 * tells. */
static bool belongs_to_mpi(const void *address)
{
    Dl_info place;
    struct link_map *file = NULL;
    if (!dladdr1((const char *)address - 1, &place, (void **)&file, RTLD_DL_LINKMAP))
        return false;
    if (library_is_choirs(file->l_name) || (place.dli_sname && is_mpi_function(place.dli_sname)))
        return true;
    for (const char *const *name = mpi_layer_names; *file->l_name && *name; name++)
        if (library_defines(file, *name))
            return true;
    return false;
}

static bool is_in_program(const void *address)
{
    char *owner = handle_find(&owners, (uintptr_t)address);
    if (!owner) {
        owner = belongs_to_mpi(address) ? &in_mpi : &in_program;
        handle_add(&owners, (uintptr_t)address, owner);
    }
    return owner == &in_program;
}

struct walk {
    const void *start; /* frames before this address are choir's own */
    int frames;
    const void *site, **slot;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *state)
{
    struct walk *walk = state;
    const void *address = (const void *)_Unwind_GetIP(frame);
    if (address == walk->start)
        walk->start = NULL;
    if (!address || walk->start || !is_in_program(address))
        return ++walk->frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
    walk->site = address;
    /* This is where a call instruction pushes the return address. On processors that keep it
     * elsewhere the slot does not match and is not cached, so every call unwinds. */
    walk->slot = (const void **)_Unwind_GetCFA(frame) - 1;
    return _URC_END_OF_STACK;
}

__attribute__((no_sanitize_address)) const void *call_site_in_program(const void *returns_to)
{
    if (is_in_program(returns_to))
        return returns_to;
    uintptr_t key = scramble((uintptr_t)returns_to) ^ (uintptr_t)__builtin_dwarf_cfa();
    const void **slot = handle_find(&slots, key);
    if (slot && handle_find(&owners, (uintptr_t)*slot) == &in_program)
        return *slot;
    struct walk walk = {.start = returns_to};
    _Unwind_Backtrace(visit_frame, &walk);
    if (!walk.site)
        return returns_to;
    if (!slot && *walk.slot == walk.site && slot_count < MOST_SLOTS &&
        handle_add(&slots, key, walk.slot))
        slot_count++;
    return walk.site;
}

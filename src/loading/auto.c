/* libchoir-auto.so, which a site preloads into every process. It links no MPI and does nothing
 * until the first MPI call. Then it opens the build of choir that fits the program's MPI library,
 * and forwards each MPI function to that build. */
#include "loading/entry_point.h"
#include "loading/exports.h"
#include "loading/mpi_library.h"
#include "os/process.h"
#include "text/error.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct mpi_library mpi;
static void *choir;
/* How many libraries the process started with. It is 0 until our constructor has run, and so while
 * the loader is still relocating them. */
static int linked_libraries;

/* Opens the build of choir for that ABI. A copy that the program has loaded itself comes first, and
 * otherwise the one in this library's directory is taken. */
static void *open_build(const char *kind)
{
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "libchoir-%s.so", kind);
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (strcmp(basename(library->l_name), name) == 0)
            return dlopen(library->l_name, RTLD_NOW | RTLD_NOLOAD);
    Dl_info own;
    dladdr(&choir, &own);
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(own.dli_fname) - own.dli_fname),
             own.dli_fname, name);
    return dlopen(path, RTLD_NOW);
}

/* Finds the MPI library and opens the build that fits it. A serial stand-in for an MPI function may
 * be called before the real library is loaded, so each call searches until one has found it. */
static void open_choir(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!mpi.handle && (mpi = mpi_library_open()).handle) {
        choir = mpi.kind ? open_build(mpi.kind) : NULL;
        if (!choir && launcher_rank() <= 0)
            notice("%s gets every call: %s", mpi.path,
                   mpi.kind ? dlerror() : "it has none of the ABIs that choir is built for");
    }
    pthread_mutex_unlock(&lock);
}

static int undefined(void)
{
    notice("the program called an MPI function that none of its libraries defines; if it runs "
           "without MPI, try `module unload choir/auto`");
    exit(EXIT_FAILURE);
}

/* Returns whether a library that was loaded after the program's start defines the name, and neither
 * is an MPI library nor depends on one. Serial builds of MUMPS and others define a few of MPI's
 * functions themselves. */
static bool has_loaded_stand_in(const char *name)
{
    int index = 0;
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (index++ >= linked_libraries && !library_is_choirs(library->l_name) &&
            library_defines(library, name) && !definition_in(library, "PMPI_Comm_rank"))
            return true;
    return false;
}

/* Returns the definition that the calling library and its dependencies have, or NULL. After a tail
 * call `caller` is in the caller's caller, which mostly depends on the same libraries. */
static void *definition_for(const void *caller, const char *name)
{
    Dl_info place;
    struct link_map *library = NULL;
    bool is_known = dladdr1(caller, &place, (void **)&library, RTLD_DL_LINKMAP);
    return is_known && *library->l_name ? definition_in(library, name) : NULL;
}

/* A call goes to choir in place of the MPI library, and otherwise to the next definition of its
 * name. So a profiler's definition stays in front, and the profiler comes back through the PMPI
 * name. Libraries that were loaded privately, as Python's are, may each have their own definition.
 * The target then depends on the caller, and is not cached. */
any_function *entry_target(const char *name, any_function *ours, const void *caller,
                           any_function *_Atomic *cache)
{
    (void)ours;
    open_choir();
    bool varies = has_loaded_stand_in(name);
    void *next = varies ? definition_for(caller, name) : NULL, *target = NULL;
    next = next ? next : next_definition(name);
    if (choir && (!next || next == dlsym(mpi.handle, name) || (*name == 'P' && !varies))) {
        char profiling_name[64];
        snprintf(profiling_name, sizeof profiling_name, "P%s", name);
        target = dlsym(choir, profiling_name);
        target = target ? target : dlsym(choir, name);
    }
    dlerror(); /* clear our own errors, since the program may check for its own */
    any_function *found = target ? target : next ? next : (void *)undefined;
    if (!varies)
        *cache = found;
    return found;
}

/* Python's ctypes crashes if dlsym() fails without leaving a message for dlerror(). So where no
 * library has the name, a second search is made, which fails and leaves one. */
void *entry_if_host_has(const char *name, void *function)
{
    return library_defining(name) ? function : linked_libraries ? dlsym(RTLD_NEXT, name) : NULL;
}

/* Hides our entry points in a process that has no MPI library and that no launcher started. Only a
 * rank can gain from choir under an MPI library that it has yet to load. */
__attribute__((constructor)) static void start(void)
{
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        linked_libraries++;
    if (!library_with_mpi() && !launcher_started_this())
        entry_points_withdraw();
}

/* AddressSanitizer refuses to start behind a preloaded library, since that might replace malloc.
 * This one does not, so the check is turned off. */
EXPORTED const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}

/* Every name that any build of choir exports. The letters stand for its arguments, of which only
 * the number matters. CALL lists a function's MPI and PMPI names, and FORMS a collective's
 * blocking, nonblocking and persistent forms. NARROW adds the MPIX names of the persistent form,
 * and COLLECTIVE also the large-count forms, for which `width` is _c. */

#define NAME(name, ...) OPTIONAL_ENTRY_POINT(name, #name, NULL, (__VA_ARGS__))
#define CALL(name, ...) NAME(MPI_##name, __VA_ARGS__) NAME(PMPI_##name, __VA_ARGS__)
#define FORMS(name, iname, width, ...) \
    CALL(name##width, __VA_ARGS__)     \
    CALL(iname##width, __VA_ARGS__, request) CALL(name##_init##width, __VA_ARGS__, info, request)
#define NARROW(name, iname, ...)                         \
    FORMS(name, iname, , __VA_ARGS__)                    \
    NAME(MPIX_##name##_init, __VA_ARGS__, info, request) \
    NAME(PMPIX_##name##_init, __VA_ARGS__, info, request)
#define COLLECTIVE(name, iname, ...) \
    NARROW(name, iname, __VA_ARGS__) FORMS(name, iname, _c, __VA_ARGS__)

// clang-format off
NARROW(Barrier, Ibarrier, a)
COLLECTIVE(Bcast, Ibcast, a, b, c, d, e)
COLLECTIVE(Allgather, Iallgather, a, b, c, d, e, f, g)
COLLECTIVE(Allgatherv, Iallgatherv, a, b, c, d, e, f, g, h)
COLLECTIVE(Gather, Igather, a, b, c, d, e, f, g, h)
COLLECTIVE(Gatherv, Igatherv, a, b, c, d, e, f, g, h, i)
COLLECTIVE(Scatter, Iscatter, a, b, c, d, e, f, g, h)
COLLECTIVE(Scatterv, Iscatterv, a, b, c, d, e, f, g, h, i)
COLLECTIVE(Alltoall, Ialltoall, a, b, c, d, e, f, g)
COLLECTIVE(Alltoallv, Ialltoallv, a, b, c, d, e, f, g, h, i)
COLLECTIVE(Alltoallw, Ialltoallw, a, b, c, d, e, f, g, h, i)
COLLECTIVE(Allreduce, Iallreduce, a, b, c, d, e, f)
COLLECTIVE(Reduce, Ireduce, a, b, c, d, e, f, g)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, a, b, c, d, e, f)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, a, b, c, d, e, f)
COLLECTIVE(Scan, Iscan, a, b, c, d, e, f)
COLLECTIVE(Exscan, Iexscan, a, b, c, d, e, f)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, a, b, c, d, e, f, g)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, a, b, c, d, e, f, g, h)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, a, b, c, d, e, f, g)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, a, b, c, d, e, f, g, h, i)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, a, b, c, d, e, f, g, h, i)

CALL(Init, a, b) CALL(Init_thread, a, b, c, d) CALL(Query_thread, a) CALL(Finalize, none)
CALL(Op_free, a) CALL(Reduce_local, a, b, c, d, e)
CALL(Attr_put, a, b, c) CALL(Attr_delete, a, b) CALL(Comm_set_attr, a, b, c)
CALL(Comm_delete_attr, a, b) NAME(MPII_Comm_set_attr, a, b, c, d)

CALL(Comm_dup, a, b) CALL(Comm_dup_with_info, a, b, c) CALL(Comm_idup, a, b, c)
CALL(Comm_idup_with_info, a, b, c, d) CALL(Comm_split, a, b, c, d)
CALL(Comm_split_type, a, b, c, d, e) CALL(Comm_create, a, b, c) CALL(Comm_create_group, a, b, c, d)
CALL(Cart_create, a, b, c, d, e, f) CALL(Cart_sub, a, b, c) CALL(Graph_create, a, b, c, d, e, f)
CALL(Dist_graph_create, a, b, c, d, e, f, g, h, i)
CALL(Dist_graph_create_adjacent, a, b, c, d, e, f, g, h, i, j)
CALL(Intercomm_merge, a, b, c) CALL(Intercomm_create, a, b, c, d, e, f)

CALL(Start, a) CALL(Startall, a, b) CALL(Request_free, a) CALL(Wait, a, b) CALL(Waitall, a, b, c)
CALL(Waitany, a, b, c, d) CALL(Waitsome, a, b, c, d, e) CALL(Test, a, b, c)
CALL(Testall, a, b, c, d) CALL(Testany, a, b, c, d, e) CALL(Testsome, a, b, c, d, e)
CALL(Request_get_status, a, b, c) CALL(Request_get_status_all, a, b, c, d)
CALL(Request_get_status_any, a, b, c, d, e) CALL(Request_get_status_some, a, b, c, d, e)
    // clang-format on

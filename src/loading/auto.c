/* libchoir-auto.so, which a site preloads into every process. It links no MPI and does nothing
 * until the first MPI call. Then it opens the build of choir that fits the program's MPI, and leads
 * each name there. A process without MPI cannot even find the names. */
#include "base/complaint.h"
#include "base/launcher_rank.h"
#include "loading/entry_point.h"
#include "loading/exports.h"
#include "loading/mpi_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct mpi_library mpi;
static void *choir;

/* The program may have brought its own. */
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
    return dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

static void open_choir(void)
{
    mpi = mpi_library_open();
    choir = mpi.kind ? open_build(mpi.kind) : NULL;
    if (mpi.handle && !choir && launcher_rank() <= 0)
        notice("%s gets every call: %s", mpi.path,
               mpi.kind ? dlerror() : "it has none of the ABIs that choir is built for");
}

static int undefined(void)
{
    notice("the program called an MPI function that none of its libraries defines");
    exit(EXIT_FAILURE);
}

/* A profiler comes first, and comes back through the PMPI name. */
any_function *entry_target(const char *name, any_function *ours)
{
    (void)ours;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_choir);
    void *next = next_definition(name), *target = NULL;
    if (choir && (*name == 'P' || !next || next == dlsym(mpi.handle, name))) {
        char profiling_name[64];
        snprintf(profiling_name, sizeof profiling_name, "P%s", name);
        target = dlsym(choir, profiling_name);
        target = target ? target : dlsym(choir, name);
    }
    dlerror(); /* the program may look there for its own failures */
    return target ? (any_function *)target
           : next ? (any_function *)next
                  : (any_function *)undefined;
}

void *entry_if_host_has(const char *name, void *function)
{
    return library_defining(name) ? function : NULL;
}

/* AddressSanitizer refuses to start behind a preloaded library, for the sake of malloc, which we
 * leave alone. */
EXPORTED const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
    return "verify_asan_link_order=0";
}

/* Every name that any build exports, each with as many letters as it has arguments. */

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

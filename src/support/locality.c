/* Maps the ranks' affinity masks to hwloc's objects. */
#include "support/locality.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <stdlib.h>
#include <unistd.h>

static int domain_holding(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_cpuset_t cores)
{
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_obj_by_type(topology, type, object));)
        if (hwloc_bitmap_isincluded(cores, object->cpuset))
            return (int)object->logical_index;
    return -1;
}

static void place_ranks(hwloc_topology_t topology, const cpu_set_t *cores, int count,
                        struct locality *localities, hwloc_cpuset_t own)
{
    hwloc_obj_type_t cache = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE) > 0
                                 ? HWLOC_OBJ_L3CACHE
                                 : HWLOC_OBJ_L2CACHE;
    const hwloc_obj_type_t levels[DOMAIN_LEVELS] = {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, cache};
    for (int i = 0; i < count; i++) {
        hwloc_cpuset_from_glibc_sched_affinity(topology, own, &cores[i], sizeof(cpu_set_t));
        for (int level = 0; level < DOMAIN_LEVELS; level++)
            localities[i].domain[level] = domain_holding(topology, levels[level], own);
    }
}

/* Returns a copy of the environment with one more entry. That goes at the end, so that the user's
 * own value comes first and wins. The copy lasts until the next call, in case another thread is
 * still reading it. */
static char **with_default(char *entry)
{
    static char **copy;
    size_t count = 0;
    while (environ && environ[count])
        count++;
    free(copy);
    if (!(copy = calloc(count + 2, sizeof *copy)))
        return environ;
    for (size_t i = 0; i < count; i++)
        copy[i] = environ[i];
    copy[count] = entry;
    return copy;
}

bool machine_locate(const cpu_set_t *cores, int count, struct locality *localities,
                    struct error_message *error)
{
    hwloc_topology_t topology;
    /* hwloc's plug-ins only find devices and read XML, and loading them takes most of its time. So
     * it starts with an empty search path for them. */
    char **usual = environ;
    environ = with_default("HWLOC_PLUGINS_PATH=");
    int failed = hwloc_topology_init(&topology);
    environ = usual;
    if (failed)
        return error_set(error, "hwloc cannot start");
    /* Under a batch system each rank may be confined to cores that the others cannot use. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_cpuset_t own = hwloc_bitmap_alloc();
    bool loaded = own && hwloc_topology_load(topology) == 0;
    if (loaded)
        place_ranks(topology, cores, count, localities, own);
    hwloc_bitmap_free(own);
    hwloc_topology_destroy(topology);
    return loaded || error_set(error, "hwloc cannot read this machine");
}

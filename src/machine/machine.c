#include "machine/machine.h"

#include "base/arithmetic.h"
#include "base/words.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The numbers at the start of a file, 0 for each that is not there. */
static void read_numbers(const char *directory, const char *name, long numbers[2])
{
    char path[2 * PATH_MAX];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtol(line, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

/* Version 2 has "quota period" in one file, and version 1 a file for each. */
static double quota_of_group(const char *directory, bool unified)
{
    long numbers[3];
    read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (!unified)
        read_numbers(directory, "cpu.cfs_period_us", numbers + 1);
    return numbers[0] > 0 && numbers[1] > 0 ? (double)numbers[0] / (double)numbers[1] : INFINITY;
}

/* The group and its ancestors, in the hierarchy that is mounted under that name. */
static double quota_in_hierarchy(const char *root, const char *name, struct word group)
{
    double quota = INFINITY;
    for (const char *end = group.start + group.length; end;
         end = memrchr(group.start, '/', (size_t)(end - group.start))) {
        char directory[PATH_MAX + 64];
        snprintf(directory, sizeof directory, "%s/%s%.*s", root, name, (int)(end - group.start),
                 group.start);
        quota = fmin(quota, quota_of_group(directory, !*name));
    }
    return quota;
}

static bool controls_cpu(struct word controllers)
{
    while (controllers.start)
        if (word_is(word_take(&controllers, ","), "cpu"))
            return true;
    return false;
}

/* A line is "number:controllers:group", with no controllers in version 2. */
double machine_quota(const char *root, const char *groups)
{
    double quota = INFINITY;
    FILE *file = fopen(groups, "re");
    for (char line[PATH_MAX]; file && fgets(line, sizeof line, file);) {
        struct word group = word_of(line);
        word_take(&group, ":");
        struct word controllers = word_take(&group, ":");
        char name[256];
        if (!group.start || !word_copy(controllers, name, sizeof name))
            continue;
        if (!*name || controls_cpu(controllers))
            quota = fmin(quota, quota_in_hierarchy(root, name, group));
        if (controls_cpu(controllers))
            quota = fmin(quota, quota_in_hierarchy(root, "cpu", group));
    }
    if (file)
        fclose(file);
    return quota;
}

static int ranks_within(const struct machine_rank *ranks, int count, const cpu_set_t *cores)
{
    int within = 0;
    for (int i = 0; i < count; i++) {
        cpu_set_t both;
        CPU_OR(&both, cores, &ranks[i].cores);
        within += CPU_EQUAL(&both, cores);
    }
    return within;
}

bool machine_is_oversubscribed(const struct machine_rank *ranks, int count, double quota)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int i = 0; i < count; i++) {
        /* An empty set is one that did not fit a cpu_set_t: there are cores to spare. */
        if (!CPU_COUNT(&ranks[i].cores))
            return count > quota;
        if (ranks_within(ranks, count, &ranks[i].cores) > CPU_COUNT(&ranks[i].cores))
            return true;
        CPU_OR(&all, &all, &ranks[i].cores);
    }
    return count > CPU_COUNT(&all) || count > quota;
}

static int domain_holding(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_cpuset_t cores)
{
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_obj_by_type(topology, type, object));)
        if (hwloc_bitmap_isincluded(cores, object->cpuset))
            return (int)object->logical_index;
    return -1;
}

/* A virtual machine is told the size of the whole cache, but not of the other guests' cores that
 * share it. Hardly any processor has more than this for each core. */
static size_t usable_bytes(hwloc_topology_t topology, hwloc_obj_t cache)
{
    const size_t most_for_a_core = 8 << 20;
    int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, cache->cpuset, HWLOC_OBJ_CORE);
    return smaller(cache->attr->cache.size, (size_t)(cores > 1 ? cores : 1) * most_for_a_core);
}

static void place_ranks(hwloc_topology_t topology, struct machine *machine,
                        struct machine_rank *ranks, int count, hwloc_cpuset_t own,
                        hwloc_cpuset_t all)
{
    hwloc_obj_type_t cache = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE) > 0
                                 ? HWLOC_OBJ_L3CACHE
                                 : HWLOC_OBJ_L2CACHE;
    const hwloc_obj_type_t levels[DOMAIN_LEVELS] = {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, cache};
    for (int i = 0; i < count; i++) {
        hwloc_cpuset_from_glibc_sched_affinity(topology, own, &ranks[i].cores, sizeof(cpu_set_t));
        hwloc_bitmap_or(all, all, own);
        for (int level = 0; level < DOMAIN_LEVELS; level++)
            ranks[i].locality.domain[level] = domain_holding(topology, levels[level], own);
    }
    size_t bytes = 0;
    for (hwloc_obj_t object = NULL; (object = hwloc_get_next_obj_by_type(topology, cache, object));)
        bytes += hwloc_bitmap_intersects(all, object->cpuset) ? usable_bytes(topology, object) : 0;
    machine->cache_bytes = bytes ? bytes : SIZE_MAX;
}

/* The environment with one more entry at its end, where any of the user's comes first. It lasts
 * until the next call, in case another thread is looking. */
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

bool machine_survey(struct machine *machine, struct machine_rank *ranks, int count,
                    struct complaint *complaint)
{
    machine->oversubscribed = machine_is_oversubscribed(
        ranks, count, machine_quota("/sys/fs/cgroup", "/proc/self/cgroup"));
    hwloc_topology_t topology;
    /* Its plug-ins only find devices and read XML, and loading them takes most of its time. */
    char **usual = environ;
    environ = with_default("HWLOC_PLUGINS_PATH=");
    int failed = hwloc_topology_init(&topology);
    environ = usual;
    if (failed)
        return complain(complaint, "hwloc cannot start");
    /* Under a batch system each rank may be confined to cores that the others cannot use. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_cpuset_t own = hwloc_bitmap_alloc();
    hwloc_cpuset_t all = hwloc_bitmap_alloc();
    bool loaded = own && all && hwloc_topology_load(topology) == 0;
    if (loaded)
        place_ranks(topology, machine, ranks, count, own, all);
    hwloc_bitmap_free(own);
    hwloc_bitmap_free(all);
    hwloc_topology_destroy(topology);
    return loaded || complain(complaint, "hwloc cannot read this machine");
}

/* Reads CPU quotas from the cgroup file system and cache sizes from sysfs, and compares the ranks'
 * affinity masks. */
#include "topology/cores.h"

#include "base/arithmetic.h"
#include "text/words.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LINE = 4096
};

/* Reads a file's first line into `line` and returns it. It is empty if the file cannot be read. */
static char *read_line(const char *directory, const char *name, char line[LONGEST_LINE])
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LONGEST_LINE, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    return line;
}

/* Reads the two numbers at the start of a file. Each is 0 if it is not there. */
static void read_numbers(const char *directory, const char *name, long numbers[2])
{
    char line[LONGEST_LINE], *rest;
    numbers[0] = strtol(read_line(directory, name, line), &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

/* Returns one control group's quota in cores, or infinity. Version 2 of cgroups (`unified`) has
 * "quota period" in one file, and version 1 has a file for each. */
static double quota_of_group(const char *directory, bool unified)
{
    long numbers[3];
    read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", numbers);
    if (!unified)
        read_numbers(directory, "cpu.cfs_period_us", numbers + 1);
    return numbers[0] > 0 && numbers[1] > 0 ? (double)numbers[0] / (double)numbers[1] : INFINITY;
}

/* Returns the tightest quota of the group and its ancestors, in the hierarchy that is mounted at
 * root/name. An empty name means version 2. */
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

/* A line of `groups` is "number:controllers:group", with no controllers in version 2. */
double cores_quota(const char *root, const char *groups)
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
        /* A hierarchy of several controllers, such as "cpu,cpuacct", may be mounted as "cpu". */
        if (controls_cpu(controllers))
            quota = fmin(quota, quota_in_hierarchy(root, "cpu", group));
    }
    if (file)
        fclose(file);
    return quota;
}

/* Counts the ranks that may run only on cores of `set`. */
static int ranks_within(const cpu_set_t *cores, int count, const cpu_set_t *set)
{
    int within = 0;
    for (int i = 0; i < count; i++) {
        cpu_set_t both;
        CPU_OR(&both, set, &cores[i]);
        within += CPU_EQUAL(&both, set);
    }
    return within;
}

bool cores_are_too_few(const cpu_set_t *cores, int count, double quota)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int i = 0; i < count; i++) {
        /* A set is empty if the machine has more CPUs than fit a cpu_set_t. Then there are cores to
         * spare, and only the quota matters. */
        if (!CPU_COUNT(&cores[i]))
            return count > quota;
        if (ranks_within(cores, count, &cores[i]) > CPU_COUNT(&cores[i]))
            return true;
        CPU_OR(&all, &all, &cores[i]);
    }
    return count > CPU_COUNT(&all) || count > quota;
}

/* Reads a file that holds a list of CPUs, such as "0-7,64-71". */
static cpu_set_t read_set(const char *directory, const char *name)
{
    char line[LONGEST_LINE];
    cpu_set_t set;
    CPU_ZERO(&set);
    for (char *at = read_line(directory, name, line); *at >= '0' && *at <= '9'; at += *at == ',') {
        size_t first = strtoul(at, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, &set);
    }
    return set;
}

/* Returns the size of a CPU's last-level cache, and sets `*sharers` to the CPUs that share it.
 *
 * The size is capped at 16 MiB for each core, which hardly any processor exceeds. That is for
 * virtual machines, which are told the size of the whole cache, but not about the other guests'
 * cores that share it. */
static size_t last_cache_of(const char *root, size_t cpu, cpu_set_t *sharers)
{
    char directory[PATH_MAX];
    long kibibytes[2] = {0};
    snprintf(directory, sizeof directory, "%s/cpu%zu/topology", root, cpu);
    cpu_set_t threads = read_set(directory, "thread_siblings_list");
    for (int index = 3; index >= 2 && kibibytes[0] <= 0; index--) {
        snprintf(directory, sizeof directory, "%s/cpu%zu/cache/index%d", root, cpu, index);
        read_numbers(directory, "size", kibibytes);
    }
    *sharers = read_set(directory, "shared_cpu_list");
    size_t cores = (size_t)CPU_COUNT(sharers) / larger((size_t)CPU_COUNT(&threads), 1);
    return smaller((size_t)kibibytes[0] * KIB, cores * 16 * MIB);
}

size_t cores_cache_bytes(const char *root, const cpu_set_t *cores, int count)
{
    size_t bytes = 0;
    cpu_set_t counted, sharers;
    CPU_ZERO(&counted);
    for (int rank = 0; rank < count; rank++)
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &cores[rank]) && !CPU_ISSET(cpu, &counted)) {
                bytes += last_cache_of(root, cpu, &sharers);
                CPU_OR(&counted, &counted, &sharers);
                CPU_SET(cpu, &counted);
            }
    return bytes ? bytes : SIZE_MAX;
}

/* Tests what choir works out about a node's cores, from made-up files: whether the ranks outnumber
 * them, the cgroup's quota, and the size of the cache. */
#include "topology/cores.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cmocka.h>

/* Each mask is one rank's cores. */
static bool oversubscribed(const unsigned *masks, int count, double quota)
{
    cpu_set_t ranks[8] = {0};
    for (int rank = 0; rank < count; rank++)
        for (size_t core = 0; core < 8; core++)
            if (masks[rank] >> core & 1)
                CPU_SET(core, &ranks[rank]);
    return cores_are_too_few(ranks, count, quota);
}

static void counts_affinity_and_quota(void **state)
{
    (void)state;
    assert_false(oversubscribed((unsigned[]){1, 2}, 2, INFINITY));
    assert_false(oversubscribed((unsigned[]){3, 3}, 2, 2));
    assert_true(oversubscribed((unsigned[]){3, 3, 3}, 3, INFINITY));
    assert_true(oversubscribed((unsigned[]){1, 1, 254}, 3, INFINITY));
    assert_true(oversubscribed((unsigned[]){1, 2}, 2, 1.5));
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void takes_the_tightest_quota_of_both_versions(void **state)
{
    (void)state;
    const char *directories[] = {"groups", "groups/job", "groups/job/step", "groups/cpu",
                                 "groups/cpu/old"};
    for (size_t i = 0; i < sizeof directories / sizeof *directories; i++)
        mkdir(directories[i], 0700);
    write_file("groups/job/step/cpu.max", "max 100000\n");
    write_file("groups/job/cpu.max", "250000 100000\n");
    write_file("groups/cpu/old/cpu.cfs_quota_us", "50000\n");
    write_file("groups/cpu/old/cpu.cfs_period_us", "100000\n");

    write_file("groups/own", "0::/job/step\n");
    assert_true(cores_quota("groups", "groups/own") == 2.5);
    write_file("groups/own", "5:cpuset:/job\n4:cpu,cpuacct:/old\n");
    assert_true(cores_quota("groups", "groups/own") == 0.5);
    write_file("groups/own", "4:cpuacct,cpu:/old\n");
    assert_true(cores_quota("groups", "groups/own") == 0.5);
    write_file("groups/own", "5:cpuacct,cpuset:/old\n");
    assert_true(isinf(cores_quota("groups", "groups/own")));
    mkdir("groups/net,cpu", 0700);
    write_file("groups/net,cpu/cpu.cfs_quota_us", "150000\n");
    write_file("groups/net,cpu/cpu.cfs_period_us", "100000\n");
    write_file("groups/own", "3:net,cpu:/\n");
    assert_true(cores_quota("groups", "groups/own") == 1.5);
    write_file("groups/own", "0::/\n");
    assert_true(isinf(cores_quota("groups", "groups/own")));
}

/* Writes the files that Linux has for the first two CPUs, and returns the cache bytes of two ranks
 * that run on them. */
static size_t cache_of(const char *threads, const char *sharers, const char *other_sharers)
{
    const char *const parts[] = {"", "/topology", "/cache", "/cache/index3"};
    const char *const files[] = {"topology/thread_siblings_list", "cache/index3/size",
                                 "cache/index3/shared_cpu_list"};
    char path[64];
    cpu_set_t cores[2] = {0};
    for (size_t cpu = 0; cpu < 2; cpu++) {
        const char *const texts[] = {threads, "49152K\n", cpu ? other_sharers : sharers};
        CPU_SET(cpu, &cores[cpu]);
        for (size_t i = 0; i < 4; i++) {
            snprintf(path, sizeof path, "cpu%zu%s", cpu, parts[i]);
            mkdir(path, 0700);
        }
        for (size_t i = 0; i < 3; i++) {
            snprintf(path, sizeof path, "cpu%zu/%s", cpu, files[i]);
            write_file(path, texts[i]);
        }
    }
    return cores_cache_bytes(".", cores, 2);
}

static void a_few_cores_get_only_a_part_of_a_large_cache(void **state)
{
    (void)state;
    assert_int_equal(cache_of("0,64\n", "0-31,64-95\n", "0-31,64-95\n"), 48 << 20);
    assert_int_equal(cache_of("0,64\n", "0,2-32,64-95\n", "1,33-63,96-127\n"), 96 << 20);
    assert_int_equal(cache_of("0,2\n", "0-3\n", "0-3\n"), 32 << 20);
    assert_int_equal(cache_of("", "", ""), SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_affinity_and_quota),
        cmocka_unit_test(takes_the_tightest_quota_of_both_versions),
        cmocka_unit_test(a_few_cores_get_only_a_part_of_a_large_cache)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

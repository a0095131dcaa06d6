/* Tests that a rank notices when a mapping's name or a process ID comes from another namespace. */
#include "shm/mapping.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

/* Ranks in PID namespaces of their own may all be process 1. Without address randomization they
 * also map everything at the same place, as a process and its fork do. */
static void a_process_with_the_owners_number_is_not_the_owner(void **state)
{
    (void)state;
    struct mapping_name name;
    struct region *regions = mapping_create(2, &name);
    assert_non_null(regions);
    pid_t child = fork();
    assert_true(child >= 0);
    mapping_init_region(&regions[child == 0]);
    if (child == 0)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    if (!mapping_can_read_owner(&regions[0]))
        skip(); /* the kernel refuses all such reads */

    regions[1].process = getpid();
    assert_false(mapping_can_read_owner(&regions[1]));
    mapping_detach(regions);
}

static void a_name_from_elsewhere_is_told_from_other_failures(void **state)
{
    (void)state;
    struct mapping_name name;
    struct region *regions = mapping_create(1, &name);
    assert_non_null(regions);
    assert_null(mapping_attach(1, (struct mapping_name){name.id, name.token + 1}));
    assert_int_equal(errno, EIDRM);
    mapping_detach(regions);
    assert_null(mapping_attach(1, name));
    assert_int_equal(errno, EIDRM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_with_the_owners_number_is_not_the_owner),
        cmocka_unit_test(a_name_from_elsewhere_is_told_from_other_failures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

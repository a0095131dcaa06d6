/* Tests the replacing of a file (files/file.h): links and permissions stay, and a write that fails
 * leaves the old file. */
#include "fixtures.h"

#include "files/file.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error_message error;

static void expect_no_draft(void)
{
    glob_t found;
    assert_int_equal(glob(".choir-*", 0, NULL, &found), GLOB_NOMATCH);
}

static void keeps_links_and_permissions(void **state)
{
    (void)state;
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_int_equal(symlink("target", "folder/link"), 0);
    assert_true(file_replace("folder/link", "first", 5, &error));
    assert_int_equal(chmod("folder/target", 0640), 0);
    assert_true(file_replace("folder/link", "new", 3, &error));
    assert_string_equal(file_text("folder/target"), "new");
    struct stat status;
    assert_int_equal(stat("folder/target", &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    put_file("full", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    bool written = file_replace("full", "much longer", 11, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_says(error, "full: cannot write: File too large");
    assert_string_equal(file_text("full"), "old");
    expect_no_draft();
}

static void tells_beforehand(void **state)
{
    (void)state;
    assert_true(file_can_replace("fresh", &error));
    assert_int_not_equal(access("fresh", F_OK), 0);
    expect_no_draft();
    assert_false(file_can_replace("nowhere/fresh", &error));
    assert_says(error, "nowhere/fresh: cannot write: No such file");
    assert_false(file_can_replace(".", &error));
    assert_says(error, "Is a directory");
    assert_false(file_can_replace("", &error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_links_and_permissions),
                                       cmocka_unit_test(a_failed_write_leaves_the_old_file),
                                       cmocka_unit_test(tells_beforehand)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

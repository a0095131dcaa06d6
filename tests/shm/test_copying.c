/* Tests the copy methods for long posts, and the choice among them. This program replaces
 * clock_gettime(), so that one method seems a thousand times as fast as the others, and
 * process_vm_readv(), so that it can count and refuse single copies. */
#include "base/arithmetic.h"
#include "fake_node.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

enum {
    COUNT = 150000, /* numbers in a block that is long enough for an early trial */
    CALLS_TO_DECIDE = 17
};

static struct fake_node *fake;
/* The method that the clock favours, and the one that rank 0 uses in the latest call. */
static enum copy_method fast, method;
/* Whether process_vm_readv() fails, and how many bytes it has copied in the latest call. */
static bool refuses;
static size_t copied;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static long nanoseconds;
    (void)clock;
    if (fake)
        nanoseconds += method == fast ? 1000 : 1000000;
    *now = (struct timespec){1 + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long tos,
                         const struct iovec *from, unsigned long froms, unsigned long flags)
{
    (void)process, (void)tos, (void)froms, (void)flags;
    if (refuses)
        return -1;
    memcpy(to->iov_base, from->iov_base, to->iov_len);
    copied += to->iov_len;
    return (ssize_t)to->iov_len;
}

static void open_node(int ranks, bool single_copy, bool oversubscribed)
{
    fake = fake_node_open(ranks, 0);
    for (int rank = 0; rank < ranks; rank++) {
        fake->by_rank[rank].node.single_copy = single_copy;
        fake->by_rank[rank].node.oversubscribed = oversubscribed;
    }
}

static void close_node(void)
{
    fake_node_close(fake);
    fake = NULL;
}

/* Makes and checks `calls` calls in which rank 0 is a writer. Returns its copy method in the
 * last. */
static enum copy_method make_calls(enum collective collective, size_t count, int calls)
{
    for (int call = 0; call < calls; call++) {
        copied = 0;
        fake_node_begin(fake, collective, count, collective == GATHER || collective == REDUCE);
        method = fake->by_rank[0].team->copying.method;
        fake_node_run(fake);
        for (int rank = 0; rank < fake->ranks; rank++)
            fake_node_check(fake, rank);
    }
    return method;
}

static const enum collective movers[] = {BCAST, ALLGATHER, GATHER, SCATTER, ALLTOALL};

static void the_fastest_method_is_taken(void **state)
{
    (void)state;
    srand(1);
    for (int ranks = 2; ranks < 4; ranks++)
        for (fast = 0; fast < COPY_METHODS; fast++) {
            open_node(ranks, true, false);
            for (size_t i = 0; i < LENGTH(movers); i++) {
                assert_int_equal(make_calls(movers[i], COUNT, CALLS_TO_DECIDE), fast);
                assert_int_equal(copied > 0, fast == BY_SINGLE_COPY);
            }
            make_calls(ALLGATHERV, 4 * COUNT, CALLS_TO_DECIDE);
            enum copy_method folded = fast == BY_SINGLE_COPY ? COPY_METHODS : fast;
            const enum collective sums[] = {ALLREDUCE, REDUCE, REDUCE_SCATTER_BLOCK, SCAN};
            for (size_t i = 0; i < LENGTH(sums); i++) {
                make_calls(sums[i], COUNT, CALLS_TO_DECIDE);
                assert_true(method != BY_SINGLE_COPY &&
                            (method == folded || folded == COPY_METHODS));
            }
            close_node();
        }
}

static void the_choice_follows_the_machine_and_trials_are_rare(void **state)
{
    (void)state;
    open_node(3, true, false);
    fast = AROUND_CACHES;
    assert_int_equal(make_calls(BCAST, 1000, 31), THROUGH_CACHES);
    assert_int_equal(make_calls(BCAST, 1000, 200), AROUND_CACHES);
    fast = THROUGH_CACHES;
    make_calls(BCAST, 1000, 300);
    int slow = 0;
    for (int call = 0; call < 2000; call++)
        slow += make_calls(BCAST, 1000, 1) != fast;
    assert_in_range(slow, 1, 20);
    close_node();
}

static void single_copy_is_never_tried_where_it_is_barred(void **state)
{
    (void)state;
    open_node(2, false, false);
    fast = BY_SINGLE_COPY;
    for (int call = 0; call < CALLS_TO_DECIDE; call++) {
        make_calls(ALLGATHER, COUNT, 1);
        assert_int_equal(copied, 0);
    }
    close_node();
}

static void a_reader_that_the_kernel_refuses_gets_the_block_relayed(void **state)
{
    (void)state;
    srand(2);
    for (size_t i = 0; i < LENGTH(movers); i++) {
        open_node(4, true, false);
        fast = BY_SINGLE_COPY;
        assert_int_equal(make_calls(movers[i], 2 * COUNT + 1, CALLS_TO_DECIDE), BY_SINGLE_COPY);
        assert_int_equal(fake_node_relayed(fake), 0);
        refuses = true;
        assert_int_equal(make_calls(movers[i], 2 * COUNT + 1, 1), BY_SINGLE_COPY);
        assert_true(fake_node_relayed(fake) > 0);
        assert_int_equal(make_calls(movers[i], 2 * COUNT + 1, 1), THROUGH_CACHES);
        refuses = false;
        close_node();
    }
}

static void on_shared_cores_only_a_root_uses_single_copy(void **state)
{
    (void)state;
    open_node(3, true, true);
    for (size_t i = 0; i < LENGTH(movers); i++)
        assert_int_equal(make_calls(movers[i], 2 * COUNT, 1) == BY_SINGLE_COPY,
                         movers[i] == BCAST || movers[i] == SCATTER);
    close_node();
}

static void a_single_copy_post_of_a_failed_call_is_refused(void **state)
{
    (void)state;
    open_node(2, true, true);
    fake->by_rank[1].absent = true;
    fake_node_begin(fake, BCAST, 2 * COUNT, 0);
    fake_node_run(fake);
    assert_false(fake->by_rank[0].finished);
    team_fail(fake->by_rank[0].team, ERROR_MISMATCH);
    assert_int_equal(shm_step(&fake->by_rank[1].call), PROGRESS_NONE);
    assert_int_equal(fake->by_rank[1].team->error, ERROR_MISMATCH);
    close_node();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_method_is_taken),
        cmocka_unit_test(the_choice_follows_the_machine_and_trials_are_rare),
        cmocka_unit_test(single_copy_is_never_tried_where_it_is_barred),
        cmocka_unit_test(a_reader_that_the_kernel_refuses_gets_the_block_relayed),
        cmocka_unit_test(on_shared_cores_only_a_root_uses_single_copy),
        cmocka_unit_test(a_single_copy_post_of_a_failed_call_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

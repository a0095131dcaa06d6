/* Runs the shared-memory protocol with a thread for each rank, so that ThreadSanitizer can check
 * its memory orderings. */
#include "fake_node.h"

#include "base/arithmetic.h"

/* Runs and checks each collective with each count up to `most`. */
static void run_all_in_threads(int ranks, size_t most, bool with_overflows)
{
    static const enum collective collectives[] = {
        BARRIER, BCAST,  ALLGATHER, GATHER, SCATTER, ALLTOALL, ALLREDUCE, REDUCE_SCATTER_BLOCK,
        SCAN,    EXSCAN, REDUCE};
    static const size_t counts[] = {1, 200, 3000, 300000};
    struct fake_node *fake = fake_node_open(ranks, 0);
    if (with_overflows)
        fake_node_take_cells(fake);
    for (size_t size = 0; size < LENGTH(counts) && counts[size] <= most; size++)
        for (size_t i = 0; i < LENGTH(collectives); i++) {
            size_t count = collectives[i] == BARRIER ? 0 : counts[size];
            fake_node_begin(fake, collectives[i], count, (int)(i + size) % ranks);
            fake_node_run_in_threads(fake);
            for (int rank = 0; rank < ranks; rank++)
                fake_node_check(fake, rank);
        }
    fake_node_close(fake);
}

static void few_ranks(void **state)
{
    (void)state;
    run_all_in_threads(2, SIZE_MAX, false);
    run_all_in_threads(3, SIZE_MAX, false);
}

static void a_tree(void **state)
{
    (void)state;
    run_all_in_threads(TREE_FAN + 2, 200, false);
}

static void no_cells(void **state)
{
    (void)state;
    run_all_in_threads(3, 3000, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_ranks), cmocka_unit_test(a_tree),
                                       cmocka_unit_test(no_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The shared-memory protocol with a thread for each rank. */
#include "stage.h"

#include "base/arithmetic.h"

static void race(int ranks, size_t most, bool with_overflows)
{
    static const enum collective collectives[] = {
        BARRIER, BCAST,  ALLGATHER, GATHER, SCATTER, ALLTOALL, ALLREDUCE, REDUCE_SCATTER_BLOCK,
        SCAN,    EXSCAN, REDUCE};
    static const size_t counts[] = {1, 200, 3000, 300000};
    struct stage *stage = stage_open(ranks, 0);
    if (with_overflows)
        stage_take_cells(stage);
    for (size_t size = 0; size < LENGTH(counts) && counts[size] <= most; size++)
        for (size_t i = 0; i < LENGTH(collectives); i++) {
            size_t count = collectives[i] == BARRIER ? 0 : counts[size];
            stage_begin(stage, collectives[i], count, (int)(i + size) % ranks);
            stage_play_in_threads(stage);
            for (int rank = 0; rank < ranks; rank++)
                stage_check(stage, rank);
        }
    stage_close(stage);
}

static void few_ranks(void **state)
{
    (void)state;
    race(2, SIZE_MAX, false);
    race(3, SIZE_MAX, false);
}

static void a_tree(void **state)
{
    (void)state;
    race(TREE_FAN + 2, 200, false);
}

static void no_cells(void **state)
{
    (void)state;
    race(3, 3000, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(few_ranks), cmocka_unit_test(a_tree),
                                       cmocka_unit_test(no_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

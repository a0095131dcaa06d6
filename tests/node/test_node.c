#include "base/arithmetic.h"
#include "node/mailbox.h"
#include "stage.h"

#include <stdlib.h>
#include <string.h>

static const enum collective regular[] = {BARRIER,
                                          BCAST,
                                          ALLGATHER,
                                          GATHER,
                                          SCATTER,
                                          ALLTOALL,
                                          ALLREDUCE,
                                          REDUCE,
                                          SCAN,
                                          EXSCAN,
                                          REDUCE_SCATTER_BLOCK,
                                          ALLGATHERV};

static void play_random_calls(struct stage *stage, int calls, int most_bits)
{
    for (int call = 0; call < calls; call++) {
        size_t count = ((size_t)1 << rand() % most_bits) + (size_t)(rand() % 3);
        stage_call(stage, regular[(size_t)rand() % LENGTH(regular)], larger(count - 1, 1),
                   rand() % stage->ranks);
    }
}

static void gives_right_results_at_any_rank_count(void **state)
{
    (void)state;
    const int shapes[][3] = {{2, 200, 20}, {3, 150, 20}, {8, 100, 16}, {9, 100, 15},
                             {34, 60, 13}, {65, 40, 11}, {130, 25, 9}};
    srand(1);
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        struct stage *stage = stage_open(shapes[i][0], 0);
        play_random_calls(stage, shapes[i][1], shapes[i][2]);
        assert_int_equal(stage_letters_sent(), 0);
        stage_close(stage);
    }
}

static void positions_wrap_around(void **state)
{
    (void)state;
    srand(2);
    for (uint64_t lead = 1; lead < 100; lead += 7)
        for (int half = 0; half < 2; half++) {
            struct stage *stage = stage_open(3, ((uint64_t)half << 63) - lead);
            play_random_calls(stage, 30, 15);
            stage_close(stage);
        }
}

static void needs_no_chunk(void **state)
{
    (void)state;
    srand(3);
    for (int ranks = 2; ranks < 12; ranks += 3) {
        struct stage *stage = stage_open(ranks, 0);
        stage_take_chunks(stage);
        play_random_calls(stage, 60, 15);
        stage_call(stage, BCAST, 300000, 1);
        assert_true(stage_letters_sent() > 0);
        stage_close(stage);
    }
}

static void add_triples(struct reduction *reduction, void *out, const void *left, const void *right,
                        size_t count)
{
    (void)reduction;
    kernel_combine(OPERATION_SUM, ELEMENT_UINT32)(out, left, right, 3 * count);
}

static void streamed_output_is_right(void **state)
{
    (void)state;
    srand(7);
    for (int ranks = 2; ranks < 6; ranks++) {
        struct stage *stage = stage_open(ranks, 0);
        for (int rank = 0; rank < ranks; rank++)
            stage->players[rank].node.cache_per_rank = 0;
        play_random_calls(stage, 100, 17);
        /* A user's operation, on elements that do not fill a tile. */
        stage->sum = (struct reduction){.element = 12, .apply = add_triples};
        for (size_t i = 0; i < LENGTH(regular); i++)
            stage_call(stage, regular[i], 150003, ranks - 1);
        stage_close(stage);
    }
}

static void a_waiting_writer_claims_the_chunk_that_it_gets_next(void **state)
{
    (void)state;
    struct stage *stage = stage_open(3, 0);
    struct lane *lane = stage->players[0].lane;
    srand(8);
    for (size_t count = 50; count <= 4000; count *= 4)
        for (int call = 0; call < 2 * CHUNKS; call++) {
            const char *claimed = lane->chores.chunk.start;
            lane->distance = (struct distance){.bytes_until_trial = SIZE_MAX};
            stage_call(stage, BCAST, count, 0);
            int where = lane->own->slots[lane_slot(lane->next - 1, false)].where;
            if (call)
                assert_ptr_equal(claimed, memory_at(stage->regions, where));
        }
    for (int turn = 0; turn < 100; turn++)
        chores_do(&lane->chores);
    assert_int_equal(lane->chores.unswept + lane->chores.chunk.bytes, 0);
    stage_close(stage);
}

static void a_late_rank_delays_no_other_receiver(void **state)
{
    (void)state;
    const size_t counts[] = {1, 29, 1025, 262144, 262145, 1000000};
    srand(4);
    for (size_t i = 0; i < 2 * LENGTH(counts); i++) {
        struct stage *stage = stage_open(5, 0);
        if (i % 2)
            stage_take_chunks(stage);
        stage->players[1].absent = stage->players[4].absent = true;
        stage_begin(stage, BCAST, counts[i / 2], 2);
        /* The root's patience is counted in time. */
        for (int tries = 0; tries < 100000 && !stage->players[0].finished; tries++)
            stage_play(stage);
        stage_check(stage, 0);
        stage_check(stage, 3);
        stage->players[1].absent = stage->players[4].absent = false;
        stage_play(stage);
        for (int rank = 0; rank < 5; rank++)
            stage_check(stage, rank);
        stage_close(stage);
    }
}

struct cost {
    size_t bytes, flags; /* the most of any rank, for one call */
};

static struct cost cost_of(int ranks, enum collective collective, size_t count, int calls)
{
    struct stage *stage = stage_open(ranks, 0);
    struct cost most = {0, 0};
    for (int call = 0; call < calls; call++)
        stage_call(stage, collective, count, 0);
    for (int rank = 0; rank < ranks; rank++) {
        const struct lane *lane = stage->players[rank].lane;
        most.bytes = larger(most.bytes, lane->bytes_posted / (size_t)calls);
        most.flags = larger(most.flags, (lane->posts_read + lane->flags_read) / (size_t)calls);
    }
    stage_close(stage);
    return most;
}

/* The top of the tree has 7 children in its run, 1 more in its cache, 3 in its package and 3 in
 * the node. */
static void flags_grow_with_the_depth_of_the_tree(void **state)
{
    (void)state;
    srand(5);
    assert_in_range(cost_of(16, BARRIER, 0, 64).flags, 8, 10);
    assert_in_range(cost_of(64, BARRIER, 0, 64).flags, 11, 14);
    assert_in_range(cost_of(256, BARRIER, 0, 64).flags, 14, 18);
    assert_in_range(cost_of(256, ALLREDUCE, 2, 64).flags, 14, 18);
    assert_in_range(cost_of(256, BCAST, 2, 64).flags, 1, 256 / RING_SLOTS);
}

static void each_byte_enters_shared_memory_once(void **state)
{
    (void)state;
    const size_t count = 65536;
    srand(6);
    for (int ranks = 4; ranks <= 64; ranks *= 4) {
        assert_int_equal(cost_of(ranks, BCAST, count, 1).bytes, 4 * count);
        assert_int_equal(cost_of(ranks, ALLGATHER, count / 16, 1).bytes, 4 * count / 16);
        /* A rank's inputs, and its slice of the result. */
        assert_int_equal(cost_of(ranks, ALLREDUCE, count, 1).bytes,
                         4 * count + 4 * count / (size_t)ranks);
    }
}

static void the_tree_follows_the_caches(void **state)
{
    (void)state;
    struct locality localities[12];
    for (int rank = 0; rank < 12; rank++)
        localities[rank] = (struct locality){{rank % 2, rank % 2, rank % 2}};
    struct cache_tree *tree = cache_tree_create(12, localities);
    assert_int_equal(tree->top, 0);
    assert_false(tree->in_rank_order);
    assert_int_equal(tree->of[1].parent, 0);
    for (int rank = 2; rank < 12; rank++)
        assert_int_equal(tree->of[rank].parent, rank % 2);
    free(tree);
}

static void mail_keeps_its_order_through_a_full_inbox(void **state)
{
    (void)state;
    struct stage *stage = stage_open(2, 0);
    struct node *sender = &stage->players[0].node;
    struct node *receiver = &stage->players[1].node;
    int sent = 0;
    int number = 0;
    for (int lap = 0; lap < 3; lap++) {
        while (mailbox_send(sender, 1, sent % 2, &sent, sizeof sent) == DELIVERY_DONE)
            sent++;
        assert_int_equal(sent, (lap + 1) * CELLS);
        mailbox_collect(receiver);
    }
    for (int tag = 1; tag >= 0; tag--)
        for (int next = tag; next < sent; next += 2) {
            assert_int_equal(mailbox_receive(receiver, 0, tag, &number, sizeof number),
                             DELIVERY_DONE);
            assert_int_equal(number, next);
        }
    assert_int_equal(mailbox_receive(receiver, 0, 0, &number, sizeof number), DELIVERY_NOT_YET);

    static char text[LARGE_CHUNK] = "long";
    for (int chunk = 0; chunk < LARGE_CHUNKS; chunk++)
        assert_int_equal(mailbox_send(sender, 1, 0, text, sizeof text), DELIVERY_DONE);
    assert_int_equal(mailbox_send(sender, 1, 0, text, sizeof text), DELIVERY_BY_MESSAGE);
    mailbox_collect(receiver);
    text[0] = '\0';
    assert_int_equal(mailbox_receive(receiver, 0, 0, text, sizeof text), DELIVERY_DONE);
    assert_string_equal(text, "long");
    assert_int_equal(mailbox_send(sender, 1, 0, text, sizeof text), DELIVERY_DONE);
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_right_results_at_any_rank_count),
        cmocka_unit_test(positions_wrap_around),
        cmocka_unit_test(needs_no_chunk),
        cmocka_unit_test(streamed_output_is_right),
        cmocka_unit_test(a_waiting_writer_claims_the_chunk_that_it_gets_next),
        cmocka_unit_test(a_late_rank_delays_no_other_receiver),
        cmocka_unit_test(flags_grow_with_the_depth_of_the_tree),
        cmocka_unit_test(each_byte_enters_shared_memory_once),
        cmocka_unit_test(the_tree_follows_the_caches),
        cmocka_unit_test(mail_keeps_its_order_through_a_full_inbox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

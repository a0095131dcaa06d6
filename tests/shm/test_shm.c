/* Tests the shared-memory algorithms on a fake node, with one thread for all ranks: their results,
 * their waking, and how their cost grows with the number of ranks. */
#include "base/arithmetic.h"
#include "fake_node.h"
#include "shm/waking.h"

#include <malloc.h>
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

static void run_random_calls(struct fake_node *fake, int calls, int most_bits)
{
    for (int call = 0; call < calls; call++) {
        size_t count = ((size_t)1 << rand() % most_bits) + (size_t)(rand() % 3);
        fake_node_call(fake, regular[(size_t)rand() % LENGTH(regular)], larger(count - 1, 1),
                       rand() % fake->ranks);
    }
}

static void gives_right_results_at_any_rank_count(void **state)
{
    (void)state;
    /* The ranks, the number of calls, and the bits in the largest count. */
    const int shapes[][3] = {{2, 200, 20}, {3, 150, 20}, {8, 100, 16}, {9, 100, 17},
                             {34, 60, 16}, {65, 40, 11}, {130, 25, 9}};
    srand(1);
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        struct fake_node *fake = fake_node_open(shapes[i][0], 0);
        run_random_calls(fake, shapes[i][1], shapes[i][2]);
        assert_int_equal(fake_node_relayed(fake), 0);
        fake_node_close(fake);
    }
}

static void positions_wrap_around(void **state)
{
    (void)state;
    srand(2);
    for (uint64_t lead = 1; lead < 100; lead += 7)
        for (int half = 0; half < 2; half++) {
            struct fake_node *fake = fake_node_open(3, ((uint64_t)half << 63) - lead);
            run_random_calls(fake, 30, 15);
            fake_node_close(fake);
        }
}

static void needs_no_cell(void **state)
{
    (void)state;
    srand(3);
    for (int ranks = 2; ranks < 12; ranks += 3) {
        struct fake_node *fake = fake_node_open(ranks, 0);
        fake_node_take_cells(fake);
        run_random_calls(fake, 60, 15);
        fake_node_call(fake, BCAST, 300000, 1);
        assert_true(fake_node_relayed(fake) > 0);
        fake_node_close(fake);
    }
}

static void add_triples(struct user_function *function, const void *left, void *right, size_t count)
{
    (void)function;
    kernel_combine(OPERATION_SUM, ELEMENT_UINT32)(right, left, right, 3 * count);
}

static void streamed_output_is_right(void **state)
{
    (void)state;
    srand(7);
    for (int ranks = 2; ranks < 6; ranks++) {
        struct fake_node *fake = fake_node_open(ranks, 0);
        for (int rank = 0; rank < ranks; rank++)
            fake->by_rank[rank].node.cache_per_rank = 0;
        run_random_calls(fake, 100, 17);
        /* A user's operation, on elements that do not fill a tile. */
        static char arrays[2][12 * 1000];
        struct user_function function = {add_triples, NULL, 0, 12, 1000, {arrays[0], arrays[1]}};
        fake->sum = (struct reduction){.element = 12, .user = &function, .is_slow = true};
        for (size_t i = 0; i < LENGTH(regular); i++)
            fake_node_call(fake, regular[i], 150003, ranks - 1);
        fake_node_close(fake);
    }
}

static void a_waiting_writer_claims_the_cell_that_it_gets_next(void **state)
{
    (void)state;
    struct fake_node *fake = fake_node_open(3, 0);
    struct team *team = fake->by_rank[0].team;
    srand(8);
    fake->by_rank[0].node.oversubscribed = true; /* so that no copy method is on trial */
    for (size_t count = 50; count <= 4000; count *= 4)
        for (int call = 0; call < 2 * CELLS; call++) {
            const char *claimed = team->prefetch.cell.start;
            fake_node_call(fake, BCAST, count, 0);
            int where = team->own->slots[team_slot(team->next - 1, false)].outside.where;
            if (call)
                assert_ptr_equal(claimed, memory_at(fake->regions, where));
        }
    for (int turn = 0; turn < 100; turn++)
        idle_prefetch(&team->prefetch);
    assert_int_equal(team->prefetch.eviction_left + team->prefetch.cell.bytes, 0);
    fake_node_close(fake);
}

/* A communicator takes its tree along when it is freed, while its last posts still hold cells. */
static void a_closed_team_needs_no_tree(void **state)
{
    (void)state;
    struct fake_node *fake = fake_node_open(20, 0);
    struct node *node = &fake->by_rank[0].node;
    struct team *closed = fake->by_rank[0].team, other = {.node = node, .streams = true};
    fake_node_call(fake, ALLREDUCE, 20000, 0);
    int lent_to_runs = 0;
    for (int cell = 0; cell < CELLS; cell++)
        lent_to_runs += node->loans[cell].team && node->loans[cell].readers <= READERS_RUNS;
    assert_true(lent_to_runs > 0);

    team_close(closed);
    closed->copying.classes = NULL; /* which fake_node_close() would free again */
    struct cache_tree whole = *fake->tree;
    *fake->tree = (struct cache_tree){0};
    closed->floor = 0; /* so that each loan's readers are looked up */
    for (int turn = 0; turn < 2 * CELLS; turn++)
        pool_lend(node, turn % 2 ? SMALL_CELL : LARGE_CELL, (struct loan){&other, 0, READERS_ALL});
    for (int cell = 0; cell < CELLS; cell++)
        assert_ptr_equal(node->loans[cell].team, &other);
    *fake->tree = whole;
    fake_node_close(fake);
}

/* Runs a long reduce, and returns the most migrating cells that a rank held at once. */
static int most_cells_held(int ranks, size_t count, int root)
{
    enum {
        ROOM = 1000,
        UNUSED = -1
    };
    struct fake_node *fake = fake_node_open(ranks, 0);
    struct team *team = fake->by_rank[root].team;
    int *own_list = team->arrived_cells, list[ROOM], held = 0;
    for (int i = 0; i < ROOM; i++)
        list[i] = UNUSED;
    team->arrived_cells = list;
    fake_node_call(fake, REDUCE, count, root);
    while (list[held] != UNUSED)
        held++;
    assert_true((char *)&own_list[held] <= (char *)team + malloc_usable_size(team));
    fake_node_close(fake);
    return held;
}

/* In one turn of a reduction along the tree, the root reads several stages from the same writer. */
static void there_is_room_for_every_cell_that_arrives(void **state)
{
    (void)state;
    int beyond_one_a_rank = 0;
    for (int ranks = 9; ranks < 12; ranks++)
        for (int root = 0; root < ranks; root++)
            for (size_t rounds = 2; rounds < 5; rounds++)
                beyond_one_a_rank +=
                    most_cells_held(ranks, rounds * LARGE_CELL / 4 + 250, root) > ranks;
    assert_true(beyond_one_a_rank > 0);
}

static void a_late_rank_delays_no_other_receiver(void **state)
{
    (void)state;
    const size_t counts[] = {1, 29, 1025, 262144, 262145, 1000000};
    srand(4);
    for (size_t i = 0; i < 2 * LENGTH(counts); i++) {
        struct fake_node *fake = fake_node_open(5, 0);
        if (i % 2)
            fake_node_take_cells(fake);
        fake->by_rank[1].absent = fake->by_rank[4].absent = true;
        fake_node_begin(fake, BCAST, counts[i / 2], 2);
        /* The root waits for the late ranks by the clock, so this may take many tries. */
        for (int tries = 0; tries < 100000 && !fake->by_rank[0].finished; tries++)
            fake_node_run(fake);
        fake_node_check(fake, 0);
        fake_node_check(fake, 3);
        fake->by_rank[1].absent = fake->by_rank[4].absent = false;
        fake_node_run(fake);
        for (int rank = 0; rank < 5; rank++)
            fake_node_check(fake, rank);
        fake_node_close(fake);
    }
}

/* Steps a rank unless it has finished or is asleep, and returns whether it did. The rank goes to
 * sleep as soon as the protocol of waking.h lets it. */
static bool step_unless_asleep(struct fake_rank *self, uint32_t *ticket, bool *sleeps)
{
    const struct doorbell *doorbell = &node_region(&self->node)->doorbell;
    if (self->finished || (*sleeps && doorbell_ticket(doorbell, PROGRAM_SLEEPS) == *ticket))
        return false;
    *ticket = doorbell_ticket(doorbell, PROGRAM_SLEEPS);
    team_request_wake(self->team, PROGRAM_SLEEPS);
    enum progress progress = shm_step(&self->call);
    if (progress == PROGRESS_NONE && rand() % 4 == 0)
        progress = shm_step_ahead(&self->call);
    self->finished = progress == PROGRESS_DONE;
    *sleeps = progress == PROGRESS_NONE && team_request_wake(self->team, PROGRAM_SLEEPS);
    return true;
}

static void no_sleeper_is_forgotten(void **state)
{
    (void)state;
    srand(9);
    for (int trial = 0; trial < 8; trial++) {
        int ranks = (int[]){2, 3, 5, TREE_FAN + 3}[trial / 2];
        struct fake_node *fake = fake_node_open(ranks, 0);
        if (trial % 2)
            fake_node_take_cells(fake);
        for (size_t call = 0; call < 6 * LENGTH(regular); call++) {
            enum collective collective = regular[call % LENGTH(regular)];
            size_t count =
                call < LENGTH(regular) ? 700000 / (size_t)ranks : (size_t)1 << rand() % 15;
            uint32_t tickets[TREE_FAN + 3];
            bool sleeps[LENGTH(tickets)] = {false};
            fake_node_begin(fake, collective, collective == BARRIER ? 0 : count, rand() % ranks);
            for (int idle = 0, rank = rand() % ranks; idle < ranks;
                 rank = (rank + 1) % ranks, idle++)
                for (int steps = 1 + rand() % 40;
                     steps &&
                     step_unless_asleep(&fake->by_rank[rank], &tickets[rank], &sleeps[rank]);
                     steps--)
                    idle = -1;
            for (int rank = 0; rank < ranks; rank++)
                fake_node_check(fake, rank);
        }
        fake_node_close(fake);
    }
}

/* The cost of one call, each field for the rank where it is highest: the bytes posted, the bytes
 * posted and read, the posts read, and the flags (sequence numbers and `done` words) read. */
struct cost {
    size_t bytes, moved, posts, flags;
};

/* Measures the average cost of `calls` calls, and closes the node. */
static struct cost cost_on(struct fake_node *fake, enum collective collective, size_t count,
                           int calls)
{
    int ranks = fake->ranks;
    struct cost most = {0, 0, 0, 0};
    for (int call = 0; call < calls; call++)
        fake_node_call(fake, collective, count, 0);
    for (int rank = 0; rank < ranks; rank++) {
        const struct team *team = fake->by_rank[rank].team;
        most.bytes = larger(most.bytes, team->bytes_posted / (size_t)calls);
        most.moved = larger(most.moved, (team->bytes_posted + team->bytes_read) / (size_t)calls);
        most.posts = larger(most.posts, team->posts_read / (size_t)calls);
        most.flags = larger(most.flags, (team->posts_read + team->flags_read) / (size_t)calls);
    }
    fake_node_close(fake);
    return most;
}

static struct cost cost_of(int ranks, enum collective collective, size_t count, int calls)
{
    return cost_on(fake_node_open(ranks, 0), collective, count, calls);
}

/* Two machines with two sockets each. */
static const struct machine_model epyc = {8, 32, 128}, xeon = {56, 28, 56};

static const struct {
    const struct machine_model *machine;
    int ranks;
} wide_nodes[] = {{&epyc, 16}, {&xeon, 37}, {&xeon, 112}, {&epyc, 129}, {&epyc, 256}};

static size_t rounds_of_doubling(int ranks)
{
    return 32 - (size_t)__builtin_clz((unsigned)ranks - 1);
}

/* A rank polls O(log p) flags in a call. The bound also covers a broadcast's root, which looks at
 * each reader's `done` word once in each lap of its ring, so that no rank need relay. */
static void short_calls_poll_few_flags(void **state)
{
    (void)state;
    const enum collective collectives[] = {BARRIER, BCAST, ALLREDUCE, REDUCE, REDUCE_SCATTER_BLOCK,
                                           SCAN,    EXSCAN};
    const size_t counts[] = {2, 600, 4096};
    srand(5);
    for (size_t i = 0; i < LENGTH(wide_nodes); i++)
        for (size_t j = 0; j < LENGTH(collectives) * LENGTH(counts); j++) {
            int ranks = wide_nodes[i].ranks;
            enum collective collective = collectives[j / LENGTH(counts)];
            size_t count = counts[j % LENGTH(counts)];
            count = collective == REDUCE_SCATTER_BLOCK ? larger(count / (size_t)ranks, 1) : count;
            size_t flags =
                cost_on(fake_node_open_on(wide_nodes[i].machine, ranks, 0), collective, count, 33)
                    .flags;
            if (flags > 3 * rounds_of_doubling(ranks))
                fail_msg("%s of %zu numbers on %d ranks polls %zu flags",
                         collective_name(collective), count, ranks, flags);
        }
}

/* The counts lie just below the sizes at which an algorithm or its fragments change. One extra flag
 * is allowed. */
static void one_more_element_never_doubles_the_cost(void **state)
{
    (void)state;
    const size_t counts[] = {28, 512, 1024, 2047, 4096, 16384};
    srand(10);
    for (size_t i = 1; i < LENGTH(wide_nodes); i += 2)
        for (size_t j = 0; j < LENGTH(regular) * LENGTH(counts); j++) {
            int ranks = wide_nodes[i].ranks;
            enum collective collective = regular[j / LENGTH(counts)];
            size_t count = counts[j % LENGTH(counts)];
            bool quadratic =
                collective == ALLTOALL || collective_family(collective) == FAMILY_ALLGATHER;
            if (quadratic && ranks > 40)
                continue;
            count = collective == REDUCE_SCATTER_BLOCK ? larger(count / (size_t)ranks, 2) : count;
            struct cost before =
                cost_on(fake_node_open_on(wide_nodes[i].machine, ranks, 0), collective, count, 2);
            struct cost after = cost_on(fake_node_open_on(wide_nodes[i].machine, ranks, 0),
                                        collective, count + 1, 2);
            if (after.flags > 2 * before.flags + 1 || after.moved > 2 * before.moved)
                fail_msg("%s of %zu numbers on %d ranks: from %zu flags and %zu B to %zu and %zu",
                         collective_name(collective), count, ranks, before.flags, before.moved,
                         after.flags, after.moved);
        }
}

static void no_two_ranks_write_one_line_of_flags(void **state)
{
    (void)state;
    struct fake_node *fake = fake_node_open_on(&epyc, 19, 0);
    srand(11);
    fake_node_watch_writers(fake);
    run_random_calls(fake, 40, 13);
    fake_node_close(fake);
}

/* In the algorithms without a tree, a rank reads `posts` posts from each other rank. It looks at
 * that rank's `done` word about once in each lap of the ring, or whenever it needs a cell back. */
static void flags_off_the_tree_grow_with_the_ranks_and_fragments(void **state)
{
    (void)state;
    static const struct {
        enum collective collective;
        size_t count, posts;
    } paths[] = {{ALLGATHER, 1, 1}, {ALLGATHER, 65536, 4}, {GATHER, 4096, 1}, {ALLTOALL, 1, 1}};
    const size_t others = 63;
    srand(9);
    for (size_t i = 0; i < LENGTH(paths); i++) {
        size_t least = paths[i].posts * others;
        struct cost cost = cost_of((int)others + 1, paths[i].collective, paths[i].count, 16);
        assert_int_equal(cost.posts, least);
        assert_in_range(cost.flags, least, 2 * least + others);
    }
    /* In each round of a long reduction a rank folds on two levels at most, and reads 16
     * results. */
    assert_in_range(cost_of(others + 1, ALLREDUCE, 65536, 4).posts, 4 * 16,
                    4 * (16 + 4 * TREE_FAN));
    /* A long broadcast and a long scan read one post for each fragment, however many ranks there
     * are. One more post announces the broadcast's passes. */
    assert_int_equal(cost_of(others + 1, BCAST, 1 << 19, 2).posts, 1 + (4 << 19) / LARGE_CELL);
    assert_int_equal(cost_of(others + 1, SCAN, 1 << 17, 2).posts, (4 << 17) / LARGE_CELL);
}

static void each_byte_enters_shared_memory_once(void **state)
{
    (void)state;
    const size_t count = 65536;
    srand(6);
    for (int ranks = 4; ranks <= 64; ranks *= 4) {
        assert_int_equal(cost_of(ranks, BCAST, count, 1).bytes, 4 * count);
        assert_int_equal(cost_of(ranks, ALLGATHER, count / 16, 1).bytes, 4 * count / 16);
        /* A rank posts its input, and its blocks of the partial results. */
        assert_in_range(cost_of(ranks, ALLREDUCE, count, 1).bytes, 4 * count, 4 * count * 5 / 4);
    }
}

static void the_tree_follows_the_caches(void **state)
{
    (void)state;
    struct locality localities[12];
    for (int rank = 0; rank < 12; rank++)
        localities[rank] = (struct locality){{rank % 2, rank % 2, rank % 2}};
    struct cache_tree *tree = cache_tree_create(12, localities);
    assert_int_equal(tree->levels, 2);
    for (int rank = 0; rank < 12; rank++) {
        assert_int_equal(cache_subtree(tree, 1, tree->position_of[rank]).first, 6 * (rank % 2));
        assert_int_equal(tree->ordered->position_of[rank], rank);
    }
    cache_tree_destroy(tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_right_results_at_any_rank_count),
        cmocka_unit_test(positions_wrap_around),
        cmocka_unit_test(needs_no_cell),
        cmocka_unit_test(no_sleeper_is_forgotten),
        cmocka_unit_test(streamed_output_is_right),
        cmocka_unit_test(a_waiting_writer_claims_the_cell_that_it_gets_next),
        cmocka_unit_test(a_closed_team_needs_no_tree),
        cmocka_unit_test(there_is_room_for_every_cell_that_arrives),
        cmocka_unit_test(a_late_rank_delays_no_other_receiver),
        cmocka_unit_test(short_calls_poll_few_flags),
        cmocka_unit_test(one_more_element_never_doubles_the_cost),
        cmocka_unit_test(no_two_ranks_write_one_line_of_flags),
        cmocka_unit_test(flags_off_the_tree_grow_with_the_ranks_and_fragments),
        cmocka_unit_test(each_byte_enters_shared_memory_once),
        cmocka_unit_test(the_tree_follows_the_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

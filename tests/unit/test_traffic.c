/* Tests that each algorithm sends the traffic that its name promises. The verifier proves only that
 * its results are right. */
#include "base/arithmetic.h"
#include "hierarchy/compose.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    MOST_NODES = 64
};

static const size_t long_call = 1536 * KIB;

struct job {
    int nodes, ranks_per_node;
    const struct network *network;
    int root;
};

/* Of all ranks in one call. */
struct traffic {
    size_t between[MOST_NODES][MOST_NODES]; /* bytes, by sending and receiving node */
    int most_sends;                         /* of one rank */
};

/* Ranks are dealt to the nodes round-robin. */
static struct layout *layout_of(struct job job)
{
    int ranks = job.nodes * job.ranks_per_node;
    int *node_of = test_calloc((size_t)ranks, sizeof *node_of);
    for (int rank = 0; rank < ranks; rank++)
        node_of[rank] = rank % job.nodes;
    struct layout *layout = layout_create(ranks, node_of, job.network);
    test_free(node_of);
    return layout;
}

static struct problem problem_of(enum collective collective, size_t bytes, struct job job)
{
    return (struct problem){{collective, layout_of(job), bytes, 1, .commutative = true},
                            .root = job.root};
}

static void build(struct schedule *s, const char *name, const struct problem *problem)
{
    schedule_begin(s, problem);
    const struct algorithm *algorithm = algorithm_find(problem->shape.collective, name);
    compose_all_parts(s, algorithm->build, algorithm->flags);
    assert_false(s->failed);
}

static struct traffic traffic_of(enum collective collective, const char *name, size_t bytes,
                                 struct job job)
{
    struct problem problem = problem_of(collective, bytes, job);
    struct traffic traffic = {0};
    struct schedule s = {0};
    for (; problem.rank < problem.shape.layout->ranks; problem.rank++) {
        build(&s, name, &problem);
        int sends = 0;
        for (const struct step_record *record = s.steps; record < s.steps + s.count; record++) {
            if (record->kind != STEP_SEND)
                continue;
            traffic.between[problem.rank % job.nodes][record->peer % job.nodes] +=
                record->from.bytes;
            sends++;
        }
        traffic.most_sends = sends > traffic.most_sends ? sends : traffic.most_sends;
    }
    schedule_destroy(&s);
    layout_destroy((struct layout *)problem.shape.layout);
    return traffic;
}

/* The most bytes that enter or leave one node. */
static size_t busiest_port(struct traffic traffic, bool inward)
{
    size_t most = 0;
    for (int node = 0; node < MOST_NODES; node++) {
        size_t bytes = 0;
        for (int other = 0; other < MOST_NODES; other++)
            if (other != node)
                bytes += inward ? traffic.between[other][node] : traffic.between[node][other];
        most = larger(most, bytes);
    }
    return most;
}

static int hops(const struct network *network, int from, int to)
{
    int total = 0;
    for (int i = 0; i < network->dimensions; i++) {
        int extent = network->extent[i];
        int apart = abs(from % extent - to % extent);
        total += network->kind == NETWORK_TORUS && 2 * apart > extent ? extent - apart : apart;
        from /= extent;
        to /= extent;
    }
    return total;
}

/* The most bytes on one link, one way. Only neighbours may talk. */
static size_t busiest_link(struct traffic traffic, const struct network *network)
{
    size_t most = 0;
    for (int from = 0; from < MOST_NODES; from++)
        for (int to = 0; to < MOST_NODES; to++)
            if (from != to && traffic.between[from][to]) {
                assert_int_equal(hops(network, from, to), 1);
                most = larger(most, traffic.between[from][to]);
            }
    return most;
}

static void node_aware_algorithms_bring_data_into_a_node_once(void **state)
{
    (void)state;
    struct job job = {12, 4, .root = 29};
    const char *names[] = {"smp_binomial", "chain", "double_tree"};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_int_equal(busiest_port(traffic_of(BCAST, names[i], long_call, job), true),
                         long_call);
    assert_int_equal(busiest_port(traffic_of(ALLGATHER, "smp_bruck", KIB, job), true), 44 * KIB);
    assert_int_equal(busiest_port(traffic_of(ALLGATHER, "ring", KIB, job), true), 44 * KIB);
    /* The leaders reduce up to 16 ranges of the vector, and divide each among the nodes at whole
     * elements. */
    assert_in_range(busiest_port(traffic_of(ALLREDUCE, "smp", long_call, job), true),
                    2 * long_call / 12 * 11, 2 * long_call / 12 * 11 + 16 * sizeof(double));
}

static void no_node_of_a_double_tree_sends_more_than_the_data(void **state)
{
    (void)state;
    for (int nodes = 2; nodes <= MOST_NODES; nodes++) {
        struct job job = {nodes, 1, .root = nodes / 3};
        assert_int_equal(busiest_port(traffic_of(BCAST, "double_tree", 64, job), false), 64);
        assert_in_range(busiest_port(traffic_of(ALLREDUCE, "double_tree", 64, job), false), 1, 128);
    }
}

static void halving_allreduces_send_the_least_possible(void **state)
{
    (void)state;
    const char *names[] = {"ring", "circulant", "rabenseifner"};
    for (size_t i = 0; i < LENGTH(names); i++)
        for (int ranks = 2; ranks <= 24; ranks++) {
            /* Where Rabenseifner's runs of up to 8 differ, some ranks hand in their whole input. */
            if (i == 2 && ranks % (ranks > 16 ? 4 : ranks > 8 ? 2 : 1))
                continue;
            struct traffic traffic =
                traffic_of(ALLREDUCE, names[i], 8 * (size_t)ranks, (struct job){ranks, 1});
            assert_int_equal(busiest_port(traffic, false), 2 * 8 * (ranks - 1));
        }
}

static void a_short_bruck_takes_one_message_a_round(void **state)
{
    (void)state;
    assert_int_equal(traffic_of(ALLGATHER, "bruck", 8, (struct job){32, 1}).most_sends, 5);
    assert_int_equal(traffic_of(ALLGATHER, "bruck", 8, (struct job){33, 1}).most_sends, 6);
}

static void colours_share_no_link(void **state)
{
    (void)state;
    const struct network torus = {NETWORK_TORUS, 3, {4, 3, 5}, NULL};
    const struct network mesh = {NETWORK_MESH, 3, {4, 3, 5}, NULL};
    for (int root = 0; root < 60; root += 7) {
        struct traffic traffic =
            traffic_of(BCAST, "rectangle", 600, (struct job){60, 1, &torus, root});
        assert_int_equal(busiest_link(traffic, &torus), 100);
        traffic = traffic_of(BCAST, "rectangle", 600, (struct job){60, 1, &mesh, root});
        assert_int_equal(busiest_link(traffic, &mesh), 200);
    }
}

static void rectangle_rings_load_all_ports_evenly(void **state)
{
    (void)state;
    const struct network torus = {NETWORK_TORUS, 3, {4, 4, 4}, NULL};
    struct job job = {64, 1, &torus};
    size_t per_link = long_call / 64 * 63 / 6;
    assert_int_equal(busiest_link(traffic_of(ALLREDUCE, "rectangle_ring", long_call, job), &torus),
                     2 * per_link);
    assert_int_equal(
        busiest_link(traffic_of(ALLGATHER, "rectangle_ring", long_call / 64, job), &torus),
        per_link);
}

static void swing_pairs_by_its_series(void **state)
{
    (void)state;
    struct traffic traffic = traffic_of(ALLREDUCE, "swing", 64, (struct job){64, 1});
    const int rho[] = {1, -1, 3, -5, 11, -21};
    for (size_t i = 0; i < LENGTH(rho); i++) {
        assert_int_equal(traffic.between[30][30 + rho[i]], 64 >> i);
        assert_int_equal(traffic.between[31][31 - rho[i]], 64 >> i);
    }
}

static void schedules_stay_short_on_a_million_ranks(void **state)
{
    (void)state;
    const char *names[] = {"binomial", "tree",      "pipelined_tree", "double_tree", "swing",
                           "smp",      "circulant", "rabenseifner",   "smp_doubling"};
    struct problem problem = problem_of(ALLREDUCE, KIB, (struct job){62501, 16});
    struct schedule s = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        for (problem.rank = 0; problem.rank < problem.shape.layout->ranks; problem.rank += 99991) {
            build(&s, names[i], &problem);
            assert_in_range(s.count, 1, 500);
        }
    schedule_destroy(&s);
    layout_destroy((struct layout *)problem.shape.layout);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(node_aware_algorithms_bring_data_into_a_node_once),
        cmocka_unit_test(no_node_of_a_double_tree_sends_more_than_the_data),
        cmocka_unit_test(halving_allreduces_send_the_least_possible),
        cmocka_unit_test(a_short_bruck_takes_one_message_a_round),
        cmocka_unit_test(colours_share_no_link),
        cmocka_unit_test(rectangle_rings_load_all_ports_evenly),
        cmocka_unit_test(swing_pairs_by_its_series),
        cmocka_unit_test(schedules_stay_short_on_a_million_ranks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

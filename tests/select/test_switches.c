/* Tests the switch levels that come from Slurm, from `tree:` and from a file, and the order of the
 * nodes that they give. */
#include "fixtures.h"

#include "files/topology.h"
#include "topology/slurm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct error_message error;

/* `order` spells the nodes of a communicator whose ranks are on the job's nodes `node_of`. */
static void expect_order(const struct network *network, const char *node_of, const char *order,
                         int switches)
{
    int nodes[16], ranks = (int)strlen(node_of);
    for (int rank = 0; rank < ranks; rank++)
        nodes[rank] = node_of[rank] - '0';
    struct layout *layout = layout_create(ranks, nodes, network);
    char found[16] = "";
    for (int i = 0; i < layout->nodes; i++)
        found[i] = node_of[layout_lowest_rank(layout, layout->node_in_order[i])];
    assert_string_equal(found, order);
    assert_int_equal(layout->switches, switches);
    layout_destroy(layout);
}

static bool from_slurm(const char *const *addresses, const char *pattern, const int *hosts,
                       struct network *network)
{
    struct slurm_address parsed[4];
    for (size_t i = 0; i < LENGTH(parsed); i++)
        parsed[i] = slurm_parse(addresses[i], pattern);
    return slurm_network(parsed, hosts, LENGTH(parsed), network, &error);
}

static const int apart[] = {0, 1, 2, 3};

static void slurm_addresses_are_split_by_their_pattern(void **state)
{
    (void)state;
    const struct {
        const char *pattern, *addresses[4];
    } jobs[] = {
        {"switch.switch.node", {"s[4-5].s1.n0", "s[4-5].s2.n1", "s[4-5].s1.n2", "s[4-5].s2.n3"}},
        {"switch.switch.node", {".s1.n0.a.org", ".s2.n0.b.org", ".s1.n1.a.org", ".s2.n1.b.org"}},
        {"block.node", {"b2.n7", "b1.n8", "b2.n9", "b1.n10"}}};
    for (size_t i = 0; i < LENGTH(jobs); i++) {
        struct network network;
        assert_true(from_slurm(jobs[i].addresses, jobs[i].pattern, apart, &network));
        expect_order(&network, "00112233", "0213", 2);
        expect_order(&network, "32103", "3120", 2);
        expect_order(&network, "20", "20", 1);
        free(network.place_of);
    }
}

static void senseless_addresses_are_ignored(void **state)
{
    (void)state;
    const char *const forwarded[] = {"s1.n0", "s1.n0", "s1.n0", "s1.n0"}, *const good[] = {
                                                                              "a.0", "a.1", "b.2",
                                                                              "b.3"};
    struct network network = {0};
    assert_false(from_slurm(forwarded, "switch.node", apart, &network));
    assert_non_null(strstr(error.text, "have the same one"));
    const char *const patterns[] = {"switch.switch.node", "switch", "node.switch",
                                    "rack.node",          "",       NULL};
    for (size_t i = 0; i < LENGTH(patterns); i++)
        assert_false(from_slurm(good, patterns[i], apart, &network));
    assert_false(from_slurm((const char *const[]){"a.0", "a.1", NULL, "b."}, "switch.node", apart,
                            &network));
    assert_non_null(strstr(error.text, "rank 2"));
    assert_int_equal(network.kind, NETWORK_SWITCHED);
    /* The nodes into which CHOIR_NODES has split one machine may share an address. */
    assert_true(from_slurm(forwarded, "switch.node", (int[]){0, 0, 0, 0}, &network));
    free(network.place_of);
}

static void a_tree_counts_from_the_inside(void **state)
{
    (void)state;
    struct network network;
    assert_true(topology_read("Tree: 2x2x2", 7, NULL, &network, &error));
    expect_order(&network, "0123456", "0123456", 4);
    expect_order(&network, "0426153", "0123456", 4);
    expect_order(&network, "6052", "6502", 4);
    free(network.place_of);
    assert_false(topology_read("tree:2x2", 5, NULL, &network, &error));
    assert_non_null(strstr(error.text, "4 places, but the job has 5 nodes"));
}

static bool from_file(const char *hosts, struct network *network)
{
    char text[512];
    snprintf(text, sizeof text, "{\"format\": 1, \"network\": \"tree\", \"hosts\": {%s}}", hosts);
    const char *const names[] = {"h0", "h8.example", "h1", "h8"};
    return topology_read(put_file("tree.json", text), LENGTH(names), names, network, &error);
}

static void a_file_lists_the_switches_of_each_host(void **state)
{
    (void)state;
    struct network network;
    assert_true(from_file(
        "\"h0\": [\"spine\", \"leaf0\"], \"H1\": [\"Spine\", \" LEAF0\"], \"h8\": [\"spine\"]",
        &network));
    expect_order(&network, "0123", "0213", 2);
    free(network.place_of);
    const char *const bad[][2] = {{"\"h0\": \"leaf0\"", "host \"h0\": expected a list"},
                                  {"\"h0\": [\"spine\", null]", "host \"h0\": switch 2 is no name"},
                                  {"\"h0\": [\"spine\"]", "\"h8.example\", which is not among"}};
    for (size_t i = 0; i < LENGTH(bad); i++) {
        assert_false(from_file(bad[i][0], &network));
        assert_non_null(strstr(error.text, bad[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(slurm_addresses_are_split_by_their_pattern),
                                       cmocka_unit_test(senseless_addresses_are_ignored),
                                       cmocka_unit_test(a_tree_counts_from_the_inside),
                                       cmocka_unit_test(a_file_lists_the_switches_of_each_host)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

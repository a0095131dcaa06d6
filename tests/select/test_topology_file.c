/* Tests the reading of a mesh or torus, from the text of CHOIR_TOPOLOGY and from a topology
 * file. */
#include "fixtures.h"

#include "files/topology.h"

#include <stdlib.h>

#define MESH_OF(hosts) \
    "{\"format\": 1, \"network\": \"mesh\", \"dimensions\": [3, 2], \"hosts\": {" hosts "}}"

static struct error_message error;
static struct network network;

static void reads_extents_as_typed(void **state)
{
    (void)state;
    const char *const texts[] = {"torus:4x3x2", " TORUS: 4 X 3 x 2\r", "Torus:4,3,2",
                                 "torus:4*3*2"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        assert_true(topology_read(texts[i], 24, NULL, &network, &error));
        assert_int_equal(network.kind, NETWORK_TORUS);
        assert_int_equal(network.dimensions, 3);
        assert_memory_equal(network.extent, ((int[]){4, 3, 2}), 3 * sizeof(int));
        assert_null(network.place_of);
    }
}

static void refuses_other_texts(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"mesh:2x2", "the mesh has 4 places, but the job has 5 nodes"},
        {"torus:", "no extent"},
        {"torus:4x", "no extent"},
        {"torus:4x0", "\"0\" is no extent"},
        {"torus:-8", "\"-8\" is no extent"},
        {"torus:65536x65536", "more places than the limit"},
        {"mesh:1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x8", "more dimensions than the limit of 16"},
        {"ring:8", "torus:4x4x4"},
        {"missing.json", "\"missing.json\" is no file"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_false(topology_read(cases[i][0], 5, NULL, &network, &error));
        assert_says(error, cases[i][1]);
    }
}

static void finds_hosts_with_or_without_their_domain(void **state)
{
    (void)state;
    put_file("hosts.json",
             "\xEF\xBB\xBF{\"Hosts\": {\"A.site.example\": [2, 1], \"b\": [\"1\", 0],\r\n"
             "\"c\": [0, 1], \"idle\": [0, 0]}, \"dimensions\": \"3x2\",\r\n"
             "\"NETWORK\": \"Mesh\", \"format\": 1}\r\n");
    const char *const names[] = {"C", "a", "b.site.example"};
    assert_true(topology_read("hosts.json", 3, names, &network, &error));
    assert_int_equal(network.kind, NETWORK_MESH);
    assert_memory_equal(network.place_of, ((int[]){3, 5, 1}), 3 * sizeof(int));
    free(network.place_of);
    assert_true(topology_read("hosts.json", 2, NULL, &network, &error));
    assert_memory_equal(network.place_of, ((int[]){0, 1}), 2 * sizeof(int));
    free(network.place_of);
}

static void says_how_a_file_is_wrong_or_does_not_fit(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {MESH_OF("\"a\": [0, 0], \"c\": [1, 0]"), "host \"b\", which is not among the 2 listed"},
        {MESH_OF("\"a\": [0, 0], \"b\": [1, 0]"), "host \"a\" has one place, but holds several"},
        {MESH_OF("\"a.x\": [0, 0], \"a.y\": [1, 0]"), "several domains"},
        {MESH_OF("\"a\": [0, 0], \"A\": [1, 0]"), "host \"A\": it is listed twice"},
        {MESH_OF("\"a\": [1, 1], \"b\": [1, 1]"), "host \"b\": \"a\" has the same coordinates"},
        {MESH_OF("\"a\": [0, 2]"), "host \"a\": coordinate 2 is 2, and must be from 0 to 1"},
        {MESH_OF("\"a\": [0]"), "a list of 2 coordinates"},
        {"{\"format\": 1, \"network\": \"mesh\", \"dimensions\": [2]}", "\"hosts\" is missing"},
        {"{\"format\": 1, \"rules\": []}", "unknown key \"rules\""}};
    const char *const names[] = {"a", "b", "a"};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_false(topology_read(put_file("bad.json", cases[i][0]), 3, names, &network, &error));
        assert_null(network.place_of);
        assert_says(error, "bad.json: ");
        assert_says(error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_extents_as_typed),
                                       cmocka_unit_test(refuses_other_texts),
                                       cmocka_unit_test(finds_hosts_with_or_without_their_domain),
                                       cmocka_unit_test(says_how_a_file_is_wrong_or_does_not_fit)};
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

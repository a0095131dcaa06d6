/* Parses the short forms of CHOIR_TOPOLOGY, and topology files. hosts.c reads a file's "hosts". */
#include "files/topology.h"

#include "files/hosts.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const kinds[] = {
    [NETWORK_MESH] = "mesh", [NETWORK_TORUS] = "torus", [NETWORK_TREE] = "tree"};

static int places_of(const struct network *network)
{
    int places = 1;
    for (int d = 0; d < network->dimensions; d++)
        places *= network->extent[d];
    return places;
}

static bool add_dimension(struct word word, struct network *network, struct error_message *error)
{
    size_t extent = 0;
    if (!word_parse_count(word, MOST_PLACES, &extent) || !extent)
        return error_set(error,
                         "\"%.*s\" is no extent; write whole numbers from 1 to %d, as in 4x4x2",
                         WORD(word), MOST_PLACES);
    if (network->dimensions == MOST_DIMENSIONS)
        return error_set(error, "more dimensions than the limit of %d", MOST_DIMENSIONS);
    if (extent * (size_t)places_of(network) > MOST_PLACES)
        return error_set(error, "more places than the limit of %d", MOST_PLACES);
    network->extent[network->dimensions++] = (int)extent;
    return true;
}

static bool read_extents(struct word rest, struct network *network, struct error_message *error)
{
    while (rest.start)
        if (!add_dimension(word_take(&rest, "xX*,"), network, error))
            return false;
    return true;
}

static bool read_kind(struct word word, struct network *network, struct error_message *error)
{
    int kind = word_find(word, kinds, LENGTH(kinds));
    if (kind < 0)
        return error_set(error, "\"%.*s\" is no network; the choices are mesh, torus, tree",
                         WORD(word));
    network->kind = (enum network_kind)kind;
    return true;
}

static bool read_dimensions(const json_t *value, struct network *network,
                            struct error_message *error)
{
    struct value_text room;
    if (!json_array_size(value))
        return read_extents(document_word(value, &room), network, error);
    for (size_t d = 0; d < json_array_size(value); d++)
        if (!add_dimension(document_word(json_array_get(value, d), &room), network, error))
            return false;
    return true;
}

static bool read_document(json_t *root, int nodes, const char *const *host_names,
                          struct network *network, struct error_message *error)
{
    static const char *const keys[] = {"format", "network", "hosts", "dimensions"};
    json_t *values[LENGTH(keys)];
    struct value_text room;
    if (!document_members(root, keys, LENGTH(keys), LENGTH(keys) - 1, values, error))
        return false;
    if (!read_kind(document_word(values[1], &room), network, error))
        return document_prefix_error(error, "\"network\"");
    if (network->kind == NETWORK_TREE && values[3])
        return error_set(error, "a tree has no \"dimensions\"; each host lists its switches");
    if (network->kind != NETWORK_TREE &&
        !document_members(root, keys, LENGTH(keys), LENGTH(keys), values, error))
        return false;
    if (values[3] && !read_dimensions(values[3], network, error))
        return document_prefix_error(error, "\"dimensions\"");
    return hosts_place(values[2], nodes, host_names, network, error);
}

static bool read_file(const char *path, int nodes, const char *const *host_names,
                      struct network *network, struct error_message *error)
{
    json_t *root = document_load(path, TOPOLOGY_FILE_LIMIT, error);
    if (!root)
        return false;
    bool read = read_document(root, nodes, host_names, network, error);
    json_decref(root);
    return read || document_prefix_error(error, "%s", path);
}

/* Gives each node its switch at every level of a tree such as "tree:8x4". The extents count the
 * nodes under a leaf switch, the leaves under the next switch, and so on. */
static bool fill_tree(struct network *network, int nodes, struct error_message *error)
{
    int depth = network->dimensions;
    network->place_of = calloc((size_t)nodes * (size_t)depth + 1, sizeof(int));
    for (int node = 0; network->place_of && node < nodes; node++)
        for (int level = depth - 1, number = node; level >= 0; level--)
            network->place_of[(ptrdiff_t)node * depth + level] = number /=
                network->extent[depth - 1 - level];
    return network->place_of || error_set(error, "no memory");
}

static bool check_fit(const struct network *network, int nodes, struct error_message *error)
{
    if (places_of(network) > nodes && network->kind != NETWORK_TREE)
        notice("warning: the %s has %d places, but the job has %d nodes, which take the first ones",
               kinds[network->kind], places_of(network), nodes);
    return places_of(network) >= nodes ||
           error_set(error, "the %s has %d places, but the job has %d nodes", kinds[network->kind],
                     places_of(network), nodes);
}

bool topology_read(const char *text, int nodes, const char *const *host_names,
                   struct network *network, struct error_message *error)
{
    *network = (struct network){.kind = NETWORK_SWITCHED};
    struct word whole = word_of(text);
    struct word rest = whole;
    struct word kind = word_take(&rest, ":");
    if (word_is(whole, "switched"))
        return true;
    if (rest.start && read_kind(kind, network, error))
        return (read_extents(rest, network, error) && check_fit(network, nodes, error) &&
                (network->kind != NETWORK_TREE || fill_tree(network, nodes, error))) ||
               document_prefix_error(error, "topology %.*s", WORD(whole));
    if (access(text, F_OK) != 0)
        return error_set(error,
                         "topology \"%.200s\" is no file, nor one of the forms torus:4x4x4, "
                         "mesh:8x2, tree:8x8 and switched",
                         text);
    return read_file(text, nodes, host_names, network, error);
}

/* Indexes the machines that a topology file lists by their host names, and looks the job's nodes
 * up. */
#include "files/hosts.h"

#include "base/arithmetic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The hosts that a file lists. JSON objects serve as hash tables. A host's place is its index in
 * the mesh or torus or, for a tree, its position in the file. Its label is its name without the
 * domain. */
struct host_table {
    json_t *place_by_name;  /* names are in lower case */
    json_t *place_by_label; /* JSON null where several hosts share a label */
    json_t *name_by_place;
    json_t *paths; /* for a tree, each place's list of switches; else NULL */
};

static struct value_text lower_case(struct word word)
{
    struct value_text name = {""};
    for (size_t i = 0; i < word.length && i + 1 < sizeof name.text; i++)
        name.text[i] = (char)tolower((unsigned char)word.start[i]);
    return name;
}

static struct value_text label_of(struct word name)
{
    return lower_case(word_take(&name, "."));
}

/* Records that `name` is at `place` and returns NULL. If another host is there already, returns
 * that host's name instead. */
static const char *occupy(json_t *name_by_place, json_int_t place, const char *name)
{
    char key[32];
    snprintf(key, sizeof key, "%lld", (long long)place);
    const char *other = json_string_value(json_object_get(name_by_place, key));
    if (!other)
        json_object_set_new(name_by_place, key, json_string_nocheck(name));
    return other;
}

static bool read_place(const json_t *list, const struct network *network, int *place,
                       struct error_message *error)
{
    if (json_array_size(list) != (size_t)network->dimensions)
        return error_set(error, "expected a list of %d coordinates, one for each dimension",
                         network->dimensions);
    *place = 0;
    for (int d = network->dimensions - 1; d >= 0; d--) {
        struct value_text room;
        struct word word = document_word(json_array_get(list, (size_t)d), &room);
        size_t coordinate = 0;
        if (!word_parse_count(word, (size_t)network->extent[d] - 1, &coordinate))
            return error_set(error, "coordinate %d is %.*s, and must be from 0 to %d", d + 1,
                             WORD(word), network->extent[d] - 1);
        *place = *place * network->extent[d] + (int)coordinate;
    }
    return true;
}

static bool read_path(json_t *list, struct network *network, json_t *paths, int *place,
                      struct error_message *error)
{
    size_t depth = json_array_size(list);
    if (!depth || depth > MOST_DIMENSIONS)
        return error_set(
            error, "expected a list of 1 to %d switches, top first, as [\"spine\", \"leaf0\"]",
            MOST_DIMENSIONS);
    for (size_t level = 0; level < depth; level++) {
        const json_t *name = json_array_get(list, level);
        struct value_text room;
        if (!(json_is_string(name) || json_is_number(name)) || !document_word(name, &room).length)
            return error_set(error, "switch %zu is no name", level + 1);
    }
    network->dimensions = (int)larger((size_t)network->dimensions, depth);
    *place = (int)json_array_size(paths);
    return json_array_append(paths, list) == 0 || error_set(error, "no memory");
}

static bool enter_host(struct host_table *host_table, const char *host, int place,
                       struct error_message *error)
{
    struct value_text name = lower_case(word_of(host));
    struct value_text label = label_of(word_of(host));
    if (!*name.text || word_of(host).length >= sizeof name.text)
        return error_set(error, "a name has 1 to %zu bytes", sizeof name.text - 1);
    if (json_object_get(host_table->place_by_name, name.text))
        return error_set(error, "it is listed twice");
    const char *other = occupy(host_table->name_by_place, place, host);
    if (other)
        return error_set(error, "\"%.80s\" has the same coordinates", other);
    bool shared = json_object_get(host_table->place_by_label, label.text) != NULL;
    if (json_object_set_new(host_table->place_by_name, name.text, json_integer(place)) != 0 ||
        json_object_set_new(host_table->place_by_label, label.text,
                            shared ? json_null() : json_integer(place)) != 0)
        return error_set(error, "no memory");
    return true;
}

static bool read_hosts(json_t *hosts, struct network *network, struct host_table *host_table,
                       struct error_message *error)
{
    if (!json_is_object(hosts))
        return error_set(error, "\"hosts\" is no object such as {\"node1\": %s}",
                         host_table->paths ? "[\"spine\", \"leaf0\"]" : "[0, 0]");
    const char *host = NULL;
    json_t *coordinates = NULL;
    json_object_foreach(hosts, host, coordinates)
    {
        int place = 0;
        if (!(host_table->paths ? read_path(coordinates, network, host_table->paths, &place, error)
                                : read_place(coordinates, network, &place, error)) ||
            !enter_host(host_table, host, place, error))
            return document_prefix_error(error, "host \"%.80s\"", host);
    }
    return true;
}

/* Returns a host's place, JSON null if its name is ambiguous, or NULL if it is not listed. Either
 * the file or the job may leave out the domain. */
static const json_t *look_up(const struct host_table *host_table, const char *host)
{
    struct value_text label = label_of(word_of(host));
    const json_t *place =
        json_object_get(host_table->place_by_name, lower_case(word_of(host)).text);
    if (place)
        return place;
    return json_object_get(
        strchr(host, '.') ? host_table->place_by_name : host_table->place_by_label, label.text);
}

static bool place_hosts(const struct host_table *host_table, int nodes,
                        const char *const *host_names, int *place_of, struct error_message *error)
{
    json_object_clear(host_table->name_by_place);
    for (int node = 0; node < nodes; node++) {
        const char *host = host_names[node];
        const json_t *place = look_up(host_table, host);
        if (!place)
            return error_set(error,
                             "the job runs on host \"%s\", which is not among the %zu listed", host,
                             json_object_size(host_table->place_by_name));
        if (json_is_null(place))
            return error_set(
                error, "the job runs on host \"%s\", which is listed in several domains", host);
        if (!host_table->paths &&
            occupy(host_table->name_by_place, json_integer_value(place), host))
            return error_set(error,
                             "host \"%s\" has one place, but holds several of the job's nodes; if "
                             "CHOIR_NODES splits it, write the form torus:4x4 in place of a file",
                             host);
        place_of[node] = (int)json_integer_value(place);
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const int *)left, *(const int *)right);
}

/* Without host names: gives the nodes the lowest of the listed places. `place_of` must have room
 * for every listed host. */
static bool place_first(json_t *place_by_name, int nodes, int *place_of,
                        struct error_message *error)
{
    size_t count = 0;
    const char *name = NULL;
    json_t *place = NULL;
    json_object_foreach(place_by_name, name, place)
    {
        place_of[count++] = (int)json_integer_value(place);
    }
    qsort(place_of, count, sizeof *place_of, ascending);
    return count >= (size_t)nodes ||
           error_set(error, "the file lists %zu hosts, but the job has %d nodes", count, nodes);
}

static bool place_nodes(const struct host_table *host_table, int nodes,
                        const char *const *host_names, struct network *network,
                        struct error_message *error)
{
    size_t room = larger((size_t)nodes, json_object_size(host_table->place_by_name));
    int *place_of = calloc(room + 1, sizeof *place_of);
    if (!place_of)
        return error_set(error, "no memory");
    bool placed = host_names ? place_hosts(host_table, nodes, host_names, place_of, error)
                             : place_first(host_table->place_by_name, nodes, place_of, error);
    if (placed)
        network->place_of = place_of;
    else
        free(place_of);
    return placed;
}

/* For a tree: replaces each node's place, which is its host's position in the file, by a number for
 * its switch at each level. */
static bool replace_by_paths(const json_t *paths, int nodes, struct network *network,
                             struct error_message *error)
{
    size_t depth = (size_t)network->dimensions;
    int *switches = calloc((size_t)nodes * depth + 1, sizeof *switches);
    for (size_t node = 0; switches && node < (size_t)nodes; node++) {
        const json_t *path = json_array_get(paths, (size_t)network->place_of[node]);
        struct value_text room;
        for (size_t level = 0; level < json_array_size(path); level++)
            switches[node * depth + level] =
                switch_number(word_hash(document_word(json_array_get(path, level), &room)));
    }
    free(network->place_of);
    network->place_of = switches;
    return switches || error_set(error, "no memory");
}

bool hosts_place(json_t *hosts, int nodes, const char *const *host_names, struct network *network,
                 struct error_message *error)
{
    bool is_tree = network->kind == NETWORK_TREE;
    struct host_table host_table = {json_object(), json_object(), json_object(),
                                    is_tree ? json_array() : NULL};
    bool placed = ((host_table.name_by_place && (!is_tree || host_table.paths)) ||
                   error_set(error, "no memory")) &&
                  read_hosts(hosts, network, &host_table, error) &&
                  place_nodes(&host_table, nodes, host_names, network, error) &&
                  (!is_tree || replace_by_paths(host_table.paths, nodes, network, error));
    json_decref(host_table.place_by_name);
    json_decref(host_table.place_by_label);
    json_decref(host_table.name_by_place);
    json_decref(host_table.paths);
    return placed;
}

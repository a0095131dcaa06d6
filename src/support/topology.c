#include "support/topology.h"

#include "support/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const kinds[] = {[NETWORK_MESH] = "mesh", [NETWORK_TORUS] = "torus"};

static int places_of(const struct network *network)
{
    int places = 1;
    for (int d = 0; d < network->dimensions; d++)
        places *= network->extent[d];
    return places;
}

static bool add_dimension(struct word word, struct network *network, struct complaint *complaint)
{
    size_t extent = 0;
    if (!word_count(word, MOST_PLACES, &extent) || !extent)
        return complain(complaint,
                        "\"%.*s\" is no extent; write whole numbers from 1 to %d, as in 4x4x2",
                        WORD(word), MOST_PLACES);
    if (network->dimensions == MOST_DIMENSIONS)
        return complain(complaint, "more dimensions than the limit of %d", MOST_DIMENSIONS);
    if (extent * (size_t)places_of(network) > MOST_PLACES)
        return complain(complaint, "more places than the limit of %d", MOST_PLACES);
    network->extent[network->dimensions++] = (int)extent;
    return true;
}

static bool read_extents(struct word rest, struct network *network, struct complaint *complaint)
{
    while (rest.start)
        if (!add_dimension(word_take(&rest, "xX*,"), network, complaint))
            return false;
    return true;
}

static bool read_kind(struct word word, struct network *network, struct complaint *complaint)
{
    int kind = word_find(word, kinds, LENGTH(kinds));
    if (kind < 0)
        return complain(complaint, "\"%.*s\" is no network; the choices are mesh, torus",
                        WORD(word));
    network->kind = (enum network_kind)kind;
    return true;
}

/* The hosts of a file. JSON objects serve as hash tables. */
struct directory {
    json_t *place_by_name;  /* in lower case */
    json_t *place_by_label; /* the same without the domain; null where hosts share a label */
    json_t *name_by_place;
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

/* Notes that `name` is at `place`, unless another is, whose name it then returns. */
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
                       struct complaint *complaint)
{
    if (json_array_size(list) != (size_t)network->dimensions)
        return complain(complaint, "expected a list of %d coordinates, one for each dimension",
                        network->dimensions);
    *place = 0;
    for (int d = network->dimensions - 1; d >= 0; d--) {
        struct value_text room;
        struct word word = document_word(json_array_get(list, (size_t)d), &room);
        size_t coordinate = 0;
        if (!word_count(word, (size_t)network->extent[d] - 1, &coordinate))
            return complain(complaint, "coordinate %d is %.*s, and must be from 0 to %d", d + 1,
                            WORD(word), network->extent[d] - 1);
        *place = *place * network->extent[d] + (int)coordinate;
    }
    return true;
}

static bool enter_host(struct directory *directory, const char *host, int place,
                       struct complaint *complaint)
{
    struct value_text name = lower_case(word_of(host));
    struct value_text label = label_of(word_of(host));
    if (!*name.text || word_of(host).length >= sizeof name.text)
        return complain(complaint, "a name has 1 to %zu bytes", sizeof name.text - 1);
    if (json_object_get(directory->place_by_name, name.text))
        return complain(complaint, "it is listed twice");
    const char *other = occupy(directory->name_by_place, place, host);
    if (other)
        return complain(complaint, "\"%.80s\" has the same coordinates", other);
    bool shared = json_object_get(directory->place_by_label, label.text) != NULL;
    if (json_object_set_new(directory->place_by_name, name.text, json_integer(place)) != 0 ||
        json_object_set_new(directory->place_by_label, label.text,
                            shared ? json_null() : json_integer(place)) != 0)
        return complain(complaint, "no memory");
    return true;
}

static bool read_hosts(json_t *hosts, const struct network *network, struct directory *directory,
                       struct complaint *complaint)
{
    if (!json_is_object(hosts))
        return complain(complaint, "\"hosts\" is no object such as {\"node1\": [0, 0]}");
    const char *host = NULL;
    json_t *coordinates = NULL;
    json_object_foreach(hosts, host, coordinates)
    {
        int place = 0;
        if (!read_place(coordinates, network, &place, complaint) ||
            !enter_host(directory, host, place, complaint))
            return document_at(complaint, "host \"%.80s\"", host);
    }
    return true;
}

/* Either the file or the job may leave out the domain. */
static const json_t *look_up(const struct directory *directory, const char *host)
{
    struct value_text label = label_of(word_of(host));
    const json_t *place = json_object_get(directory->place_by_name, lower_case(word_of(host)).text);
    if (place)
        return place;
    return json_object_get(strchr(host, '.') ? directory->place_by_name : directory->place_by_label,
                           label.text);
}

static bool place_hosts(const struct directory *directory, int nodes, const char *const *host_names,
                        int *place_of, struct complaint *complaint)
{
    json_object_clear(directory->name_by_place);
    for (int node = 0; node < nodes; node++) {
        const char *host = host_names[node];
        const json_t *place = look_up(directory, host);
        if (!place)
            return complain(complaint,
                            "the job runs on host \"%s\", which is not among the %zu listed", host,
                            json_object_size(directory->place_by_name));
        if (json_is_null(place))
            return complain(
                complaint, "the job runs on host \"%s\", which is listed in several domains", host);
        if (occupy(directory->name_by_place, json_integer_value(place), host))
            return complain(complaint,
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

/* `place_of` has room for every host. */
static bool place_first(json_t *place_by_name, int nodes, int *place_of,
                        struct complaint *complaint)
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
           complain(complaint, "the file lists %zu hosts, but the job has %d nodes", count, nodes);
}

static bool place_nodes(const struct directory *directory, int nodes, const char *const *host_names,
                        struct network *network, struct complaint *complaint)
{
    size_t room = larger((size_t)nodes, json_object_size(directory->place_by_name));
    int *place_of = calloc(room + 1, sizeof *place_of);
    if (!place_of)
        return complain(complaint, "no memory");
    bool placed = host_names ? place_hosts(directory, nodes, host_names, place_of, complaint)
                             : place_first(directory->place_by_name, nodes, place_of, complaint);
    if (placed)
        network->place_of = place_of;
    else
        free(place_of);
    return placed;
}

static bool read_dimensions(const json_t *value, struct network *network,
                            struct complaint *complaint)
{
    struct value_text room;
    if (!json_array_size(value))
        return read_extents(document_word(value, &room), network, complaint);
    for (size_t d = 0; d < json_array_size(value); d++)
        if (!add_dimension(document_word(json_array_get(value, d), &room), network, complaint))
            return false;
    return true;
}

static bool read_document(json_t *root, struct network *network, struct directory *directory,
                          struct complaint *complaint)
{
    static const char *const keys[] = {"format", "network", "dimensions", "hosts"};
    json_t *values[LENGTH(keys)];
    struct value_text room;
    if (!document_members(root, keys, LENGTH(keys), LENGTH(keys), values, complaint))
        return false;
    if (!read_kind(document_word(values[1], &room), network, complaint))
        return document_at(complaint, "\"network\"");
    if (!read_dimensions(values[2], network, complaint))
        return document_at(complaint, "\"dimensions\"");
    return read_hosts(values[3], network, directory, complaint);
}

static bool read_file(const char *path, int nodes, const char *const *host_names,
                      struct network *network, struct complaint *complaint)
{
    json_t *root = document_load(path, TOPOLOGY_FILE_LIMIT, complaint);
    if (!root)
        return false;
    struct directory directory = {json_object(), json_object(), json_object()};
    bool read = (directory.name_by_place || complain(complaint, "no memory")) &&
                read_document(root, network, &directory, complaint) &&
                place_nodes(&directory, nodes, host_names, network, complaint);
    json_decref(directory.place_by_name);
    json_decref(directory.place_by_label);
    json_decref(directory.name_by_place);
    json_decref(root);
    return read || document_at(complaint, "%s", path);
}

static bool check_fit(const struct network *network, int nodes, struct complaint *complaint)
{
    if (places_of(network) > nodes)
        notice("warning: the %s has %d places, but the job has %d nodes, which take the first ones",
               kinds[network->kind], places_of(network), nodes);
    return places_of(network) >= nodes ||
           complain(complaint, "the %s has %d places, but the job has %d nodes",
                    kinds[network->kind], places_of(network), nodes);
}

bool topology_read(const char *text, int nodes, const char *const *host_names,
                   struct network *network, struct complaint *complaint)
{
    *network = (struct network){.kind = NETWORK_SWITCHED};
    struct word whole = word_of(text);
    struct word rest = whole;
    struct word kind = word_take(&rest, ":");
    if (word_is(whole, "switched"))
        return true;
    if (rest.start && read_kind(kind, network, complaint))
        return (read_extents(rest, network, complaint) && check_fit(network, nodes, complaint)) ||
               document_at(complaint, "topology %.*s", WORD(whole));
    if (access(text, F_OK) != 0)
        return complain(complaint,
                        "topology \"%.200s\" is no file, nor one of the forms torus:4x4x4, "
                        "mesh:8x2 and switched",
                        text);
    return read_file(text, nodes, host_names, network, complaint);
}

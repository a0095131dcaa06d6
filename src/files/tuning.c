/* Parses tuning files into rules, and writes rules back as a tuning file. */
#include "files/tuning.h"

#include "files/document.h"
#include "files/file.h"
#include "select/names.h"
#include "text/quantity.h"

#include <limits.h>
#include <stdlib.h>

/* The keys of a rule. Those before KEY_SEGMENT are required. */
enum key {
    KEY_COLLECTIVE,
    KEY_ALGORITHM,
    KEY_SEGMENT,
    KEY_RADIX,
    KEY_BYTES,
    KEY_TOTAL_BYTES,
    KEY_RANKS,
    KEY_NODES,
    KEY_RANKS_PER_NODE,
    KEY_NETWORK,
    KEY_DIMENSIONS,
    KEY_POWER_OF_TWO,
    KEY_IN_RANK_ORDER,
    KEY_COMMUTATIVE,
    KEY_OPERATION,
    KEY_LEARNT,
    KEYS
};

static const char *const keys[KEYS] = {
    "collective",    "algorithm",   "segment",        "radix",   "bytes",      "total_bytes",
    "ranks",         "nodes",       "ranks_per_node", "network", "dimensions", "power_of_two",
    "in_rank_order", "commutative", "operation",      "learnt"};

/* Reads one end of a range. JSON null leaves `*end` as it is, which makes that end open. */
static bool read_end(const json_t *value, enum key key, size_t *end, struct error_message *error)
{
    struct value_text room;
    struct word word = document_word(value, &room);
    if (json_is_null(value))
        return true;
    if (key == KEY_BYTES || key == KEY_TOTAL_BYTES)
        return word_parse_size(word, end) ||
               error_set(error,
                         "\"%.*s\" is no size; write one such as 4096 or \"64K\", or null for no "
                         "limit",
                         WORD(word));
    return word_parse_count(word, (size_t)LLONG_MAX, end) ||
           error_set(error, "\"%.*s\" is no count; write a whole number, or null for no limit",
                     WORD(word));
}

static bool read_range(const json_t *value, enum key key, struct range *range,
                       struct error_message *error)
{
    bool pair = json_is_array(value);
    if (pair && json_array_size(value) != 2)
        return error_set(error, "a range is [least, most], and this list has length %zu",
                         json_array_size(value));
    *range = ANY_RANGE;
    if (!read_end(pair ? json_array_get(value, 0) : value, key, &range->least, error) ||
        !read_end(pair ? json_array_get(value, 1) : value, key, &range->most, error))
        return false;
    if (range->least > range->most)
        return error_set(error, "the range from %zu to %zu is empty; write [least, most]",
                         range->least, range->most);
    return key == KEY_BYTES || range->most ||
           error_set(error, "a range that ends at 0 matches nothing");
}

static bool read_wiring(struct word word, enum wiring *wiring, struct error_message *error)
{
    int index = word_find(word, wiring_names, WIRINGS);
    if (index < 0)
        return error_set(error, "\"%.*s\" is no network; the choices are %s", WORD(word),
                         word_list_of(wiring_names, WIRINGS).text);
    *wiring = (enum wiring)index;
    return true;
}

static bool read_arithmetic(struct word word, struct rule *rule, struct error_message *error)
{
    if (!collective_reduces(algorithms[rule->algorithm].collective))
        return error_set(error, "only a reduction has one");
    rule->arithmetic = 1 + word_find(word, arithmetic_names, ARITHMETICS);
    return rule->arithmetic ||
           error_set(error, "\"%.*s\" is no kind of operation; the choices are %s", WORD(word),
                     word_list_of(arithmetic_names, ARITHMETICS).text);
}

static bool read_demand(struct word word, enum demand *demand, struct error_message *error)
{
    bool on = false;
    if (!word_parse_switch(word, &on))
        return error_set(error, "\"%.*s\" is neither true nor false", WORD(word));
    *demand = on ? MUST : MUST_NOT;
    return true;
}

static bool read_origin(struct word word, enum rule_origin *origin, struct error_message *error)
{
    enum demand learnt = EITHER;
    bool read = read_demand(word, &learnt, error);
    *origin = learnt == MUST ? LEARNT : WRITTEN;
    return read;
}

static bool read_option(const json_t *value, enum key key, struct rule *rule,
                        struct error_message *error)
{
    struct range *const ranges[KEYS] = {[KEY_BYTES] = &rule->bytes,
                                        [KEY_TOTAL_BYTES] = &rule->total_bytes,
                                        [KEY_RANKS] = &rule->ranks,
                                        [KEY_NODES] = &rule->nodes,
                                        [KEY_RANKS_PER_NODE] = &rule->ranks_per_node,
                                        [KEY_DIMENSIONS] = &rule->dimensions};
    enum demand *const demands[KEYS] = {[KEY_POWER_OF_TWO] = &rule->power_of_two,
                                        [KEY_IN_RANK_ORDER] = &rule->in_rank_order,
                                        [KEY_COMMUTATIVE] = &rule->commutative};
    if (ranges[key])
        return read_range(value, key, ranges[key], error);
    struct value_text room;
    struct word word = document_word(value, &room);
    if (demands[key])
        return read_demand(word, demands[key], error);
    if (key == KEY_LEARNT)
        return read_origin(word, &rule->origin, error);
    if (key == KEY_OPERATION)
        return read_arithmetic(word, rule, error);
    if (key == KEY_NETWORK)
        return read_wiring(word, &rule->network, error);
    return (key == KEY_SEGMENT ? parse_segment : parse_radix)(word, &rule->parameters, error);
}

static bool read_rule(json_t *object, struct rule *rule, struct error_message *error)
{
    json_t *values[KEYS];
    struct value_text room;
    enum collective collective = BARRIER;
    if (!document_members(object, keys, KEYS, KEY_SEGMENT, values, error) ||
        !parse_collective(document_word(values[KEY_COLLECTIVE], &room), &collective, NULL, error))
        return false;
    const struct algorithm *algorithm =
        parse_algorithm(document_word(values[KEY_ALGORITHM], &room), collective, error);
    if (!algorithm)
        return false;
    *rule = rule_always(algorithm);
    for (enum key key = KEY_SEGMENT; key < KEYS; key++)
        if (values[key] && !read_option(values[key], key, rule, error))
            return document_prefix_error(error, "\"%s\"", keys[key]);
    if ((rule->bytes.least || rule->total_bytes.least) && !collective_has_size(collective))
        return error_set(error, "%s has no size that all ranks know; leave the bytes out",
                         collective_name(collective));
    return true;
}

static bool read_rules(json_t *root, struct rule **rules, size_t *count,
                       struct error_message *error)
{
    static const char *const top_keys[] = {"format", "rules"};
    json_t *values[LENGTH(top_keys)];
    if (!document_members(root, top_keys, LENGTH(values), LENGTH(values), values, error))
        return false;
    if (!json_is_array(values[1]))
        return error_set(error, "\"rules\" is no list [...]");
    *count = json_array_size(values[1]);
    *rules = calloc(larger(*count, 1), sizeof **rules);
    if (!*rules)
        return error_set(error, "no memory for %zu rules", *count);
    for (size_t i = 0; i < *count; i++)
        if (!read_rule(json_array_get(values[1], i), &(*rules)[i], error))
            return document_prefix_error(error, "rule %zu", i + 1);
    return true;
}

bool tuning_read(const char *path, struct rule **rules, size_t *count, struct error_message *error)
{
    *rules = NULL;
    json_t *root = document_load(path, TUNING_FILE_LIMIT, error);
    bool read =
        root && (read_rules(root, rules, count, error) || document_prefix_error(error, "%s", path));
    json_decref(root);
    if (!read) {
        free(*rules);
        *rules = NULL;
        *count = 0;
    }
    return read;
}

static bool format_rules(const struct rule *rules, size_t count, char **text, size_t *length)
{
    FILE *stream = open_memstream(text, length);
    if (!stream)
        return false;
    fputs("{\"format\": 1, \"rules\": [", stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s\n  %s", i ? "," : "", rule_format(&rules[i]).text);
    fputs("]}\n", stream);
    bool whole = !ferror(stream);
    return fclose(stream) == 0 && whole;
}

bool tuning_write(const char *path, const struct rule *rules, size_t count,
                  struct error_message *error)
{
    char *text = NULL;
    size_t length = 0;
    bool written = false;
    if (!format_rules(rules, count, &text, &length))
        error_set(error, "%s: no memory to write %zu rules", path, count);
    else if (length > TUNING_FILE_LIMIT)
        error_set(error, "%s: %zu rules would make the file larger than the limit of %s", path,
                  count, size_format(TUNING_FILE_LIMIT).text);
    else
        written = file_replace(path, text, length, error);
    free(text);
    return written;
}

/* Makes rules, matches them against calls and formats them as JSON. files/tuning.c parses them. */
#include "select/rule.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const wiring_names[WIRINGS] = {
    [WIRING_SWITCHED] = "switched", [WIRING_MESH] = "mesh", [WIRING_TORUS] = "torus"};

const char *const arithmetic_names[ARITHMETICS] = {"rounding", "exact", "integer"};

enum wiring wiring_of(const struct layout *layout)
{
    const struct box *box = &layout->box;
    bool wraps = false;
    for (int d = 0; d < box->dimensions; d++) {
        /* Two nodes in a line are a ring with or without a second link. */
        if (!box->wraps[d] && box->extent[d] > 2)
            return WIRING_MESH;
        wraps |= box->wraps[d];
    }
    if (wraps)
        return WIRING_TORUS;
    return box->dimensions ? WIRING_MESH : WIRING_SWITCHED;
}

struct rule rule_always(const struct algorithm *algorithm)
{
    return (struct rule){.algorithm = (int)(algorithm - algorithms),
                         .bytes = ANY_RANGE,
                         .ranks = ANY_RANGE,
                         .nodes = ANY_RANGE,
                         .ranks_per_node = ANY_RANGE};
}

static struct range exactly(int count)
{
    return (struct range){(size_t)count, (size_t)count};
}

struct rule rule_for_layout(const struct algorithm *algorithm, const struct layout *layout)
{
    struct rule rule = rule_always(algorithm);
    rule.ranks = exactly(layout->ranks);
    rule.nodes = exactly(layout->nodes);
    rule.ranks_per_node = exactly(layout->most_per_node);
    if (layout->nodes > 1 && layout->most_per_node > 1)
        rule.in_rank_order = layout->in_rank_order ? MUST : MUST_NOT;
    return rule;
}

static bool within(struct range range, size_t value)
{
    return range.least <= value && value <= range.most;
}

static bool meets(enum demand demand, bool fact)
{
    return demand == EITHER || (demand == MUST) == fact;
}

static bool within_total(struct range range, const struct shape *shape)
{
    size_t total = 0;
    if (__builtin_mul_overflow(shape->bytes, shape->layout->ranks, &total))
        total = SIZE_MAX;
    return !range.most || within(range, total);
}

bool rule_matches(const struct rule *rule, const struct shape *shape)
{
    const struct layout *layout = shape->layout;
    return within(rule->bytes, shape->bytes) && within_total(rule->total_bytes, shape) &&
           within(rule->nodes, (size_t)layout->nodes) &&
           within(rule->ranks_per_node, (size_t)layout->most_per_node) &&
           within(rule->ranks, (size_t)layout->ranks) &&
           algorithms[rule->algorithm].collective == shape->collective &&
           meets(rule->power_of_two, (layout->ranks & (layout->ranks - 1)) == 0) &&
           meets(rule->in_rank_order, layout->in_rank_order) &&
           meets(rule->commutative, shape->commutative) &&
           (!rule->arithmetic || rule->arithmetic == 1 + (int)shape->arithmetic) &&
           (!rule->dimensions.most || within(rule->dimensions, (size_t)layout->box.dimensions)) &&
           (rule->network == WIRING_ANY || rule->network == wiring_of(layout));
}

__attribute__((format(printf, 2, 3))) static void append(struct rule_text *line, const char *format,
                                                         ...)
{
    size_t used = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + used, sizeof line->text - used, format, arguments);
    va_end(arguments);
}

static void append_range(struct rule_text *line, const char *key, struct range range)
{
    if (range.most != SIZE_MAX)
        append(line, ", \"%s\": [%zu, %zu]", key, range.least, range.most);
    else if (range.least)
        append(line, ", \"%s\": [%zu, null]", key, range.least);
}

static void append_demand(struct rule_text *line, const char *key, enum demand demand)
{
    if (demand != EITHER)
        append(line, ", \"%s\": %s", key, demand == MUST ? "true" : "false");
}

struct rule_text rule_format(const struct rule *rule)
{
    const struct algorithm *algorithm = &algorithms[rule->algorithm];
    struct rule_text line = {""};
    append(&line, "{\"collective\": \"%s\"", collective_name(algorithm->collective));
    append_range(&line, "bytes", rule->bytes);
    if (rule->total_bytes.most)
        append_range(&line, "total_bytes", rule->total_bytes);
    append_range(&line, "ranks", rule->ranks);
    append_range(&line, "nodes", rule->nodes);
    append_range(&line, "ranks_per_node", rule->ranks_per_node);
    if (rule->network != WIRING_ANY)
        append(&line, ", \"network\": \"%s\"", wiring_names[rule->network]);
    if (rule->dimensions.most)
        append_range(&line, "dimensions", rule->dimensions);
    append_demand(&line, "power_of_two", rule->power_of_two);
    append_demand(&line, "in_rank_order", rule->in_rank_order);
    append_demand(&line, "commutative", rule->commutative);
    if (rule->arithmetic)
        append(&line, ", \"operation\": \"%s\"", arithmetic_names[rule->arithmetic - 1]);
    append(&line, ", \"algorithm\": \"%s\"", algorithm->name);
    if (rule->parameters.segment)
        append(&line, ", \"segment\": %zu", rule->parameters.segment);
    if (rule->parameters.radix)
        append(&line, ", \"radix\": %d", rule->parameters.radix);
    if (rule->origin != WRITTEN)
        append(&line, ", \"learnt\": true");
    append(&line, "}");
    return line;
}

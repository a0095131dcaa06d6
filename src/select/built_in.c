#include "select/built_in.h"

#include "base/arithmetic.h"

#include <pthread.h>
#include <string.h>

/* A line of a rule file, each key a member. A key that is left out leaves zeros. */
struct written_rule {
    char collective[24], algorithm[24], network[16];
    struct range bytes, total_bytes, nodes, ranks_per_node, dimensions;
    enum demand power_of_two, in_rank_order, commutative;
    int radix;
    size_t segment;
};

static const struct written_rule written[] = {
#include "built_in_rules.inc"
    {.collective = ""}};

static struct rule rules[LENGTH(written)];
static struct {
    size_t first, count;
} rules_of[COLLECTIVES];

static struct range or_any(struct range range)
{
    return range.most ? range : ANY_RANGE;
}

static struct rule resolve(const struct written_rule *line, const struct algorithm *algorithm)
{
    struct rule rule = rule_always(algorithm);
    rule.parameters = (struct parameters){line->segment, line->radix};
    rule.bytes = or_any(line->bytes);
    rule.total_bytes = line->total_bytes;
    rule.nodes = or_any(line->nodes);
    rule.ranks_per_node = or_any(line->ranks_per_node);
    rule.dimensions = line->dimensions;
    rule.power_of_two = line->power_of_two;
    rule.in_rank_order = line->in_rank_order;
    rule.commutative = line->commutative;
    for (enum wiring wiring = WIRING_SWITCHED; wiring < WIRINGS; wiring++)
        if (strcmp(line->network, wiring_names[wiring]) == 0)
            rule.network = wiring;
    return rule;
}

/* A rule for an algorithm that has left the table is skipped, so that the generator still runs. */
static void resolve_all(void)
{
    size_t count = 0;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++) {
        const char *name = collective_name(collective);
        rules_of[collective].first = count;
        for (size_t i = 0; i < LENGTH(written); i++) {
            if (strcmp(written[i].collective, name) != 0)
                continue;
            const struct algorithm *algorithm = algorithm_find(collective, written[i].algorithm);
            if (algorithm)
                rules[count++] = resolve(&written[i], algorithm);
        }
        rules_of[collective].count = count - rules_of[collective].first;
    }
}

const struct rule *built_in_rules(enum collective collective, size_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, resolve_all);
    *count = rules_of[collective].count;
    return &rules[rules_of[collective].first];
}

bool built_in_candidate(const struct algorithm *algorithm)
{
    return algorithm->runner == RUN_SCHEDULE &&
           !(algorithm->flags & (NEEDS_OFFLOAD | FOR_LATE_RANKS | FOR_SWITCHES | WIDENS));
}

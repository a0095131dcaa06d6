/* Makes the sentences and tables of a report's summary that deal with races and the network. */
#include "report/races.h"

#include "report/labels.h"

#include <string.h>

// clang-format off
static const struct column race_columns[] = {
    {"race", true}, {"call", false}, {"ranks", true}, {"nodes", true}, {"operation", false},
    {"looks", true}, {"predicted", false}, {"winner", false}, {"gain", true}};
static const struct column tried_columns[] = {
    {"race", true}, {"call", false}, {"algorithm", false}, {"each", true}, {"outcome", false}};
// clang-format on

static struct label race_label(const struct race_row *race)
{
    return call_label(race->collective, BLOCKING, race->bytes);
}

static void add_race(struct table *table, const struct race_row *race, size_t number)
{
    table_add(table, "%zu", number);
    table_add(table, "%s", race_label(race).text);
    table_add(table, race->ranks ? "%d" : "-", race->ranks);
    table_add(table, race->nodes ? "%d" : "-", race->nodes);
    table_add(table, "%s", *race->operation ? race->operation : "-");
    table_add(table, "%u", race->races);
    table_add(table, "%s", *race->predicted ? race->predicted : "-");
    table_add(table, "%s", *race->winner ? race->winner : "-");
    table_add(table, race->gain > 0 ? "%.2f" : "-", race->gain);
}

static void add_tried(struct table *table, const struct race_row *race, size_t number)
{
    static const char *const outcomes[2][2] = {{"", "predicted"}, {"won", "won, as predicted"}};
    for (int i = 0; i < race->count; i++) {
        const char *algorithm = race->tried[i].algorithm;
        table_add(table, "%zu", number);
        table_add(table, "%s", race_label(race).text);
        table_add(table, "%s", algorithm);
        table_add_time(table, race->tried[i].seconds, race->tried[i].seconds > 0);
        table_add(table, "%s",
                  outcomes[strcmp(algorithm, race->winner) == 0]
                          [strcmp(algorithm, race->predicted) == 0]);
    }
}

static void describe_winners(struct findings *findings, const struct report *report)
{
    const struct race_row *best = NULL;
    size_t upsets = 0;
    for (size_t i = 0; i < report->race_count; i++) {
        const struct race_row *race = &report->races[i];
        if (!*race->winner || strcmp(race->winner, race->predicted) == 0)
            continue;
        upsets++;
        if (!best || race->gain > best->gain)
            best = race;
    }
    size_t count = report->race_count;
    if (!best) {
        findings_add(findings, FINDING_REMARK,
                     "choir ran %zu race%s, and no algorithm beat the predicted one.", count,
                     plural((double)count));
        return;
    }
    findings_add(findings, FINDING_REMARK,
                 "choir ran %zu race%s, and in %zu another algorithm beat the predicted one.",
                 count, plural((double)count), upsets);
    if (best->gain > 0)
        findings_add(findings, FINDING_REMARK,
                     "The largest gain was in %s: %s was %.2f times as fast as %s.",
                     race_label(best).text, best->winner, best->gain, best->predicted);
}

static void describe_network(struct findings *findings, const struct report *report)
{
    double latency = report->network.latency;
    double overhead = report->network.overhead;
    double bandwidth = report->network.bandwidth;
    char rate[32] = "unknown";
    if (bandwidth > 0)
        snprintf(rate, sizeof rate, bandwidth < 0.9995e9 ? "%.3g MB/s" : "%.3g GB/s",
                 bandwidth / (bandwidth < 0.9995e9 ? 1e6 : 1e9));
    if (latency + overhead + bandwidth > 0)
        findings_add(findings, FINDING_REMARK,
                     "The network, as measured: latency %s, overhead %s, bandwidth %s.",
                     latency > 0 ? time_format(latency).text : "unknown",
                     overhead > 0 ? time_format(overhead).text : "unknown", rate);
}

void races_describe(const struct report *report, struct findings *findings, struct table *races,
                    struct table *tried)
{
    *races =
        (struct table)TABLE_WITH("Races", race_columns,
                                 "Algorithms took turns on the program's own calls. The gain is "
                                 "how many times as fast the winner was as the predicted one.");
    *tried = (struct table)TABLE_WITH("Tried in the races", tried_columns,
                                      "The time of one call, as the race measured it.");
    for (size_t i = 0; i < report->race_count; i++) {
        add_race(races, &report->races[i], i + 1);
        add_tried(tried, &report->races[i], i + 1);
    }
    if (report->race_count)
        describe_winners(findings, report);
    describe_network(findings, report);
}

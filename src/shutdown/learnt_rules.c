/* Merges the outcomes of all ranks' races on rank 0 at the end of a job. They become rules in the
 * file of CHOIR_SAVE_TUNING, and rows of the report. */
#include "shutdown/finalize.h"

#include "host/message.h"
#include "race/outcomes.h"
#include "select/names.h"
#include "shutdown/gather_report.h"
#include "shutdown/tree_gather.h"
#include "startup/startup.h"

#include <stdio.h>
#include <stdlib.h>

static void gather_outcomes(void)
{
    struct tree_gather gather = {message_world, job.rank, job.ranks,
                                 .item_bytes = sizeof(struct outcome)};
    for (struct outcome outcome; tree_gather_receive(&gather, &outcome);)
        outcomes_merge(&outcome);
    size_t count = 0;
    const struct outcome *outcomes = outcomes_list(&count);
    for (size_t i = 0; i < count; i++)
        tree_gather_send(&gather, &outcomes[i]);
    tree_gather_send(&gather, NULL);
}

static void save(const char *path, const struct outcome *outcomes, size_t count)
{
    static struct rule rules[2 * MOST_OUTCOMES];
    size_t rule_count = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        rule_count += outcome_rules(&outcomes[i], rules + rule_count);
    struct error_message error;
    if (!startup_support(&error)->update_tuning(path, rules, rule_count, &kept, &error))
        notice("CHOIR_SAVE_TUNING: %s", error.text);
}

static void name_candidate(char name[64], int algorithm, struct parameters parameters)
{
    snprintf(name, 64, "%s", algorithm_format(algorithms[algorithm].name, parameters).text);
}

static struct race_row row_of(const struct outcome *outcome)
{
    const struct rule *rule = &outcome->rule;
    struct race_row row = {algorithms[rule->algorithm].collective,
                           rule->bytes,
                           (int)rule->ranks.least,
                           (int)rule->nodes.least,
                           .races = outcome->races,
                           .gain = outcome->decision.gain,
                           .count = outcome->count};
    if (rule->arithmetic)
        snprintf(row.operation, sizeof row.operation, "%s", arithmetic_names[rule->arithmetic - 1]);
    name_candidate(row.predicted, outcome->predicted.algorithm, outcome->predicted.parameters);
    name_candidate(row.winner, rule->algorithm, rule->parameters);
    for (int i = 0; i < outcome->count; i++) {
        name_candidate(row.tried[i].algorithm, outcome->tried[i].algorithm,
                       outcome->tried[i].parameters);
        row.tried[i].seconds = outcome->tried[i].seconds;
    }
    return row;
}

static void add_to_report(const struct outcome *outcomes, size_t count)
{
    struct race_row *rows = calloc(count + 1, sizeof *rows);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = row_of(&outcomes[i]);
    struct loggp loggp = job.loggp ? *job.loggp : (struct loggp){0};
    report_add_learning(rows, rows ? count : 0, job.knows_latency ? loggp.latency : 0,
                        loggp.overhead, job.knows_bandwidth ? loggp.bandwidth : 0);
    free(rows);
}

void learnt_rules_finish(const char *path)
{
    gather_outcomes();
    size_t count = 0;
    const struct outcome *outcomes = outcomes_list(&count);
    if (path)
        save(path, outcomes, count);
    if (job.rank == 0 && job.settings.report)
        add_to_report(outcomes, count);
}

/* The main loops of `choir tune`. They divide the budget among the collectives, or among the calls
 * of a report, turn the winners into rules, and save those. */
#include "measure/tune.h"

#include "files/file.h"
#include "files/tuning.h"
#include "measure/console.h"
#include "measure/job.h"
#include "measure/sweep.h"
#include "os/clock.h"
#include "reports/read.h"
#include "select/names.h"
#include "text/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The fraction of the budget that goes to measuring. The rest is for ending the job. */
static const double measuring_fraction = 0.95;

struct tuning {
    const struct tune_options *options;
    struct budget budget;
    struct target *targets; /* the calls of --from */
    size_t target_count;
    struct rule *rules; /* the new rules, `count` of them */
    size_t count;
    bool measured, ran_out_of_time;
};

static bool old_file_has_rules(const char *path, bool *readable, struct error_message *error)
{
    struct rule *rules = NULL;
    size_t count = 0;
    *readable = tuning_read_if_present(path, &rules, &count, error);
    free(rules);
    return count > 0;
}

void tune_prepare(const struct tune_options *options)
{
    struct error_message ignored;
    bool readable = false;
    unsetenv("CHOIR_ALGORITHM");
    /* This job's report could overwrite the very file that --from names. */
    unsetenv("CHOIR_REPORT");
    unsetenv("CHOIR_REPRODUCIBLE");
    unsetenv("CHOIR_DISABLE");
    unsetenv("CHOIR_SAVE_TUNING");
    setenv("CHOIR_LEARN", "0", 1); /* so that no race changes the usual choice */
    if (old_file_has_rules(options->output, &readable, &ignored))
        setenv("CHOIR_TUNING", options->output, 1);
    else
        unsetenv("CHOIR_TUNING");
}

static struct rule rule_for(const struct tuned_range *tuned)
{
    struct rule rule = rule_for_layout(tuned->outcome.winner.algorithm, job.layout);
    rule.parameters = tuned->outcome.winner.parameters;
    rule.bytes = tuned->covers;
    return rule;
}

static void print_rule(const struct tuned_range *tuned, double least_gain, double most_gain)
{
    char sizes[80] = "any size";
    struct range covers = tuned->covers;
    if (!collective_has_size(tuned->collective))
        covers = (struct range){0, SIZE_MAX};
    if (covers.most != SIZE_MAX)
        snprintf(sizes, sizeof sizes, "%s to under %s", size_format(covers.least).text,
                 size_format(covers.most + 1).text);
    else if (covers.least > 0)
        snprintf(sizes, sizeof sizes, "from %s", size_format(covers.least).text);
    char gains[32];
    snprintf(gains, sizeof gains, most_gain - least_gain < 0.01 ? "%.2f" : "%.2f to %.2f",
             least_gain, most_gain);
    console_print(
        "%-20s  %-28s  %s, %s times as fast as %s\n", collective_name(tuned->collective), sizes,
        algorithm_format(tuned->outcome.winner.algorithm->name, tuned->outcome.winner.parameters)
            .text,
        gains, tuned->outcome.usual.text);
}

/* Adds and prints a rule for each range that has a winner. Adjacent ranges with the same winner
 * share one rule. Returns the number of rules added. */
static size_t add_rules(struct tuning *tuning, const struct tuned_range *ranges, size_t count)
{
    struct rule *rules = reallocarray(tuning->rules, tuning->count + count + 1, sizeof *rules);
    if (!rules)
        job_fail("out of memory");
    tuning->rules = rules;
    tuning->measured |= count > 0;
    size_t before = tuning->count;
    for (size_t i = 0; i < count;) {
        struct tuned_range joined = ranges[i];
        double least = joined.outcome.gain;
        double most = least;
        for (; i < count && same_choice(&ranges[i].outcome.winner, &joined.outcome.winner); i++) {
            joined.covers.most = ranges[i].covers.most;
            least = fmin(least, ranges[i].outcome.gain);
            most = fmax(most, ranges[i].outcome.gain);
            if (strcmp(ranges[i].outcome.usual.text, joined.outcome.usual.text) != 0)
                joined.outcome.usual = (struct item){"before"};
        }
        if (joined.outcome.winner.algorithm) {
            rules[tuning->count++] = rule_for(&joined);
            print_rule(&joined, least, most);
        }
    }
    return tuning->count - before;
}

/* Returns a collective's weight in the division of the budget. Real programs spend most of their
 * time in the major ones. Those that get one rule for all sizes need the least. */
static int weight_of(enum collective collective)
{
    bool major = collective == BCAST || collective == ALLGATHER || collective == ALLTOALL ||
                 collective == ALLREDUCE || collective == REDUCE;
    return major ? 8 : collective == BARRIER || collective_hides_sizes(collective) ? 1 : 2;
}

/* Gives the next search or sweep this fraction of the measuring time that is left. */
static void set_deadline(struct tuning *tuning, double fraction)
{
    struct budget *budget = &tuning->budget;
    double left = measuring_fraction * tuning->options->budget - budget->elapsed;
    budget->deadline = budget->elapsed + fmin(1, fraction) * left;
}

static void tune_collective(struct tuning *tuning, enum collective collective)
{
    struct tuned_range *ranges = job_allocate(MOST_SWEEP_POINTS, sizeof *ranges);
    bool complete = false;
    size_t count = sweep_sizes(tuning->options, collective, &tuning->budget, ranges, &complete);
    const char *name = collective_name(collective);
    if (add_rules(tuning, ranges, count) == 0 && count > 0)
        console_print("%-20s  no clear gain\n", name);
    if (count == 0)
        console_print("%-20s  not measured\n", name);
    else if (!complete)
        console_print("%-20s  measured in part, up to %s\n", name,
                      size_format(ranges[count - 1].bytes).text);
    tuning->ran_out_of_time |= !complete;
    free(ranges);
}

/* Tunes the collectives by ascending weight, so that time which the light ones do not use goes to
 * the heavy ones. */
static void tune_collectives(struct tuning *tuning)
{
    const bool *wanted = tuning->options->wanted;
    int weight_left = 0;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        weight_left += wanted[collective] ? weight_of(collective) : 0;
    for (int weight = 1; weight_left > 0; weight++)
        for (enum collective collective = 0; collective < COLLECTIVES; collective++)
            if (wanted[collective] && weight_of(collective) == weight) {
                set_deadline(tuning, (double)weight / weight_left);
                weight_left -= weight;
                tune_collective(tuning, collective);
            }
}

/* Tunes the calls of --from. The costliest comes first, and each may take most of the remaining
 * budget if it needs that. */
static void tune_targets(struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->target_count; i++) {
        const struct target *target = &tuning->targets[i];
        const char *name = collective_name(target->collective);
        struct budget *budget = &tuning->budget;
        size_t left = tuning->target_count - i;
        console_progress(fmax(budget->elapsed / tuning->options->budget,
                              (double)i / (double)tuning->target_count),
                         "%s %s", name, size_format(target->bytes).text);
        struct kind_text kind = data_kind_format(target->kind);
        if (*kind.text)
            console_print("%-20s  %-28s  replayed as: %s\n", name, size_format(target->bytes).text,
                          kind.text);
        set_deadline(tuning, left > 1 ? 0.75 : 1);
        struct tuned_range tuned = {target->collective, target->bytes, target->covers,
                                    search_fastest(target, NULL, 0, budget, 0)};
        tuning->ran_out_of_time |= !tuned.outcome.measured;
        if (add_rules(tuning, &tuned, tuned.outcome.measured) == 0)
            console_print("%-20s  %-28s  %s\n", name,
                          target->collective == BARRIER ? "" : size_format(target->bytes).text,
                          tuned.outcome.measured ? "no clear gain" : "not measured");
    }
}

static bool read_targets(struct tuning *tuning, struct error_message *error)
{
    const struct tune_options *options = tuning->options;
    struct report report;
    if (!report_read(options->from, &report, error))
        return false;
    double elsewhere = 0;
    tuning->targets = job_allocate(report.count, sizeof *tuning->targets);
    size_t count = targets_from_report(&report, job.ranks, tuning->targets, &elsewhere);
    for (size_t i = 0; i < count; i++)
        if (options->wanted[tuning->targets[i].collective])
            tuning->targets[tuning->target_count++] = tuning->targets[i];
    if (report.ranks != job.ranks)
        notice("%s is from %d ranks; the rules will hold for this job's %d", options->from,
               report.ranks, job.ranks);
    if (elsewhere >= 0.01)
        notice("%.0f%% of the time in %s went to smaller communicators; tune a job of their shape "
               "for those",
               100 * elsewhere, options->from);
    free(report.rows);
    return tuning->target_count > 0 ||
           error_set(error, "%s has no call on all of its ranks to tune", options->from);
}

/* Checks on rank 0, before any time is spent, that the tuning file can be read and replaced. It
 * also reads the targets of --from. */
static bool can_begin(struct tuning *tuning, struct error_message *error)
{
    const struct tune_options *options = tuning->options;
    bool readable = false;
    if (job.ranks < 2)
        return error_set(error, "one rank has nothing to tune; start as many as your program has");
    old_file_has_rules(options->output, &readable, error);
    return readable && file_can_replace(options->output, error) &&
           (!options->from || read_targets(tuning, error));
}

static bool save(const struct tuning *tuning, struct error_message *error)
{
    const char *path = tuning->options->output;
    size_t kept = 0;
    if (!tuning->measured)
        return error_set(error,
                         "nothing could be measured; try a larger --budget or smaller --sizes");
    /* Another job may have added to the file meanwhile, so this reads it again. */
    if (!tuning_update(path, tuning->rules, tuning->count, &kept, error))
        return false;
    if (tuning->ran_out_of_time)
        console_print(
            "\nThe budget ran short. Give a larger one, or name fewer collectives or sizes.");
    console_print("\nWrote %s after %.0f s: %zu new rule%s, %zu kept. Use it with CHOIR_TUNING.\n",
                  path, clock_seconds() - tuning->budget.began, tuning->count,
                  tuning->count == 1 ? "" : "s", kept);
    return true;
}

bool tune(const struct tune_options *options, double began)
{
    struct tuning tuning = {.options = options, .budget.began = began};
    struct error_message error;
    bool done = job_agree(job.rank != 0 || can_begin(&tuning, &error), &error);
    if (done) {
        job_broadcast(&tuning.target_count, sizeof tuning.target_count);
        if (job.rank != 0)
            tuning.targets = job_allocate(tuning.target_count, sizeof *tuning.targets);
        job_broadcast(tuning.targets, tuning.target_count * sizeof *tuning.targets);
        console_open();
        console_print("Tuning for %s, within %g s\n\n", job_describe().text, options->budget);
        search_open();
        tuning.budget.elapsed = clock_seconds() - began;
        job_maximum(&tuning.budget.elapsed, 1);
        (options->from ? tune_targets : tune_collectives)(&tuning);
        search_close();
        console_end_progress();
        done = job_agree(job.rank != 0 || save(&tuning, &error), &error);
    }
    free(tuning.targets);
    free(tuning.rules);
    return done;
}

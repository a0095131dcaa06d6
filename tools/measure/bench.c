/* The main loops of `choir bench`. For each call, each item of --algorithm and each size, it
 * measures one row of the results. The extras and the habits follow. */
#include "measure/bench.h"

#include "algorithms/table.h"
#include "base/arithmetic.h"
#include "files/file.h"
#include "measure/console.h"
#include "measure/datatype.h"
#include "measure/extras.h"
#include "measure/graph.h"
#include "measure/habits.h"
#include "measure/machine_limits.h"
#include "measure/results.h"
#include "text/quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANDOM_ROUNDS = 3, /* the fewest with random delays; a simulation otherwise needs one */
    EXTRA_WEIGHT = 5   /* an extra must resolve nanoseconds, so it gets this many rows' time */
};

struct run {
    const struct bench_options *options;
    struct results results;
    MPI_Comm plain;      /* a duplicate of the world without forced algorithms or exact sums */
    MPI_Comm comm;       /* for the current call: the world, or a communicator with a graph */
    size_t call;         /* the index of the current call in options->calls */
    int measured, wrong; /* the number of rows, and of those in which the host was wrong */
};

/* A series is one call, run at every size with one item of --algorithm. */
struct series {
    struct named_call call;
    struct item name;
    bool is_host;   /* the item is "host": the host is timed in choir's place too */
    bool is_forced; /* the item names one of choir's algorithms */
    /* False for an algorithm that only "all" brought in. Those are skipped silently where they do
     * not apply. */
    bool is_named;
};

static bool is_16_bit(enum value_type type)
{
    return type == TYPE_FLOAT16 || type == TYPE_BFLOAT16;
}

static struct measurement_setup setup_of(const struct run *run, const struct series *series,
                                         enum role role)
{
    const struct bench_options *options = run->options;
    struct measurement_setup setup = {
        .side = role == ROLE_HOST || (role == ROLE_CHOIR && series->is_host) ? &host : &program,
        .comm = role == ROLE_PLAIN || (options->first && run->comm == host.world) ? run->plain
                                                                                  : run->comm,
        .first = options->first,
        .form = series->call.form,
        .second_buffers = role == ROLE_HOST,
        .as_floats = role == ROLE_PLAIN && is_16_bit(options->type),
        .arrival = &options->arrival};
    setup.exact = options->exact && role == ROLE_CHOIR && setup.side == &program;
    return setup;
}

/* Returns whether the series has a measurement in this role: the options must ask for it, and its
 * side must support the call and the type. SimGrid has no neighbourhood collectives, so a
 * simulation measures only choir's blocking and persistent ones. */
static bool takes_part(const struct run *run, const struct series *series, enum role role)
{
    const struct bench_options *options = run->options;
    if (role == ROLE_HOST ? options->skip_host : options->skip_choir)
        return false;
    if (role == ROLE_PLAIN && !options->exact && !is_16_bit(options->type))
        return false;
    struct measurement_setup setup = setup_of(run, series, role);
    if (SIMULATED && collective_follows_edges(series->call.collective) &&
        (setup.side == &host || setup.form == NONBLOCKING))
        return false;
    return (setup.as_floats || datatype_of(setup.side, options->type) != host.datatype_null) &&
           (setup.form != PERSISTENT || calls_have_persistent(setup.side, series->call.collective));
}

/* Times the measurements, and the machine's limit unless that is NULL, and puts the figures in
 * `row`. choir first makes the calls of --after, so that its own races have ended. With late ranks
 * it makes them only once the delay is set. */
static void time_measurements(const struct run *run, struct row *row,
                              struct measurement *const measurements[ROLES],
                              const struct contender *limit)
{
    struct contender roles[ROLES] = {[ROLE_LIMIT] = limit ? *limit : (struct contender){0}};
    for (enum role role = 0; role < ROLES; role++)
        if (measurements[role])
            roles[role] = measurement_contender(measurements[role]);
    if (measurements[ROLE_CHOIR] && (row->delay > 0 || run->options->arrival.kind == ARRIVAL_NONE))
        measurement_warm(measurements[ROLE_CHOIR], run->options->after);
    bool random = run->options->arrival.kind == ARRIVAL_RANDOM && row->delay > 0;
    row_measure(row, roles, run->options->row_seconds, random ? RANDOM_ROUNDS : 1);
}

/* Returns --delay in seconds. A multiple refers to the time in `own`. The result is never 0, which
 * would mean no delay. */
static double delay_for(const struct bench_options *options, const struct figures *own)
{
    const double least = 1e-9;
    return fmax(least,
                options->delay * (options->delay_is_multiple ? own->timing.of[METRIC_TIME] : 1));
}

/* Measures a row with --arrival. If the delay is a multiple, a first pass without delay finds the
 * call's time. The host's time is used if the host is measured, so that both sides and all
 * algorithms get the same delay. */
static void time_with_late_ranks(const struct run *run, struct row *row,
                                 struct measurement *const measurements[ROLES])
{
    if (run->options->delay_is_multiple)
        time_measurements(run, row, measurements, NULL);
    row->delay =
        delay_for(run->options, &row->of[measurements[ROLE_HOST] ? ROLE_HOST : ROLE_CHOIR]);
    for (enum role role = 0; role < ROLES; role++)
        if (measurements[role])
            measurements[role]->delay = row->delay;
    time_measurements(run, row, measurements, NULL);
}

/* Measures a row with --overlap. The first pass waits straight after the start. The second sleeps
 * between start and wait, and so times only what the sleep does not hide. */
static void time_overlap(const struct run *run, struct row *row,
                         struct measurement *const measurements[ROLES])
{
    time_measurements(run, row, measurements, NULL);
    for (enum role role = 0; role < ROLES; role++)
        if (measurements[role])
            measurements[role]->delay = delay_for(run->options, &row->of[role]);
    struct row exposed = *row;
    time_measurements(run, &exposed, measurements, NULL);
    for (enum role role = 0; role < ROLES; role++)
        if (measurements[role])
            row->of[role].hidden = fmax(0, 1 - exposed.of[role].timing.of[METRIC_TIME] /
                                                   row->of[role].timing.of[METRIC_TIME]);
}

static void measure_row(const struct run *run, const struct series *series, struct work *work,
                        struct row *row)
{
    struct measurement *measurements[ROLES] = {0};
    struct contender limit;
    for (enum role role = 0; role < ROLE_LIMIT; role++)
        if (takes_part(run, series, role)) {
            struct measurement_setup setup = setup_of(run, series, role);
            measurements[role] = measurement_open(&setup, work);
        }
    if (run->options->arrival.kind != ARRIVAL_NONE)
        time_with_late_ranks(run, row, measurements);
    else if (run->options->overlap)
        time_overlap(run, row, measurements);
    else
        time_measurements(run, row, measurements, limit_contender(work, &limit) ? &limit : NULL);
    for (enum role role = 0; role < ROLES; role++)
        if (measurements[role]) {
            row->host_wrong |= measurement_went_wrong(measurements[role]);
            measurement_close(measurements[role]);
        }
}

static void note_skipped(const struct row *row, const char *why, const char *detail)
{
    console_end_progress();
    if (job.rank == 0)
        notice("%s of %s is left out: %s%s", row->call, size_format(row->bytes).text, why, detail);
}

/* Asks choir what it would run, and records that in the row. Returns false if the row must be left
 * out, because the forced algorithm would not run or the sum would not be exact. */
static bool find_choice(const struct run *run, const struct series *series, const struct work *work,
                        struct row *row)
{
    struct measurement_setup setup = setup_of(run, series, ROLE_CHOIR);
    if (run->options->skip_choir)
        return true;
    row->choice = series->is_host ? (struct choir_choice){.algorithm = "host", .reason = "forced"}
                                  : measurement_explain(&setup, work);
    bool runs = !series->is_forced || choice_is(&row->choice, series->name.text);
    if (setup.exact && choice_is(&row->choice, "host"))
        runs = false;
    if (!runs && series->is_named)
        note_skipped(row, "choir would not run it as asked: ", row->choice.reason);
    return runs;
}

static void measure_size(struct run *run, const struct series *series, struct work *work, bool fits)
{
    struct named_call call = series->call;
    struct row row = {.call = call_name(call.collective, call.form),
                      .type = collective_reduces(call.collective) ? type_name(work->type) : NULL,
                      .series = series->name,
                      .kind = work->style.kind,
                      .bytes = work->bytes,
                      .block = work->block};
    if (!fits) {
        note_skipped(&row, "its buffers are too large for this job", "");
        return;
    }
    work_allocate(work);
    if (find_choice(run, series, work, &row)) {
        measure_row(run, series, work, &row);
        find_choice(run, series, work, &row); /* one of choir's races may have changed it */
        run->wrong += row.host_wrong;
        results_add(&run->results, &row);
        results_print_last_row(&run->results);
        run->measured++;
    }
    work_free(work);
}

static void measure_sizes(struct run *run, const struct series *series)
{
    const struct bench_options *options = run->options;
    enum collective collective = series->call.collective;
    size_t blocks = options->total && work_has_blocks(collective) ? (size_t)job.ranks : 1;
    struct work_style style = {.kind = options->kind,
                               .graph = options->graph,
                               .peers = (int)options->peers,
                               .has_offset = options->has_offset,
                               .offset = options->offset,
                               .huge_pages = options->huge_pages,
                               .reads = options->reads};
    size_t previous = SIZE_MAX;
    for (size_t i = 0; i < options->sizes.count; i++) {
        struct work work;
        bool fits = work_init(&work, collective, divide_up(options->sizes.bytes[i], blocks),
                              options->type, style);
        if (work.bytes == previous)
            continue;
        previous = work.bytes;
        console_progress(((double)run->call + (double)i / (double)options->sizes.count) /
                             (double)options->call_count,
                         "%s %s", call_name(collective, series->call.form),
                         size_format(work.bytes).text);
        measure_size(run, series, &work, fits);
    }
}

static void measure_series(struct run *run, struct named_call call, const char *name, bool is_named)
{
    struct series series = {
        .call = call, .is_named = is_named, .is_host = !strcasecmp(name, "host")};
    series.is_forced = !series.is_host && strcasecmp(name, "auto") != 0;
    snprintf(series.name.text, sizeof series.name.text, "%s", name);
    if (!takes_part(run, &series, ROLE_CHOIR) && !takes_part(run, &series, ROLE_HOST)) {
        if (job.rank == 0)
            notice("%s is left out: %s lacks that call or type",
                   call_name(call.collective, call.form), job.host_name);
        return;
    }
    size_t first = run->results.count;
    if (collective_follows_edges(call.collective))
        run->comm = graph_create(run->options->graph, host.world);
    choice_force(run->comm, call.collective, series.is_forced ? name : NULL);
    measure_sizes(run, &series);
    choice_force(run->comm, call.collective, NULL);
    if (run->comm != host.world)
        program.Comm_free(&run->comm);
    run->comm = host.world;
    results_print_score(&run->results, first);
}

static void measure_call(struct run *run, struct named_call call)
{
    const char *list = run->options->algorithms;
    for (struct item item; options_item(&list, &item);) {
        bool all = strcasecmp(item.text, "all") == 0;
        if (all || strcasecmp(item.text, "auto") == 0)
            measure_series(run, call, "auto", true);
        else if (bench_names_algorithm(item.text, call.collective))
            measure_series(run, call, item.text, true);
        for (size_t i = 0; all && i < algorithm_count; i++)
            if (algorithms[i].collective == call.collective && algorithms[i].runner != RUN_HOST)
                measure_series(run, call, algorithms[i].name, false);
    }
}

static void measure_extras(struct run *run)
{
    for (enum extra extra = 0; extra < EXTRAS; extra++) {
        struct row row;
        if (!run->options->extras[extra])
            continue;
        console_progress(1, "%s", extra_name(extra));
        if (extra_measure(extra, EXTRA_WEIGHT * run->options->row_seconds, &row)) {
            results_add(&run->results, &row);
            results_print_last_row(&run->results);
            run->measured++;
        } else {
            note_skipped(&row, "it needs two ranks", "");
        }
    }
}

static void measure_habits(struct run *run)
{
    for (size_t i = 0; i < habit_count; i++) {
        if (!habit_is_wanted(i, run->options))
            continue;
        struct row row;
        console_progress((double)i / (double)habit_count, "habits");
        const char *obstacle = habit_measure(i, run->options, &row);
        if (obstacle) {
            note_skipped(&row, obstacle, "");
            continue;
        }
        run->wrong += row.host_wrong;
        results_add(&run->results, &row);
        results_print_last_row(&run->results);
        run->measured++;
    }
}

static bool prints_json(const struct bench_options *options)
{
    return options->json && strcmp(options->json, "-") == 0;
}

/* Checks on rank 0, before any time is spent, what the option parser could not: that the late ranks
 * and huge pages exist, and that the output files can be written. */
static bool can_begin(const struct bench_options *options, struct error_message *error)
{
    for (int i = 0; i < options->arrival.listed; i++)
        if (options->arrival.late[i] >= job.ranks)
            return error_set(error, "--arrival: this job of %d has no rank %d", job.ranks,
                             options->arrival.late[i]);
    if (options->huge_pages && !work_can_have_huge_pages())
        return error_set(error, "--pages huge: this kernel gives no transparent huge pages");
    const char *json = prints_json(options) ? NULL : options->json;
    const char *html = options->html;
    if (json && html && (strcmp(json, html) == 0 || file_is_same(json, html)))
        return error_set(error, "--html would overwrite the results in %s", json);
    return (!json || file_can_replace(json, error)) && (!html || file_can_replace(html, error));
}

bool bench(const struct bench_options *options)
{
    struct error_message error;
    if (!job_agree(job.rank != 0 || can_begin(options, &error), &error))
        return false;
    struct run run = {.options = options, .comm = host.world, .results.options = options};
    if (!prints_json(options))
        console_open();
    program.Comm_dup(host.world, &run.plain);
    choir_comm_set_reproducible(run.plain, false);
    limits_open();
    results_print_job(&run.results);

    if (options->exact)
        choir_comm_set_reproducible(host.world, true);
    for (; run.call < options->call_count; run.call++)
        measure_call(&run, options->calls[run.call]);
    /* Exact sums go off again, because choir would not hand one to the host for `handover`. */
    choir_comm_set_reproducible(host.world, false);
    measure_extras(&run);
    measure_habits(&run);

    results_print_end(&run.results);
    limits_close();
    program.Comm_free(&run.plain);
    bool done = run.measured ? job.rank != 0 || results_write(&run.results, &error)
                             : error_set(&error, "nothing was measured");
    if (done && run.wrong)
        done = error_set(&error, "the host gave wrong results in %d of %d rows", run.wrong,
                         run.measured);
    free(run.results.rows);
    return job_agree(done, &error);
}

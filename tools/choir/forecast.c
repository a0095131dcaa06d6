#include "choir/forecast.h"

#include "base/arithmetic.h"
#include "base/size.h"
#include "cost/cost.h"
#include "report/table.h"
#include "select/climb.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PLAYED_RANKS = 16384,
    MOST_PLAYED_STEPS = 2000000,
    CLIMBING_STEPS = 1000000 /* for each algorithm */
};

struct forecast {
    const struct algorithm *algorithm;
    struct parameters parameters;
    struct cost cost;
    bool chosen;
};

struct forecaster {
    struct cost_model *model;
    struct cost_question question;
    struct cost first; /* the climb's first answer */
    size_t steps;
};

struct parameters_text parameters_format(struct parameters parameters)
{
    struct parameters_text line = {""};
    int used = 0;
    if (parameters.segment)
        used = snprintf(line.text, sizeof line.text, "segment %s%s",
                        size_format(parameters.segment).text, parameters.radix ? ", " : "");
    if (parameters.radix)
        snprintf(line.text + used, sizeof line.text - (size_t)used, "radix %d", parameters.radix);
    return line;
}

static struct cost ask(const struct forecaster *forecaster, const struct algorithm *algorithm,
                       struct parameters parameters, double limit)
{
    struct cost_question question = forecaster->question;
    question.build = algorithm->build;
    question.flags = algorithm->flags;
    question.parameters = parameters;
    question.most_seconds = limit;
    if (!algorithm->build)
        return (struct cost){.outcome = COST_UNSEEN};
    if (!forecaster->model || question.shape.layout->ranks > MOST_PLAYED_RANKS)
        return (struct cost){.outcome = COST_TOO_LARGE};
    return cost_predict(forecaster->model, &question);
}

static double predict(const struct climb *climb, struct parameters parameters, double limit)
{
    struct forecaster *forecaster = climb->context;
    bool first = !parameters.segment && !parameters.radix;
    if (!first && (forecaster->steps > CLIMBING_STEPS || forecaster->first.outcome != COST_KNOWN))
        return HUGE_VAL;
    struct cost cost = ask(forecaster, climb->algorithm, parameters, limit);
    forecaster->steps += cost.steps;
    if (first)
        forecaster->first = cost;
    return cost.outcome == COST_KNOWN ? cost.seconds : HUGE_VAL;
}

static struct forecast forecast_of(struct forecaster *forecaster, const struct algorithm *algorithm,
                                   const struct choice *choice)
{
    if (algorithm == choice->algorithm)
        return (struct forecast){algorithm, choice->parameters,
                                 ask(forecaster, algorithm, choice->parameters, HUGE_VAL), true};
    struct climb climb = {.algorithm = algorithm,
                          .shape = &forecaster->question.shape,
                          .predict = predict,
                          .context = forecaster,
                          .limit = HUGE_VAL};
    forecaster->steps = 0;
    climb_run(&climb);
    return (struct forecast){
        algorithm, climb.best, {forecaster->first.outcome, climb.seconds, 0}, false};
}

static int by_time(const void *left, const void *right)
{
    const struct forecast *a = left;
    const struct forecast *b = right;
    if (a->cost.outcome != b->cost.outcome)
        return a->cost.outcome < b->cost.outcome ? -1 : 1;
    if (a->cost.outcome == COST_KNOWN && a->cost.seconds != b->cost.seconds)
        return a->cost.seconds < b->cost.seconds ? -1 : 1;
    return a->algorithm < b->algorithm ? -1 : 1;
}

static const char *why_unknown(const struct forecast *forecast)
{
    if (forecast->cost.outcome == COST_TOO_LARGE)
        return "too large to predict quickly";
    if (forecast->algorithm->runner == RUN_SHM)
        return "has no schedule to predict from";
    if (forecast->algorithm->runner == RUN_HOST || (forecast->algorithm->flags & NEEDS_OFFLOAD))
        return "rests on the host; `choir tune` measures it";
    return "rests on when ranks arrive; `choir tune` measures it";
}

static void print_times(const struct forecast *forecasts, size_t count)
{
    static const struct column columns[] = {
        {"", false}, {"algorithm", false}, {"predicted", true}, {"with", false}};
    struct table table = {.title = "Candidates, in a model of a 100 Gb/s cluster",
                          .columns = columns,
                          .width = LENGTH(columns)};
    for (const struct forecast *forecast = forecasts; forecast < forecasts + count; forecast++) {
        bool known = forecast->cost.outcome == COST_KNOWN;
        struct parameters_text parameters = parameters_format(forecast->parameters);
        table_add(&table, "%s", forecast->chosen ? "*" : "");
        table_add(&table, "%s", forecast->algorithm->name);
        table_add(&table, "%s", known ? time_format(forecast->cost.seconds).text : "-");
        table_add(&table, "%s", known ? parameters.text : why_unknown(forecast));
    }
    table_print(stdout, &table, count);
    table_free(&table);
}

static void print_obstacles(const struct shape *shape)
{
    static const struct column columns[] = {{"algorithm", false}, {"does not apply, since", false}};
    struct table table = {.title = "Others", .columns = columns, .width = LENGTH(columns)};
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == shape->collective && algorithm_obstacle(a, shape)) {
            table_add(&table, "%s", a->name);
            table_add(&table, "%s", algorithm_obstacle(a, shape));
        }
    table_print(stdout, &table, algorithm_count);
    table_free(&table);
}

void forecast_print(const struct shape *shape, size_t hidden_bytes, const struct choice *choice)
{
    struct forecaster forecaster = {.model = cost_model_create(),
                                    .question = {.shape = *shape,
                                                 .hidden_bytes = hidden_bytes,
                                                 .most_steps = MOST_PLAYED_STEPS}};
    struct forecast *forecasts = calloc(algorithm_count, sizeof *forecasts);
    size_t count = 0;
    for (const struct algorithm *a = algorithms; forecasts && a < algorithms + algorithm_count; a++)
        if (!algorithm_obstacle(a, shape))
            forecasts[count++] = forecast_of(&forecaster, a, choice);
    if (forecasts)
        qsort(forecasts, count, sizeof *forecasts, by_time);
    else
        notice("no memory to predict times");
    print_times(forecasts, count);
    print_obstacles(shape);
    free(forecasts);
    cost_model_destroy(forecaster.model);
}

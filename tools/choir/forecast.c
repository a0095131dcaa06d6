/* Prints two tables for `choir explain`: the algorithms that apply to a call, by predicted time,
 * and those that do not apply. */
#include "choir/forecast.h"

#include "base/arithmetic.h"
#include "report/table.h"
#include "select/predict.h"
#include "text/quantity.h"

#include <math.h>
#include <stdlib.h>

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

static int by_time(const void *left, const void *right)
{
    const struct prediction *a = left;
    const struct prediction *b = right;
    return a->seconds != b->seconds ? COMPARE(a->seconds, b->seconds)
                                    : COMPARE(a->algorithm, b->algorithm);
}

/* Returns the text to show for an algorithm that has no predicted time. */
static const char *why_unknown(const struct algorithm *algorithm)
{
    if (algorithm->runner == RUN_SHM)
        return "has no schedule to predict from";
    if (algorithm->runner == RUN_HOST || algorithm->flags & NEEDS_OFFLOAD)
        return "rests on the host; only a measurement tells";
    return algorithm->cost ? "does not suit a call of this shape" : algorithm->summary;
}

static void print_times(const struct prediction *predictions, size_t count,
                        const struct shape *shape, const struct choice *choice)
{
    static const struct column columns[] = {
        {"", false}, {"algorithm", false}, {"predicted", true}, {"with", false}};
    struct table table = {.title = "Candidates", .columns = columns, .width = LENGTH(columns)};
    const struct prediction chosen = {choice->algorithm, choice->parameters, 0};
    bool predicted = choice->reason == REASON_BUILT_IN;
    for (const struct prediction *prediction = predictions; prediction < predictions + count;
         prediction++) {
        bool known = isfinite(prediction->seconds);
        struct parameters_text parameters = parameters_format(prediction->parameters);
        bool barred = predicted && !predictions_give_same_bits(&chosen, prediction, shape);
        table_add(&table, "%s",
                  prediction->algorithm == choice->algorithm ? "*"
                  : barred                                   ? "x"
                                                             : "");
        table_add(&table, "%s", prediction->algorithm->name);
        table_add(&table, "%s", known ? time_format(prediction->seconds).text : "-");
        table_add(&table, "%s", known ? parameters.text : why_unknown(prediction->algorithm));
    }
    table_print(stdout, &table, count);
    table_free(&table);
    if (predicted && collective_reduces(shape->collective))
        puts("  x: might change the result's bits, so no measurement may choose it");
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

void forecast_print(const struct shape *shape, size_t block_bytes, const struct choice *choice)
{
    struct prediction predictions[MOST_PREDICTIONS];
    size_t count = 0;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (!algorithm_obstacle(a, shape))
            predictions[count++] =
                predict_one(a, a == choice->algorithm ? choice->parameters : (struct parameters){0},
                            shape, block_bytes);
    qsort(predictions, count, sizeof *predictions, by_time);
    print_times(predictions, count, shape, choice);
    print_obstacles(shape);
}

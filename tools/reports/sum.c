/* Adds a job's report to a sum: scales its times to one rank, and merges rows that describe the
 * same calls. */
#include "reports/sum.h"

#include "base/arithmetic.h"
#include "report/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_identity(const void *left, const void *right)
{
    const struct report_row *a = left;
    const struct report_row *b = right;
    int order = COMPARE(a->collective, b->collective);
    order = order ? order : COMPARE(a->form, b->form);
    order = order ? order : COMPARE(a->bytes.least, b->bytes.least);
    order = order ? order : COMPARE(a->bytes.most, b->bytes.most);
    order = order ? order : strcmp(a->algorithm, b->algorithm);
    order = order ? order : strcmp(a->reason, b->reason);
    order = order ? order : COMPARE(a->kind.spacing, b->kind.spacing);
    return order ? order : COMPARE(a->kind.operation, b->kind.operation);
}

/* Scales a row's times, which are summed over ranks, to the mean of one rank. */
static struct report_row for_one_rank(struct report_row row, double ranks)
{
    row.summed.call_seconds = row.seconds;
    row.seconds /= ranks;
    row.waiting /= ranks;
    row.summed.unjudged = row.sampled ? 0 : row.seconds;
    row.spread_known = false;
    for (int i = 0; i < row.late.count; i++)
        row.late.of[i].seconds /= ranks;
    for (int i = 0; i < row.sites.count; i++)
        row.sites.of[i].seconds /= ranks;
    return row;
}

static double mean_of(double a, double weight_of_a, double b, double weight_of_b)
{
    double weight = weight_of_a + weight_of_b;
    return weight > 0 ? (a * weight_of_a + b * weight_of_b) / weight : a;
}

static uint64_t add_counts(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static void add_row(struct report_row *sum, const struct report_row *row)
{
    sum->mean_bytes =
        mean_of(sum->mean_bytes, (double)sum->count, row->mean_bytes, (double)row->count);
    sum->skew = mean_of(sum->skew, sum->sampled ? (double)sum->count : 0, row->skew,
                        row->sampled ? (double)row->count : 0);
    sum->ranks = (struct range){smaller(sum->ranks.least, row->ranks.least),
                                larger(sum->ranks.most, row->ranks.most)};
    sum->count = add_counts(sum->count, row->count);
    sum->inexact = add_counts(sum->inexact, row->inexact);
    sum->sampled = add_counts(sum->sampled, row->sampled);
    sum->seconds += row->seconds;
    sum->waiting += row->waiting;
    sum->summed.call_seconds += row->summed.call_seconds;
    sum->summed.unjudged += row->summed.unjudged;
    for (int i = 0; i < row->late.count; i++)
        lateness_add(&sum->late, row->late.of[i].rank, row->late.of[i].seconds);
    for (int i = 0; i < row->sites.count; i++)
        sites_add(&sum->sites, &row->sites.of[i]);
}

/* Merges the rows that by_identity() finds equal. It drops the late ranks if the jobs differ in
 * program or size, since a rank's number then means nothing. */
static void join_rows(struct report *sum)
{
    qsort(sum->rows, sum->count, sizeof *sum->rows, by_identity);
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        if (sum->jobs.unlike)
            sum->rows[i].late.count = 0;
        if (kept && by_identity(&sum->rows[kept - 1], &sum->rows[i]) == 0)
            add_row(&sum->rows[kept - 1], &sum->rows[i]);
        else
            sum->rows[kept++] = sum->rows[i];
    }
    sum->count = kept;
}

/* Adds what a report says of the job as a whole. The program's name, the host's name and the
 * network's figures stay only while all jobs have the same. */
static void add_facts(struct report *sum, const struct report *job)
{
    if (!sum->jobs.count) {
        memcpy(sum->program, job->program, sizeof sum->program);
        memcpy(sum->host, job->host, sizeof sum->host);
        sum->ranks = sum->jobs.least_ranks = job->ranks;
        sum->network = job->network;
    }
    sum->jobs.unlike |= job->ranks != sum->ranks || strcmp(job->program, sum->program) != 0;
    if (strcmp(job->program, sum->program) != 0)
        *sum->program = '\0';
    if (strcmp(job->host, sum->host) != 0)
        *sum->host = '\0';
    if (job->network.latency != sum->network.latency ||
        job->network.overhead != sum->network.overhead ||
        job->network.bandwidth != sum->network.bandwidth)
        memset(&sum->network, 0, sizeof sum->network);
    if (job->ranks > sum->ranks)
        sum->ranks = job->ranks;
    if (job->ranks < sum->jobs.least_ranks)
        sum->jobs.least_ranks = job->ranks;

    bool lengths_known = job->elapsed > 0 && (!sum->jobs.count || sum->elapsed > 0);
    sum->elapsed = lengths_known ? sum->elapsed + job->elapsed : 0;
    struct time_in_calls open = time_in_calls_of(job);
    sum->busy += open.seconds;
    sum->jobs.busy_is_bound |= open.is_bound;
    /* A job whose waits were not timed is accounted for by `busy_is_bound` instead. */
    sum->waits_timed = true;
    sum->clock_error = fmax(sum->clock_error, job->clock_error);
    sum->unrecorded = add_counts(sum->unrecorded, job->unrecorded);
    sum->ranks_counted = 1;
    sum->jobs.partial += *job->partial || report_divisor(job) < job->ranks;
    sum->jobs.count++;
}

bool sum_add(struct report *sum, const struct report *job)
{
    struct report next = *sum;
    if (!report_allocate(&next, sum->count + job->count, sum->race_count + job->race_count))
        return false;
    for (size_t i = 0; i < next.count; i++)
        next.rows[i] = i < sum->count
                           ? sum->rows[i]
                           : for_one_rank(job->rows[i - sum->count], report_divisor(job));
    for (size_t i = 0; i < next.race_count; i++)
        next.races[i] = i < sum->race_count ? sum->races[i] : job->races[i - sum->race_count];
    add_facts(&next, job);
    join_rows(&next);
    free(sum->rows);
    *sum = next;
    return true;
}

/* Sums calls into tallies, merges the tallies of different ranks, and turns them into report
 * rows. */
#include "recording/tally.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The bit at which each field of a tally's key starts. The algorithm has 16 bits, and the others
 * 8. */
enum {
    OPERATION_AT = 0,
    SPACING_AT = 8,
    REASON_AT = 16,
    ALGORITHM_AT = 24,
    CLASS_AT = 40,
    FORM_AT = 48,
    COLLECTIVE_AT = 56,
    LOCAL = 0xffff /* in place of an algorithm's index, for a call without one */
};

/* Returns the size class of a report row. Class c holds 2^(c - 1) to 2^c - 1 bytes, and class 0 no
 * bytes. The classes of select/predict.h differ: there a power of two ends a class. */
static uint64_t size_class(size_t bytes)
{
    return bytes ? smaller(64 - (size_t)__builtin_clzll(bytes), 62) : 0;
}

static uint64_t tally_key(const struct record *record)
{
    uint64_t algorithm = record->algorithm ? (uint64_t)(record->algorithm - algorithms) : LOCAL;
    return (uint64_t)record->collective << COLLECTIVE_AT | (uint64_t)record->form << FORM_AT |
           size_class(record->bytes) << CLASS_AT | algorithm << ALGORITHM_AT |
           (uint64_t)record->reason << REASON_AT | (uint64_t)record->kind.spacing << SPACING_AT |
           (uint64_t)record->kind.operation << OPERATION_AT;
}

/* Returns the entry for a key, and creates it if it is new. Returns NULL if memory runs out. */
static struct tally_entry *tallies_find(struct tallies *tallies, uint64_t key)
{
    struct tally_entry **bucket = &tallies->buckets[(key * 0x9e3779b97f4a7c15U) >> 56];
    struct tally_entry *entry = *bucket;
    while (entry && entry->tally.key != key)
        entry = entry->same_bucket;
    if (entry)
        return entry;

    entry = malloc(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (struct tally_entry){.tally.key = key, .same_bucket = *bucket, .next = tallies->first};
    *bucket = tallies->first = entry;
    tallies->count++;
    return entry;
}

static void include_ranks(struct tally *tally, int ranks)
{
    if (ranks > 0 && (!tally->least_ranks || ranks < tally->least_ranks))
        tally->least_ranks = ranks;
    if (ranks > tally->most_ranks)
        tally->most_ranks = ranks;
}

struct tally_entry *tallies_add_call(struct tallies *tallies, const struct record *record)
{
    struct tally_entry *entry = tallies_find(tallies, tally_key(record));
    if (!entry) {
        tallies->unrecorded++;
        return NULL;
    }
    struct tally *tally = &entry->tally;
    tally->count++;
    tally->inexact += record->inexact;
    tally->bytes += (double)record->bytes;
    double seconds = record->left - record->entered - record->outside;
    tally->seconds += seconds;
    tally->squares += seconds * seconds;
    if (record->site)
        callers_add(&entry->callers, record->site, seconds);
    include_ranks(tally, record->ranks);
    return entry;
}

void tallies_merge(struct tallies *tallies, const struct tally *other)
{
    struct tally_entry *entry = tallies_find(tallies, other->key);
    if (!entry) {
        tallies->unrecorded += other->count;
        return;
    }
    struct tally *tally = &entry->tally;
    tally->count += other->count;
    tally->inexact += other->inexact;
    tally->bytes += other->bytes;
    tally->seconds += other->seconds;
    tally->squares += other->squares;
    for (int i = 0; i < other->sites.count; i++)
        sites_add(&tally->sites, &other->sites.of[i]);
    include_ranks(tally, other->least_ranks);
    include_ranks(tally, other->most_ranks);

    tally->sampled.count += other->sampled.count;
    tally->sampled.weight += other->sampled.weight;
    tally->sampled.seconds += other->sampled.seconds;
    tally->sampled.waiting += other->sampled.waiting;
    tally->sampled.skew += other->sampled.skew;
    tally->sampled.sure_seconds += other->sampled.sure_seconds;
    tally->sampled.sure_waiting += other->sampled.sure_waiting;
    const struct lateness *late = &other->sampled.late;
    for (int i = 0; i < late->count; i++)
        lateness_add(&tally->sampled.late, late->of[i].rank, late->of[i].seconds);
}

void tallies_copy(struct tallies *copy, const struct tallies *tallies)
{
    copy->unrecorded = tallies->unrecorded;
    for (const struct tally_entry *entry = tallies->first; entry; entry = entry->next) {
        struct tally_entry *twin = tallies_find(copy, entry->tally.key);
        if (twin) {
            twin->tally = entry->tally;
            twin->callers = entry->callers;
        } else {
            copy->unrecorded += entry->tally.count;
        }
    }
}

void tallies_name_sites(struct tallies *tallies)
{
    for (struct tally_entry *entry = tallies->first; entry; entry = entry->next)
        callers_name(&entry->callers, &entry->tally.sites);
}

static void name_row(struct report_row *row, uint64_t key)
{
    uint16_t algorithm = (uint16_t)(key >> ALGORITHM_AT);
    size_t beyond = (size_t)1 << (uint8_t)(key >> CLASS_AT);
    row->collective = (uint8_t)(key >> COLLECTIVE_AT);
    row->form = (uint8_t)(key >> FORM_AT);
    row->kind = (struct data_kind){(uint8_t)(key >> SPACING_AT), (uint8_t)(key >> OPERATION_AT)};
    row->bytes = (struct range){beyond / 2, beyond - 1};
    snprintf(row->algorithm, sizeof row->algorithm, "%s",
             algorithm == LOCAL ? "local" : algorithms[algorithm].name);
    snprintf(row->reason, sizeof row->reason, "%s", reason_text((uint8_t)(key >> REASON_AT)));
}

/* Estimates a row's waiting, skew and late ranks from its samples. The calls that were sure to be
 * sampled count as they are. The other samples give only the fraction of their time that was
 * waiting, and that fraction is applied to the rest of the row's time, which is known exactly. */
static void estimate_waiting(struct report_row *row, const struct tally *tally)
{
    double rest = fmax(tally->seconds - tally->sampled.sure_seconds, 0);
    double seconds = tally->sampled.seconds - tally->sampled.sure_seconds;
    double waiting = tally->sampled.waiting - tally->sampled.sure_waiting;
    double fraction = seconds > 0 ? fmin(fmax(waiting / seconds, 0), 1) : 0;
    row->sampled = tally->sampled.count;
    row->waiting = fmin(tally->sampled.sure_waiting + fraction * rest, tally->seconds);
    double scale = tally->sampled.waiting > 0 ? row->waiting / tally->sampled.waiting : 0;
    row->skew = tally->sampled.skew / tally->sampled.weight;
    const struct lateness *late = &tally->sampled.late;
    for (int i = 0; i < late->count; i++)
        lateness_add(&row->late, late->of[i].rank, late->of[i].seconds * scale);
}

static struct report_row row_of(const struct tally *tally)
{
    double mean = tally->seconds / (double)tally->count;
    struct report_row row = {
        .ranks = {(size_t)tally->least_ranks,
                  tally->most_ranks ? (size_t)tally->most_ranks : SIZE_MAX},
        .count = tally->count,
        .inexact = tally->inexact,
        .mean_bytes = tally->bytes / (double)tally->count,
        .seconds = tally->seconds,
        .spread_known = true,
        .spread = sqrt(fmax(tally->squares / (double)tally->count - mean * mean, 0)),
        .sites = tally->sites,
    };
    name_row(&row, tally->key);
    if (tally->sampled.count)
        estimate_waiting(&row, tally);
    return row;
}

static int by_key(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    return COMPARE(a->key, b->key);
}

bool tallies_to_report(const struct tallies *tallies, struct report *report)
{
    struct tally *sorted = calloc(tallies->count + 1, sizeof *sorted);
    report->rows = sorted ? calloc(tallies->count + 1, sizeof *report->rows) : NULL;
    report->count = 0;
    report->unrecorded = tallies->unrecorded;
    if (report->rows) {
        for (const struct tally_entry *entry = tallies->first; entry; entry = entry->next)
            if (entry->tally.count)
                sorted[report->count++] = entry->tally;
        qsort(sorted, report->count, sizeof *sorted, by_key);
        for (size_t i = 0; i < report->count; i++)
            report->rows[i] = row_of(&sorted[i]);
    }
    free(sorted);
    return report->rows != NULL;
}

void tallies_clear(struct tallies *tallies)
{
    for (struct tally_entry *entry = tallies->first, *next = NULL; entry; entry = next) {
        next = entry->next;
        free(entry->reservoir);
        free(entry);
    }
    *tallies = (struct tallies){0};
}

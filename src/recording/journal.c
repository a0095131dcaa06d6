/* Adds calls to a rank's journal, and keeps a reservoir of sampled calls for each row. */
#include "recording/journal.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stdlib.h>

/* A sampled call. See struct sample for the fields, and journal.h for the span. */
struct kept {
    uint64_t call;
    double entered, left, outside, span;
    int ranks;
};

/* The sample of one row: every call whose priority is below `threshold`. */
struct reservoir {
    size_t count, room;
    double threshold;
    struct kept calls[];
};

/* Returns the call's hash, as a number from 0 to 1, divided by its span. The calls with the lowest
 * values are kept. */
static double priority(const struct kept *kept)
{
    return (double)(int64_t)(kept->call >> 11) * 0x1p-53 / kept->span;
}

/* Creates a row's reservoir, or doubles its room. Most rows have few calls, so a reservoir starts
 * small. It stays as it is if a limit is reached or memory runs out. */
static void grow(struct journal *journal, struct tally_entry *entry)
{
    size_t had = entry->reservoir ? entry->reservoir->room : 0;
    size_t room = had ? 2 * had : 8;
    if (room > SAMPLES_A_ROW || journal->room + room - had > SAMPLES_A_RANK)
        return;
    struct reservoir *grown = realloc(entry->reservoir, sizeof *grown + room * sizeof(struct kept));
    if (!grown)
        return;
    if (!had)
        *grown = (struct reservoir){.threshold = INFINITY};
    grown->room = room;
    journal->room += room - had;
    entry->reservoir = grown;
}

/* Of a full reservoir's calls and the newcomer, drops the one with the highest priority value,
 * which becomes the threshold. This runs about room * ln(calls / room) times in all, so a heap
 * would gain nothing. */
static void replace_one(struct reservoir *reservoir, const struct kept *newcomer)
{
    struct kept *worst = NULL;
    reservoir->threshold = priority(newcomer);
    for (size_t i = 0; i < reservoir->count; i++)
        if (priority(&reservoir->calls[i]) > reservoir->threshold) {
            worst = &reservoir->calls[i];
            reservoir->threshold = priority(worst);
        }
    if (worst)
        *worst = *newcomer;
}

static void consider(struct journal *journal, struct tally_entry *entry, const struct kept *call)
{
    if (entry->reservoir && priority(call) >= entry->reservoir->threshold)
        return;
    if (!entry->reservoir || entry->reservoir->count == entry->reservoir->room)
        grow(journal, entry);
    struct reservoir *reservoir = entry->reservoir;
    if (reservoir && reservoir->count < reservoir->room)
        reservoir->calls[reservoir->count++] = *call;
    else if (reservoir)
        replace_one(reservoir, call);
}

void journal_add(struct journal *journal, const struct record *record)
{
    struct tally_entry *entry = tallies_add_call(&journal->tallies, record);
    /* A call that sends nothing waits for nobody, and says nothing of where the others are. */
    if (!entry || !record->algorithm || record->ranks < 2)
        return;
    double since = journal->last_return < record->entered ? journal->last_return : record->entered;
    journal->last_return = record->left;
    if (!record->communicator)
        return;
    struct kept call = {
        .call = scramble(scramble(record->communicator) + record->sequence),
        .entered = record->entered,
        .left = record->left,
        .outside = record->outside,
        .span = record->left - since + 1e-9,
        .ranks = record->ranks,
    };
    consider(journal, entry, &call);
}

size_t journal_samples(const struct journal *journal, int rank, struct sample *samples)
{
    size_t count = 0;
    for (const struct tally_entry *entry = journal->tallies.first; entry; entry = entry->next)
        for (size_t i = 0; entry->reservoir && i < entry->reservoir->count; i++) {
            const struct kept *kept = &entry->reservoir->calls[i];
            samples[count++] = (struct sample){
                .call = kept->call,
                .key = entry->tally.key,
                .entered = kept->entered,
                .left = kept->left,
                .outside = kept->outside,
                .chance = fmin(1, kept->span * entry->reservoir->threshold),
                .rank = rank,
                .ranks = kept->ranks,
            };
        }
    return count;
}

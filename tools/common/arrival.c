/* Parses arrival patterns, and computes each rank's delay in them. */
#include "common/arrival.h"

#include "base/arithmetic.h"
#include "text/words.h"

#include <limits.h>

static const char *const names[] = {"none",      "first_late", "last_late",  "half_late",
                                    "some_late", "ascending",  "descending", "random"};

bool arrival_parse(const char *text, struct arrival *arrival, struct error_message *error)
{
    struct word rest = word_of(text);
    int kind = word_find(rest, names, LENGTH(names));
    *arrival = (struct arrival){.kind = kind < 0 ? ARRIVAL_LISTED : (enum arrival_kind)kind};
    while (kind < 0 && rest.start) {
        size_t rank = 0;
        if (!word_parse_count(word_take(&rest, ","), INT_MAX, &rank))
            return error_set(
                error, "--arrival: unknown pattern '%s'; choose %s, or list the late ranks: 3,5",
                text, word_list_of(names, LENGTH(names)).text);
        if (arrival->listed == MOST_LATE_RANKS)
            return error_set(error, "--arrival: more than %d ranks", MOST_LATE_RANKS);
        arrival->late[arrival->listed++] = (int)rank;
    }
    return true;
}

static bool is_listed(const struct arrival *arrival, int rank)
{
    for (int i = 0; i < arrival->listed; i++)
        if (arrival->late[i] == rank)
            return true;
    return false;
}

double arrival_fraction(const struct arrival *arrival, int rank, int ranks, int round)
{
    if (arrival->kind == ARRIVAL_LISTED)
        return is_listed(arrival, rank);
    if (rank == 0)
        return arrival->kind == ARRIVAL_FIRST_LATE;
    switch (arrival->kind) {
    case ARRIVAL_LAST_LATE:
        return rank == ranks - 1;
    case ARRIVAL_HALF_LATE:
        return rank % 2;
    case ARRIVAL_SOME_LATE:
        return rank % 8 == 1;
    case ARRIVAL_ASCENDING:
        return (double)rank / (ranks - 1);
    case ARRIVAL_DESCENDING:
        return (double)(ranks - rank) / (ranks - 1);
    case ARRIVAL_RANDOM:
        return (double)(scramble_nth((uint64_t)round << 32 | (uint64_t)rank) >> 11) * 0x1p-53;
    default:
        return 0;
    }
}

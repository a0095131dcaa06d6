/* Allocates tag ranges from three tiers of long, middle and short ranges, with a bitmap for
 * each. */
#include "communicator/tags.h"

#include "base/arithmetic.h"
#include "communicator/job.h"
#include "engine/routes.h"
#include "host/message.h"

enum {
    TIERS = 3,
    MOST_LONG_RANGES = 32,
    MOST_MIDDLE_RANGES = 1024,
    MOST_SHORT_RANGES = 1 << 18
};
_Static_assert((int)SHORTEST_TAG_RANGE >= (int)FIRST_FREE_TAG,
               "the lowest range covers the housekeeping tags");

/* The ranges of one length. The long ones take the upper half of the tags, the middle ones the
 * quarter below that, and the short ones the lowest quarter. */
struct tier {
    int start, length, count;
    uint64_t *taken; /* a bit for each range */
};

static struct lock lock;
static uint64_t long_taken[1], middle_taken[MOST_MIDDLE_RANGES / 64];
/* The lowest range is never claimed, since it holds the fixed tags of host/message.h. */
static uint64_t short_taken[MOST_SHORT_RANGES / 64] = {1};
static int latest[TIERS]; /* the range after which each tier's next search begins */

static struct tier tier_at(int index)
{
    static const size_t most[] = {MOST_LONG_RANGES, MOST_MIDDLE_RANGES, MOST_SHORT_RANGES};
    uint64_t *const taken[] = {long_taken, middle_taken, short_taken};
    size_t half = power_of_two_above((size_t)job.highest_tag + 2) / 4;
    size_t tags = index ? half / 2 : half;
    size_t length = larger(tags / most[index], SHORTEST_TAG_RANGE);
    return (struct tier){index + 1 < TIERS ? (int)tags : 0, (int)length, (int)(tags / length),
                         taken[index]};
}

static int index_of_tier(int first)
{
    int index = 0;
    while (index + 1 < TIERS && first < tier_at(index).start)
        index++;
    return index;
}

/* Ranges are reused round-robin, so that a message left over from an erroneous call is unlikely to
 * match in the next context. */
int tags_claim(void)
{
    int first = 0;
    lock_take(&lock);
    for (int index = 0; index < TIERS && !first; index++) {
        struct tier tier = tier_at(index);
        for (int tries = 0; tries < tier.count && !first; tries++) {
            int range = latest[index] = (latest[index] + 1) & (tier.count - 1);
            if (!(tier.taken[range / 64] >> range % 64 & 1)) {
                tier.taken[range / 64] |= (uint64_t)1 << range % 64;
                first = tier.start + range * tier.length;
            }
        }
    }
    lock_release(&lock);
    return first;
}

void tags_return(int first)
{
    struct tier tier = tier_at(index_of_tier(first));
    int range = (first - tier.start) / tier.length;
    lock_take(&lock);
    tier.taken[range / 64] &= ~((uint64_t)1 << range % 64);
    lock_release(&lock);
}

int tags_length(int first)
{
    return tier_at(index_of_tier(first)).length;
}

void tags_go_on_from(int first)
{
    int index = index_of_tier(first);
    struct tier tier = tier_at(index);
    lock_take(&lock);
    latest[index] = (first - tier.start) / tier.length;
    lock_release(&lock);
}

/* Opens a race in a job, and picks its candidates from the predicted times. */
#include "race/candidates.h"

#include <math.h>

enum {
    MOST_BYTES_THAT_THE_HOST_COPIES = 8 * MIB
};

/* The host is worth racing because it may use hardware that choir cannot reach. But a race would
 * bring the host's bugs into the middle of a run, and those are in the calls with lists of counts
 * and in the neighbourhood collectives. The host also makes whole copies of a call's data, so the
 * size is limited. */
bool race_admits_host(const struct shape *shape)
{
    enum collective collective = shape->collective;
    if (shape->has_time_limit || shape->swaps || collective_has_lists(collective) ||
        collective_follows_edges(collective) || sizes_may_differ(shape))
        return false;
    size_t copies = collective == BCAST || collective == ALLGATHER  ? 0
                    : collective == GATHER || collective == SCATTER ? (size_t)shape->layout->ranks
                                                                    : 1;
    return copies * shape->bytes <= MOST_BYTES_THAT_THE_HOST_COPIES;
}

/* Enters a candidate if it has an algorithm, the race has room, and it gives the incumbent's
 * bits. */
static void enter(struct race *race, const struct shape *shape, struct prediction prediction)
{
    if (race->count < (race->rotates ? 2 : MOST_CANDIDATES) && prediction.algorithm &&
        predictions_give_same_bits(&race->candidates[0].prediction, &prediction, shape))
        race_enter(race, prediction);
}

static double seconds_of(const struct prediction *prediction, const struct shape *shape)
{
    return predict_one(prediction->algorithm, prediction->parameters, shape, NOMINAL_BLOCK).seconds;
}

/* Enters a candidate if its predicted time is within `limit` and differs from those of the
 * candidates so far. On few nodes many algorithms build the same schedule, and an equal predicted
 * time is how that shows. */
static void enter_if_new(struct race *race, const struct shape *shape, struct prediction prediction,
                         double limit)
{
    double seconds = seconds_of(&prediction, shape);
    for (int i = 0; i < race->count; i++)
        if (fabs(seconds_of(&race->candidates[i].prediction, shape) / seconds - 1) < 0.001)
            return;
    if (seconds <= limit)
        enter(race, shape, prediction);
}

/* Returns the collective's algorithm for ranks that arrive late, with its predicted time. The
 * result's `algorithm` is NULL if the collective has none. */
static struct prediction for_late_ranks(const struct shape *shape)
{
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++)
        if (a->collective == shape->collective && a->flags & FOR_LATE_RANKS)
            return (struct prediction){
                a, {0}, predict_one(a, (struct parameters){0}, shape, 0).seconds};
    return (struct prediction){0};
}

/* Enters the algorithm that would be best on the network `loggp`, if it would clearly beat the
 * `predicted` choice there. Only algorithms whose time on the job's own network is within `limit`
 * are considered. */
static void enter_best_for_network(struct race *race, const struct shape *shape,
                                   const struct prediction *predicted, struct loggp loggp,
                                   double limit)
{
    struct prediction ranked[MOST_PREDICTIONS];
    struct shape other = *shape;
    other.loggp = &loggp;
    int count = predict_all(&other, ranked), first = 0;
    while (first < count && seconds_of(&ranked[first], shape) > limit)
        first++;
    if (first < count && 1.05 * ranked[first].seconds < seconds_of(predicted, &other))
        enter_if_new(race, shape, ranked[first], limit);
}

/* Enters challengers from `ranked`, the predictions in order of time. First come the best ones for
 * three other networks, on which messages cost more, bytes cost more, and bytes cost less, each by
 * `factor`. Every third race leaves these out, to make room for the rest. Then come those near the
 * best prediction.
 *
 * The first race comes early in the life of a call class. Later races admit slower algorithms for
 * the other networks, and start at another place in `ranked`, so that other algorithms get a
 * chance. Where ranks do not know each other's sizes the predictions rest on a guessed size, which
 * may be far out, so the limit is wider. */
static void enter_schedules(struct race *race, const struct shape *shape,
                            const struct prediction *ranked, int count, unsigned earlier_races)
{
    double near = 1.5 * ranked->seconds, far = 4 * ranked->seconds,
           factor = earlier_races % 2 ? 64 : 8;
    near = collective_hides_sizes(shape->collective) ? far : near;
    const struct loggp *loggp = shape_loggp(shape);
    const struct loggp others[] = {loggp_scaled(*loggp, 1, factor), loggp_scaled(*loggp, factor, 1),
                                   loggp_scaled(*loggp, 1 / factor, 1)};
    for (size_t i = 0; i < LENGTH(others) && earlier_races % 3 < 2; i++)
        enter_best_for_network(race, shape, ranked, others[i],
                               earlier_races ? far : fmax(near, 2 * ranked->seconds));
    for (int i = 0; i + 1 < count; i++)
        enter_if_new(race, shape,
                     ranked[1 + (earlier_races / 3 + (unsigned)i) % (unsigned)(count - 1)], near);
}

/* Enters the one challenger for CHOIR_LEARN=rotate. Successive races go through every algorithm
 * that could ever enter, however slow, and through the parameters that each would have on other
 * networks. */
static void enter_next_in_turn(struct race *race, const struct shape *shape,
                               struct prediction host_candidate, unsigned earlier_races)
{
    struct prediction eligible[2 + MOST_PREDICTIONS] = {host_candidate, for_late_ranks(shape)};
    unsigned count = 2 + (unsigned)predict_all(shape, eligible + 2), lap = earlier_races / count;
    struct loggp loggp =
        loggp_scaled(*shape_loggp(shape), lap % 3 == 1 ? 64 : 1, lap % 3 == 2 ? 64 : 1);
    struct shape other = *shape;
    other.loggp = &loggp;
    predict_all(&other, eligible + 2);
    for (unsigned i = 0; i < count; i++)
        enter(race, shape, eligible[(earlier_races + i) % count]);
}

/* Estimates the time that a rank spends on one time reduction. It sends to at most `peers` ranks,
 * and receives from as many. */
static double time_reduction_seconds(const struct shape *shape)
{
    static const double bookkeeping = 2e-6;
    double peers = (double)smaller((size_t)shape->layout->ranks - 1, TIME_REDUCTION_RADIX - 1);
    return bookkeeping + 2 * peers * shape_loggp(shape)->overhead;
}

bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               struct race_options options)
{
    *race = (struct race){.ranks = shape->layout->ranks,
                          .rotates = options.rotates,
                          .time_reduction_seconds = time_reduction_seconds(shape),
                          .budget = options.budget};
    struct shape sized = *shape;
    sized.bytes = shape->bytes ? (size_t)1 << size_class(shape->bytes) : 0;
    bool on_team = is_on_team(shape);
    struct prediction host_candidate = {0}, ranked[MOST_PREDICTIONS];
    if (!options.bars_host && race_admits_host(&sized))
        host_candidate.algorithm = algorithm_find(shape->collective, "host");
    race_enter(race, incumbent);
    if (options.rotates && !on_team) {
        enter_next_in_turn(race, &sized, host_candidate, options.earlier_races);
    } else {
        *ranked = (struct prediction){.algorithm = algorithm_find(shape->collective, "shm")};
        int count = on_team ? 0 : predict_all(shape, ranked);
        enter(race, shape, *ranked);
        race->baseline = race->count - 1;
        race->wants_proof = options.wants_proof;
        enter(race, shape, host_candidate);
        if (!on_team) {
            enter_schedules(race, &sized, ranked, count, options.earlier_races);
            race->for_late_ranks = for_late_ranks(&sized);
        }
    }
    race->is_screening = race_has_host(race) || race->for_late_ranks.algorithm;
    return race->count > 1 || race->is_screening;
}

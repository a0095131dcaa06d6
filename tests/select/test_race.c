/* Tests races without MPI. The ranks are simulated, and a function gives the time of each call. */
#include "fixtures.h"

#include "base/arithmetic.h"
#include "race/candidates.h"
#include "race/outcomes.h"

#include <math.h>

enum {
    RANKS = 4
};

typedef double timing(const struct algorithm *algorithm, int rank, int call);

static struct race races[RANKS];
static int calls, host_calls, late_calls;
static uint64_t seed;

static double noise(int rank, int call)
{
    return (double)(scramble(seed + 64 * (uint64_t)call + (uint64_t)rank) >> 11) * 0x1p-53;
}

static void reduce_times(void)
{
    for (int rank = 1; rank < RANKS; rank++)
        race_times_add(&races->times, &races[rank].times);
    for (int rank = 1; rank < RANKS; rank++)
        races[rank].times = races->times;
}

static struct shape shape;
static struct race_options rules;
static double spent,
    usual; /* the mean rank's seconds so far, and the incumbent's for as many calls */

static void make_call(timing *seconds, bool races_it)
{
    const struct prediction *first = NULL;
    for (int rank = 0; rank < RANKS; rank++) {
        struct race *race = &races[rank];
        const struct prediction *prediction =
            races_it ? &race_next(race)->prediction : &race->candidates->prediction;
        first = rank ? first : prediction;
        assert_true(same_choice(first, prediction));
        double taken = seconds(prediction->algorithm, rank, calls);
        if (races_it && race->timed)
            race_record_time(race, taken, shape.bytes);
        spent += taken / RANKS;
        usual += seconds(race->candidates->prediction.algorithm, rank, calls) / RANKS;
    }
    calls++;
    host_calls += first->algorithm->runner == RUN_HOST;
    late_calls += !!(first->algorithm->flags & FOR_LATE_RANKS);
}

/* Runs one race, and returns the number of calls until the next. All ranks must run the same
 * candidate in every call. */
static uint32_t run_race(timing *seconds)
{
    struct prediction ranked[MOST_PREDICTIONS];
    predict_all(&shape, ranked);
    for (int rank = 0; rank < RANKS; rank++)
        assert_true(race_open(&races[rank], &shape, *ranked, rules));
    for (;;) {
        while (!race_stage_is_over(races))
            make_call(seconds, true);
        reduce_times();
        bool goes_on = race_judge(races);
        uint32_t pause = race_pause(races, !goes_on, 0);
        for (int rank = 1; rank < RANKS; rank++) {
            assert_int_equal(race_judge(&races[rank]), goes_on);
            assert_int_equal(race_pause(&races[rank], !goes_on, 0), pause);
        }
        if (!goes_on)
            return pause;
        for (size_t left = smaller(pause, 10000); left; left--)
            make_call(seconds, false);
    }
}

static void prepare(enum collective collective, enum arithmetic arithmetic)
{
    static struct layout *layout;
    layout = layout ? layout : layout_regular(RANKS, RANKS, false, NULL);
    shape = plain_shape(collective, layout, 256 * KIB);
    shape.arithmetic = arithmetic;
    rules = (struct race_options){.budget = FIRST_RACE_BUDGET};
    spent = usual = calls = host_calls = late_calls = 0;
}

/* Runs a first race for the collective, and returns the winner's name. */
static const char *run(enum collective collective, enum arithmetic arithmetic, timing *seconds)
{
    prepare(collective, arithmetic);
    run_race(seconds);
    return races->candidates[races->best].prediction.algorithm->name;
}

static double slow_host(const struct algorithm *algorithm, int rank, int call)
{
    return (algorithm->runner == RUN_HOST ? 3e-4 : 1e-4) * (1 + noise(rank, call) / 50);
}

static double fast_host(const struct algorithm *algorithm, int rank, int call)
{
    return (algorithm->runner == RUN_HOST ? 0.9e-4 : 1e-4) * (1 + noise(rank, call) / 20);
}

/* One call in eight loses a time slice. */
static double stray_delays(const struct algorithm *algorithm, int rank, int call)
{
    return (algorithm == races->candidates->prediction.algorithm ? 1e-4 : 1.3e-4) +
           (noise(rank, call) < 1.0 / 32 ? 4e-3 : 0);
}

/* The last rank is late. With an algorithm for late ranks only the root waits for it, and with any
 * other all ranks do. */
static double late_rank(const struct algorithm *algorithm, int rank, int call)
{
    (void)call;
    return algorithm->flags & FOR_LATE_RANKS ? 1.5e-4 + (rank ? 0 : 2e-3)
                                             : 1e-4 + (rank < RANKS - 1 ? 2e-3 : 0);
}

static double lies(const struct algorithm *algorithm, int rank, int call)
{
    (void)algorithm;
    const double values[] = {0, -5, 1e300, NAN, INFINITY, 1e-7, 1e-3, 1};
    return values[(int)(8 * noise(rank, call))];
}

static void a_slow_candidate_leaves_after_two_calls(void **state)
{
    (void)state;
    assert_string_not_equal(run(BCAST, 0, slow_host), "host");
    assert_int_equal(races->best, 0);
    assert_int_equal(host_calls, 2);
    assert_int_equal(late_calls, 0);
}

static void a_faster_host_wins_within_100_calls_unless_it_would_change_bits(void **state)
{
    (void)state;
    assert_string_equal(run(ALLGATHER, 0, fast_host), "host");
    assert_in_range(calls, 1, 75); /* the first ten and the time reductions take the rest */
    assert_true(race_compare(races, races->best, 0).gain > 1.05);
    assert_string_equal(run(ALLREDUCE, ARITHMETIC_INTEGER, fast_host), "host");
    run(ALLREDUCE, ARITHMETIC_EXACT, fast_host);
    assert_int_equal(host_calls, 0);
    run(ALLREDUCE, ARITHMETIC_ROUNDING, fast_host);
    assert_int_equal(host_calls, 0);
}

static void stray_delays_do_not_decide(void **state)
{
    (void)state;
    int upsets = 0;
    for (seed = 0; seed < 200 << 20; seed += 1 << 20) {
        run(BCAST, 0, stray_delays);
        upsets += races->best != 0;
    }
    assert_in_range(upsets, 0, 2);
}

static void habitual_lateness_does(void **state)
{
    (void)state;
    assert_string_equal(run(BCAST, 0, late_rank), "arrival_chain");
}

static void ranks_agree_whatever_their_clocks_say(void **state)
{
    (void)state;
    for (seed = 0; seed < 200 << 20; seed += 1 << 20) {
        run(BCAST, 0, lies);
        assert_in_range(races->candidates->rounds, 1, MOST_RACE_ROUNDS);
    }
}

static double slowdown;

static double slower_challengers(const struct algorithm *algorithm, int rank, int call)
{
    bool is_usual = algorithm == races->candidates->prediction.algorithm;
    return 1e-4 * (is_usual ? 1 : slowdown) * (1 + noise(rank, call) / 10);
}

/* The bound holds even if each race follows the last as soon as the budget allows. */
static void races_add_a_twentieth_after_the_first_round(void **state)
{
    (void)state;
    const double slowdowns[] = {1.02, 1.1, 1.19, 1.5, 1.9, 6, 100};
    for (size_t i = 0; i < LENGTH(slowdowns); i++) {
        slowdown = slowdowns[i];
        prepare(ALLGATHER, 0);
        double allowance = 1e-4 * (FIRST_RACE_BUDGET + 2 * (MOST_CANDIDATES - 1) * (slowdown - 1));
        for (; rules.earlier_races < 30; rules.earlier_races++) {
            uint32_t pause = run_race(slower_challengers);
            assert_true(spent <= 1.05 * usual + 1.1 * allowance);
            rules.budget = races->budget;
            while (pause--)
                make_call(slower_challengers, false);
        }
        assert_true(spent <= 1.055 * usual);
    }
}

static void a_short_sum_on_two_nodes_has_no_challenger(void **state)
{
    (void)state;
    struct layout *layout = layout_regular(2, 2, false, NULL);
    for (size_t bytes = 8; bytes <= KIB; bytes *= 2)
        for (unsigned earlier_races = 0; earlier_races < 12; earlier_races++) {
            struct shape sum = plain_shape(ALLREDUCE, layout, bytes);
            struct prediction ranked[MOST_PREDICTIONS];
            predict_all(&sum, ranked);
            assert_false(race_open(races, &sum, *ranked,
                                   (struct race_options){.earlier_races = earlier_races}));
        }
    layout_destroy(layout);
}

static double equal_but_noisy(const struct algorithm *algorithm, int rank, int call)
{
    (void)algorithm, (void)rank;
    return 1e-4 * (1 + noise(0, call));
}

static double twice_as_fast_host(const struct algorithm *algorithm, int rank, int call)
{
    return (algorithm->runner == RUN_HOST ? 0.5e-4 : 1e-4) * (1 + noise(rank, call) / 2);
}

static int proofs_in_200_races(timing *seconds)
{
    int proofs = 0;
    for (seed = 0; seed < 200 << 20; seed += 1 << 20) {
        prepare(ALLGATHER, 0);
        rules.wants_proof = true;
        run_race(seconds);
        proofs += race_compare(races, races->best, 0).is_proven;
    }
    return proofs;
}

static void noise_proves_nothing(void **state)
{
    (void)state;
    assert_int_equal(proofs_in_200_races(equal_but_noisy), 0);
    assert_int_equal(proofs_in_200_races(twice_as_fast_host), 200);
}

/* The baseline is too slow to be a finalist, and by too little for a proof. */
static void a_stage_has_room_for_the_finalists_and_the_baseline(void **state)
{
    (void)state;
    int most = 0;
    for (seed = 0; seed < 200 << 20; seed += 1 << 20) {
        struct race race = {.ranks = 1, .baseline = 1, .wants_proof = true};
        for (int radix = 2; race.count < MOST_CANDIDATES; radix++)
            race_enter(&race,
                       (struct prediction){algorithm_find(BCAST, "binomial"), {0, radix}, 0});
        for (calls = 0; !race_stage_is_over(&race) || race_judge(&race); calls++) {
            bool is_baseline = race_next(&race) == &race.candidates[1];
            if (!race.timed)
                continue;
            most = (int)larger((size_t)most, (size_t)(race.timed - race.times.turns));
            assert_in_range(most, 0, MOST_TURNS - 1);
            race_record_time(&race, (is_baseline ? 1.05e-4 : 1e-4) * (1 + noise(0, calls) / 4), 0);
        }
    }
    assert_int_equal(most, MOST_TURNS - 1);
}

static void only_a_proven_gain_at_known_sizes_makes_a_rule(void **state)
{
    (void)state;
    struct rule saved[2];
    struct outcome outcome = {.decision = {.gain = 2, .sizes_seen = {96, 100}}};
    assert_int_equal(outcome_rules(&outcome, saved), 0);
    outcome.decision.is_proven = true;
    assert_int_equal(outcome_rules(&outcome, saved), 1);
    assert_true(saved->origin == LEARNT && saved->bytes.least == 96 && saved->bytes.most == 100);
    outcome.decision.sizes_seen = (struct range){SIZE_MAX, 0};
    assert_int_equal(outcome_rules(&outcome, saved), 0);
}

static bool host_enters(enum collective collective, int nodes, size_t bytes, bool barred)
{
    struct layout *layout = layout_regular(32, nodes, false, NULL);
    shape = plain_shape(collective, layout, bytes);
    shape.arithmetic = ARITHMETIC_INTEGER;
    struct choice choice = select_algorithm(&(struct policy){0}, &shape);
    race_open(races, &shape, (struct prediction){choice.algorithm, choice.parameters, 0},
              (struct race_options){.bars_host = barred});
    layout_destroy(layout);
    /* The host must never run before the ranks have told each other whether they bar it. */
    assert_true(races->is_screening || !race_has_host(races));
    return race_has_host(races);
}

static void the_host_enters_only_for_one_size_that_it_may_copy(void **state)
{
    (void)state;
    for (enum collective c = 0; c < COLLECTIVES; c++) {
        bool has_one_size = !collective_has_lists(c) && !collective_follows_edges(c);
        assert_int_equal(host_enters(c, 4, 64, false), has_one_size);
        assert_int_equal(host_enters(c, 1, 64, false), has_one_size && !collective_pairs_ranks(c));
        assert_int_equal(host_enters(c, 4, 16 * MIB, false),
                         c == BARRIER || c == BCAST || c == ALLGATHER);
        assert_false(host_enters(c, 4, 64, true));
    }
    assert_false(host_enters(GATHER, 4, MIB, false));
}

static void in_rotation_every_candidate_wins(void **state)
{
    (void)state;
    struct layout *layout = layout_regular(8, 8, false, NULL);
    shape = plain_shape(BCAST, layout, 256 * KIB);
    struct prediction ranked[MOST_PREDICTIONS];
    int count = predict_all(&shape, ranked), different = 0;
    struct prediction winner = *ranked;
    bool has_won[256] = {0};
    for (unsigned earlier_races = 0; earlier_races < 2 * MOST_PREDICTIONS; earlier_races++) {
        assert_true(race_open(races, &shape, winner,
                              (struct race_options){earlier_races, .rotates = true}));
        while (!race_stage_is_over(races) || race_judge(races))
            if (race_next(races) && races->timed)
                race_record_time(races, 1e-4, shape.bytes);
        winner = races->candidates[races->best].prediction;
        different += !has_won[winner.algorithm - algorithms];
        has_won[winner.algorithm - algorithms] = true;
    }
    assert_int_equal(different, count + 2); /* and the host, and arrival_chain */
    layout_destroy(layout);
}

static void the_sign_test_has_the_binomial_bounds(void **state)
{
    (void)state;
    const struct algorithm *chain = algorithm_find(BCAST, "chain");
    double gains[] = {2, 2, 2, 2, 2, 0.5, 2, 2};
    assert_false(compare_gains(gains, 4, chain).clear);
    assert_true(compare_gains(gains, 5, chain).clear);
    assert_false(compare_gains(gains, 7, chain).clear);
    assert_true(compare_gains(gains, 8, chain).clear);
}

static void outcomes_are_bounded(void **state)
{
    (void)state;
    struct outcome outcome = {.races = 1};
    for (size_t i = 0; i < 4 * MOST_OUTCOMES; i++) {
        outcome.rule.ranks.least = i % 2 ? 0 : i;
        outcomes_merge(&outcome);
    }
    size_t count = 0;
    assert_int_equal(outcomes_list(&count)->races, 2 * MOST_OUTCOMES + 1);
    assert_int_equal(count, MOST_OUTCOMES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_candidate_leaves_after_two_calls),
        cmocka_unit_test(a_faster_host_wins_within_100_calls_unless_it_would_change_bits),
        cmocka_unit_test(races_add_a_twentieth_after_the_first_round),
        cmocka_unit_test(a_short_sum_on_two_nodes_has_no_challenger),
        cmocka_unit_test(noise_proves_nothing),
        cmocka_unit_test(only_a_proven_gain_at_known_sizes_makes_a_rule),
        cmocka_unit_test(a_stage_has_room_for_the_finalists_and_the_baseline),
        cmocka_unit_test(stray_delays_do_not_decide),
        cmocka_unit_test(habitual_lateness_does),
        cmocka_unit_test(ranks_agree_whatever_their_clocks_say),
        cmocka_unit_test(the_host_enters_only_for_one_size_that_it_may_copy),
        cmocka_unit_test(in_rotation_every_candidate_wins),
        cmocka_unit_test(the_sign_test_has_the_binomial_bounds),
        cmocka_unit_test(outcomes_are_bounded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

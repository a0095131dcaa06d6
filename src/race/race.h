/* A race finds the fastest of a few algorithms for one call class by timing them in turn (STAR-MPI:
 * Faraj, Yuan and Lowenthal 2006). A call class is a collective, a size class and a kind of
 * operation. A job runs races on the program's own calls, and `choir tune` on calls that it makes
 * itself.
 *
 * A race has up to six stages, and a stage has one or more rounds. In a round each candidate has
 * one turn of a few calls. After each stage the ranks reduce their times, and the candidates that
 * cannot win are eliminated. No decision rests on a rank's own times, only on the reduced times and
 * the count of calls, so all ranks agree whatever their clocks say. This module sends no messages:
 * its caller reduces the times.
 *
 * A budget limits the time that a race adds to the program. Its unit is the time of one call with
 * the incumbent, the algorithm that was in use when the race began. Each call of the class adds a
 * twentieth of a unit, and each stage is charged what it took beyond the incumbent's time. A race
 * pauses until its budget covers the next stage. */
#ifndef CHOIR_RACE_RACE_H
#define CHOIR_RACE_RACE_H

#include "race/sign_test.h"
#include "select/predict.h"

enum {
    MOST_CANDIDATES = 5,
    MOST_RACE_ROUNDS = 16,
    /* The most turns in a stage: four rounds of three finalists and a baseline. */
    MOST_TURNS = 16,
    /* The radix of the tree on which the ranks reduce their times. */
    TIME_REDUCTION_RADIX = 16,
    /* The budget with which a call class starts. */
    FIRST_RACE_BUDGET = 4,
    /* This many calls add one unit to the budget, which holds races to 5% of the time. */
    CALLS_PER_BUDGET_UNIT = 20
};

/* The measurements of one stage, which the ranks reduce with race_times_add(). */
struct race_times {
    /* The timed calls of one turn. `nanoseconds` and `bytes` are sums over the ranks; `slowest` and
     * `fastest` are the largest and the smallest `nanoseconds` of any one rank. */
    struct turn_times {
        int64_t nanoseconds, slowest, fastest, bytes;
    } turns[MOST_TURNS];
    /* Nonzero if some rank has made a call that the host is not trusted with, such as one in place,
     * with a derived datatype or of another size than the class's first. That keeps the host out of
     * the class's races: see note_if_unusual() in learning/learner.c. */
    int64_t bars_host;
};

struct race_candidate {
    /* The algorithm and its parameters. Once the candidate has run, `prediction.seconds` is a
     * measured time: the median of `seconds` below. */
    struct prediction prediction;
    bool is_out; /* it has been eliminated */
    /* For each round that it has run: its score, and the mean time of a call over the ranks. A
     * score is a time for each byte moved, so lower is better: see score_turn() in race.c. */
    float scores[MOST_RACE_ROUNDS], seconds[MOST_RACE_ROUNDS];
    int rounds;
};

/* The state of one race. It starts zeroed apart from `ranks`. race_enter() adds the candidates; in
 * a job, race_open() in race/candidates.h does that and sets the other fields. */
struct race {
    /* The number of candidates, and the index of the best one so far. Candidate 0 is the incumbent,
     * and the others are challengers. */
    int count, best;
    struct race_candidate candidates[MOST_CANDIDATES];
    /* An algorithm that gains only when ranks arrive at different times. It enters the race if the
     * screening shows that they arrive further apart than its predicted time. Its `algorithm` is
     * NULL if there is none, and after the screening. */
    struct prediction for_late_ranks;
    /* The index of the predicted choice. If `wants_proof` is set, that candidate is not eliminated
     * until the best one's gain over it is proven (see struct comparison). */
    int baseline;
    bool wants_proof;
    bool rotates; /* for tests: the only challenger wins, whatever its time */
    /* Whether the current stage is a screening, in which only the best candidate runs. Reducing its
     * times lets the ranks tell each other whether they bar the host before the host gets a call,
     * and shows whether some of them arrive late. */
    bool is_screening;
    /* Whether the stage that was judged last gave scores, which a screening does not. */
    bool has_scored;
    /* The index of the current stage, and the number of calls made in it so far. */
    int stage, calls;
    struct race_times times;
    /* Where the time of the call that race_next() last counted goes; NULL if that call is not
     * timed. */
    struct turn_times *timed;
    double time_reduction_seconds; /* the estimated cost of one time reduction to a rank */
    double budget;                 /* in calls of the incumbent; it may be negative */
    double first_cost;             /* what the first stage cost, in the unit of the budget */
    int ranks;
};

/* Adds a candidate, unless one with the same algorithm and parameters is there already. The caller
 * must not exceed MOST_CANDIDATES. */
void race_enter(struct race *race, struct prediction prediction);

/* Returns whether the host is a candidate and has not been eliminated. */
bool race_has_host(const struct race *race);

/* Returns whether all calls of the current stage have been made. From then on race_next() gives the
 * best candidate, until `times` have been reduced and race_judge() has been called. */
bool race_stage_is_over(const struct race *race);

/* Judges the stage that has ended, from `times`, which must have been reduced over all ranks.
 * Updates the best candidate, eliminates others and begins the next stage. Returns false if the
 * race is over. */
bool race_judge(struct race *race);

/* Returns how many calls must pass before the budget covers the next stage or, if the race
 * `is_over`, the first stage of the next race. The result is at least `least`, and what those calls
 * add to the budget is added at once. Call it after race_judge() or race_open(). */
uint32_t race_pause(struct race *race, bool is_over, uint32_t least);

/* Counts a call and returns the candidate that is to run it. Sets `timed` if the caller is to time
 * the call. */
const struct race_candidate *race_next(struct race *race);

/* Records how long a timed call took on this rank, and how many bytes this rank moved. `timed` must
 * not be NULL. */
void race_record_time(struct race *race, double seconds, size_t bytes);

/* Adds other ranks' times to `times`. The result does not depend on the order of the additions. */
void race_times_add(struct race_times *times, const struct race_times *others);

/* Compares `candidate`, as the challenger, with `other`, over the rounds that both have run. */
struct comparison race_compare(const struct race *race, int candidate, int other);

#endif

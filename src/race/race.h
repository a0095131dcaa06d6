/* A race between ways to make one kind of call (STAR-MPI: Faraj, Yuan and Lowenthal 2006). A job
 * runs it on the program's own calls, and `choir tune` on calls of its own.
 *
 * The candidates take turns, round after round. After each stage the ranks pool their times, and
 * the candidates that cannot win leave. Nothing here looks at a rank's own times, only at the
 * pooled ones and the count of calls, so ranks agree whatever their clocks say.
 *
 * Trials are paid for from a `credit`, in calls of the incumbent. Each call of the kind earns a
 * twentieth of one. A race pauses until it can afford its next stage. */
#ifndef CHOIR_RACE_RACE_H
#define CHOIR_RACE_RACE_H

#include "race/sign_test.h"
#include "select/predict.h"

enum {
    MOST_CANDIDATES = 5,
    MOST_RACE_ROUNDS = 16,
    MOST_TURNS = 16,    /* in a stage: four rounds of three finalists and a baseline */
    POOLING_RADIX = 16, /* of the tree on which the ranks pool their times */
    FIRST_RACE_CREDIT = 4,
    CALLS_THAT_EARN_ONE = 20
};

/* What the ranks pool after a stage, with race_times_add(). */
struct race_times {
    struct turn_times {
        int64_t nanoseconds, slowest, fastest, bytes;
    } turns[MOST_TURNS];
    int64_t bars_host; /* some rank has made a call that the host is not trusted with */
};

struct race_candidate {
    struct prediction prediction; /* `seconds` becomes the mean that was measured */
    bool is_out;
    float scores[MOST_RACE_ROUNDS], seconds[MOST_RACE_ROUNDS];
    int rounds;
};

/* Starts zeroed apart from `ranks`. Candidates come by race_enter(), and race/candidates.h sets the
 * rest. */
struct race {
    int count, leader; /* candidate 0 was the incumbent */
    struct race_candidate candidates[MOST_CANDIDATES];
    /* It enters if ranks come further apart than its predicted time. Else it has no algorithm. */
    struct prediction for_late_ranks;
    /* If it `wants_proof`, the `baseline` stays in until the leader's gain over it is proven. */
    int baseline;
    bool wants_proof;
    bool rotates; /* for tests: the one challenger wins */
    /* The leader has a stage to itself. That lets the ranks tell each other whether they bar the
     * host, and shows whether they come late. */
    bool screens;
    bool has_scored;  /* the stage that was judged last was no such */
    int stage, calls; /* of that stage so far */
    struct race_times times;
    struct turn_times *timed; /* that the call under prediction counts for, or NULL */
    double pooling_seconds;   /* what it costs a rank to pool the times */
    double credit;
    double first_cost; /* of its first stage */
    int ranks;
};

void race_enter(struct race *race, struct prediction prediction);

bool race_has_host(const struct race *race);

/* From here on the leader runs, until `times` have been pooled and the stage has been judged. */
bool race_stage_is_over(const struct race *race);

/* False once the race is over. */
bool race_judge(struct race *race);

/* After race_judge(): the calls to let pass before the next stage or, if it `is_over`, before the
 * next race. They are at least `least`, and what they earn goes to the credit. */
uint32_t race_pause(struct race *race, bool is_over, uint32_t least);

/* Counts a call and gives its candidate. */
const struct race_candidate *race_next(struct race *race);

/* After that call: how long it took on this rank, and how much this rank moved. */
void race_note(struct race *race, double seconds, size_t bytes);

/* Takes in the times of other ranks. The order makes no difference. */
void race_times_add(struct race_times *times, const struct race_times *others);

/* One candidate against another, in the rounds that both ran. */
struct comparison race_compare(const struct race *race, int candidate, int other);

#endif

/* A race on a program's own calls of one kind (STAR-MPI: Faraj, Yuan and Lowenthal 2006).
 *
 * The candidates take turns, round after round. After each stage the ranks pool their times, and
 * the candidates that cannot win leave. Nothing here looks at a rank's own times, only at the
 * pooled ones and the count of calls, so ranks agree whatever their clocks say. */
#ifndef CHOIR_SELECT_RACE_H
#define CHOIR_SELECT_RACE_H

#include "select/predict.h"

enum {
    MOST_CANDIDATES = 5,
    MOST_RACE_ROUNDS = 16,
    MOST_TURNS = 12 /* in a stage */
};

/* What the ranks pool after a stage, with race_times_add(). */
struct race_times {
    struct turn_times {
        int64_t nanoseconds, slowest, bytes;
    } turns[MOST_TURNS];
    int64_t bars_host; /* some rank has made a call that the host is not trusted with */
};

struct race_candidate {
    struct prediction prediction; /* `seconds` becomes the mean that was measured */
    bool is_out;
    float scores[MOST_RACE_ROUNDS], seconds[MOST_RACE_ROUNDS];
    int rounds;
};

struct race_rules {
    unsigned looks; /* the earlier races of the kind */
    bool bars_host;
    bool rotates; /* for tests: there is one challenger, another in each race, and it wins */
};

struct race {
    int count, leader; /* candidate 0 was the incumbent */
    struct race_candidate candidates[MOST_CANDIDATES];
    int ranks;
    bool rotates;
    /* Before the host runs, the leader has a stage of so many calls to itself. That lets the ranks
     * tell each other whether they bar the host. */
    bool screens;
    int screened_calls;
    int stage, calls; /* of that stage so far */
    int running;      /* candidates in it */
    struct race_times times;
    struct turn_times *timed; /* that the call under prediction counts for, or NULL */
};

/* Picks the candidates: the incumbent, the host, and predictions that would suit a somewhat
 * different network. False if the incumbent has no rival. */
bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               struct race_rules rules);

bool race_has_host(const struct race *race);

/* From here on the leader runs, until `times` have been pooled and the stage has been judged. */
bool race_stage_is_over(const struct race *race);

/* False once the race is over. */
bool race_judge(struct race *race);

/* Counts a call and gives its candidate. */
const struct race_candidate *race_next(struct race *race);

/* After that call: how long it took on this rank, and how much this rank moved. */
void race_note(struct race *race, double seconds, size_t bytes);

/* Takes in the times of other ranks. The order makes no difference. */
void race_times_add(struct race_times *times, const struct race_times *others);

/* How many times as fast one candidate was as another, in the rounds that both ran. */
double race_gain(const struct race *race, int candidate, int other);

#endif

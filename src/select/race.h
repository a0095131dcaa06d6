/* A race on a program's own calls of one kind (STAR-MPI: Faraj, Yuan and Lowenthal 2006).
 *
 * The entrants take turns, round after round. After each stage the ranks pool their times, and the
 * entrants that cannot win leave. Nothing here looks at a rank's own times, only at the pooled ones
 * and the count of calls, so ranks agree whatever their clocks say. */
#ifndef CHOIR_SELECT_RACE_H
#define CHOIR_SELECT_RACE_H

#include "select/predict.h"

enum {
    MOST_ENTRANTS = 5,
    MOST_RACE_ROUNDS = 16,
    MOST_TURNS = 12, /* in a stage */
    /* Calls between the start of a pooling and the one that needs its result, so that it holds up
     * no rank that is not this far ahead. */
    POOLING_SLACK = 4
};

/* Ranks pool these word by word with race_pool(). */
struct turn_times {
    int64_t nanoseconds, slowest, bytes;
};

struct race_entrant {
    struct prediction way; /* `seconds` becomes the mean that was measured */
    bool is_out;
    float scores[MOST_RACE_ROUNDS], seconds[MOST_RACE_ROUNDS];
    int rounds;
};

struct race {
    int count, leader; /* entrant 0 was the incumbent */
    struct race_entrant entrants[MOST_ENTRANTS];
    int ranks;
    int stage, calls; /* of that stage so far */
    int running;      /* entrants in it */
    struct turn_times turns[MOST_TURNS];
    struct turn_times *timed; /* that the call under way counts for, or NULL */
};

/* Picks the entrants: the incumbent, the host, and predictions that would suit a somewhat different
 * network. `looks` counts the earlier races. False if the incumbent has no rival. */
bool race_open(struct race *race, const struct shape *shape, struct prediction incumbent,
               unsigned looks);

enum race_duty {
    RACE_RUN,
    RACE_START_POOLING, /* of `turns`, in place */
    RACE_JUDGE          /* wait for the pooling and call race_judge() */
};

/* What is to be done before the next call. */
enum race_duty race_duty(const struct race *race);

/* False once the race is over. */
bool race_judge(struct race *race);

/* Counts a call and gives its entrant. */
const struct race_entrant *race_next(struct race *race);

/* After that call: how long it took on this rank, and how much this rank moved. */
void race_note(struct race *race, double seconds, size_t bytes);

/* Times add up, but the slowest rank's is kept below zero, where the least counts. */
static inline int64_t race_pool(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? (a < b ? a : b) : a + b;
}

/* How many times as fast one entrant was as another, in the rounds that both ran. */
double race_gain(const struct race *race, int entrant, int other);

#endif

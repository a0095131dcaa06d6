/* Holds trials of the copy methods, and chooses one from the times. See copying.h.
 *
 * The published times only guide a choice between methods that give the same result, so a stale
 * value costs at most some speed. */
#include "shm/copying.h"

#include "os/clock.h"
#include "shm/algorithms.h"
#include "shm/fetch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE_CLASSES = 13, /* from SHORTEST_LONG_POST to 8 MiB */
    CLASSES = (FAMILY_NEIGHBOR + 1) * SIZE_CLASSES,
    /* A method's first call finds the caches as the previous method left them, so it is not
     * timed. */
    CALLS_PER_METHOD = 1 + TIMED_CALLS,
    /* The calls of a copy class at which trials start. A trial costs about six calls' time. The
     * first waits until the cells have been touched, which takes fewer calls with long blocks. */
    FIRST_TRIAL = 32,
    FIRST_TRIAL_OF_LONG_BLOCKS = 2,
    LONG_BLOCK = 8 * LARGE_CELL,
    SECOND_TRIAL = 128,
    CALLS_BETWEEN_TRIALS = 512
};

/* Another method must beat THROUGH_CACHES by this factor. Single copy also leaves the writer's
 * buffer in the readers' caches, for which the program pays when it next writes there. */
static const float required_gain = 1.05F;

/* What this rank knows about one copy class. */
struct copy_class {
    uint32_t calls;
    /* Which call of a trial comes next, counted from 1; 0 outside a trial. */
    uint32_t trial_call;
    /* The method that won the last trial. */
    enum copy_method method;
    /* How many bytes the busiest reader reads for each byte that this rank posts. */
    float fan_in;
    /* The rank whose reading times are used. */
    int reader;
    /* Whether a trial is over and still has to be decided. */
    bool awaits_times;
    /* The position at which the last timed call ended. */
    uint64_t end;
};

/* Returns the entry of this rank's channel for the times of `class`. Classes share the entries, so
 * the times of any other class there are cleared. */
static struct copy_times *own_times(struct team *team, int class)
{
    struct copy_times *times = &team->own->copy_times[class % PUBLISHED_CLASSES];
    /* Relaxed: other ranks use the times only after they have seen this rank's `done` word advance,
     * and a stale time does no harm. */
    if (atomic_exchange_explicit(&times->class, class, memory_order_relaxed) != class)
        for (enum copy_method method = 0; method < COPY_METHODS; method++)
            for (int call = 0; call < TIMED_CALLS; call++)
                times->writing[method][call] = times->reading[method][call] = 0;
    return times;
}

/* Returns the seconds per byte that `rank` needed to read or to write with a method, or INFINITY if
 * it has published none. A disturbance only adds time, so the faster of the timed calls counts. */
static float seconds_of(const struct team *team, int rank, int class, enum copy_method method,
                        bool reads)
{
    const struct copy_times *times =
        &team->members[rank].channel->copy_times[class % PUBLISHED_CLASSES];
    float least = INFINITY;
    for (int call = 0; call < TIMED_CALLS && times->class == class; call++) {
        float seconds = (reads ? times->reading : times->writing)[method][call];
        least = seconds > 0 ? fminf(least, seconds) : least;
    }
    return least;
}

/* Returns the rank halfway round the team, whose core is likely to be as far away as any. */
static int opposite_of(const struct team *team, int rank)
{
    return (rank + team->size / 2) % team->size;
}

/* Decides a trial: takes the method that costs least between one writer and one reader. It does
 * nothing until those have got far enough to have published their times. */
static void decide(struct team *team, enum collective collective, size_t bytes)
{
    struct copy_class *class = team->copying.class;
    int index = (int)(class - team->copying.classes);
    /* Where all ranks write and read equally much, one that chose a different method would do the
     * most work. So they all go by the times of the same pair. */
    bool is_mutual = !collective_has_root(collective) && !collective_hides_sizes(collective) &&
                     collective_family(collective) != FAMILY_SCAN;
    int writer = is_mutual ? 0 : team->rank,
        reader = is_mutual ? opposite_of(team, 0) : class->reader;
    /* A reader has published its times once it has finished the last timed call. A writer publishes
     * only after that, so another rank's writing times are there once it has gone beyond it. */
    if (!team_was_read(team, class->end - !is_mutual, reader) ||
        (is_mutual && !team_was_read(team, class->end, writer)))
        return;
    float costs[COPY_METHODS];
    for (enum copy_method method = 0; method < COPY_METHODS; method++) {
        float writing = seconds_of(team, writer, index, method, false);
        float reading = class->fan_in * seconds_of(team, reader, index, method, true);
        /* In a rooted call, writer and reader work at the same time, except for one fragment.
         * With single copy the writer's time is its wait for the reader, so they overlap fully. */
        float overlap = !collective_has_root(collective) ? 0
                        : method == BY_SINGLE_COPY
                            ? 1
                            : 1 - 1 / (float)rounds_for(bytes, fragment_for(bytes));
        costs[method] =
            fmaxf(writing, reading) + (overlap < 1 ? (1 - overlap) * fminf(writing, reading) : 0);
    }
    costs[THROUGH_CACHES] /= required_gain;
    class->awaits_times = false;
    class->method = THROUGH_CACHES;
    for (enum copy_method method = 0; method < COPY_METHODS && costs[THROUGH_CACHES] < INFINITY;
         method++)
        class->method = costs[method] < costs[class->method] ? method : class->method;
}

/* Trials depend only on the count and size of the calls. So all writers of a reduction hold theirs
 * together, and a reader that folds their posts at once times a single method. */
static bool is_time_for_trial(uint32_t calls, size_t bytes)
{
    return calls == (bytes >= LONG_BLOCK ? FIRST_TRIAL_OF_LONG_BLOCKS : FIRST_TRIAL) ||
           calls == SECOND_TRIAL || calls % CALLS_BETWEEN_TRIALS == 0;
}

/* Sets the method and the mark for the next call of a trial. The trial goes through the methods
 * backwards from `last`, so that THROUGH_CACHES is the least likely to meet cold pages. */
static void continue_trial(struct copying *copying, struct copy_class *class, enum copy_method last)
{
    class->trial_call = (uint32_t)larger(class->trial_call,
                                         (size_t)(COPY_METHODS - 1 - last) * CALLS_PER_METHOD + 1);
    uint32_t call = class->trial_call - 1;
    copying->method = (enum copy_method)(COPY_METHODS - 1 - call / CALLS_PER_METHOD);
    copying->mark =
        (struct copy_mark){(uint8_t)(class - copying->classes), (uint8_t)copying->method,
                           (uint8_t)(call % CALLS_PER_METHOD)};
    class->awaits_times = ++class->trial_call > COPY_METHODS * CALLS_PER_METHOD;
    class->trial_call *= !class->awaits_times;
}

/* Sets the method for a call: the next one on trial, or else the class's winner. */
static void choose(struct team *team, enum collective collective, size_t bytes,
                   bool allows_single_copy)
{
    struct copying *copying = &team->copying;
    size_t size = smaller(log2_above(bytes) - log2_above(SHORTEST_LONG_POST), SIZE_CLASSES - 1);
    struct copy_class *class = copying->class =
        &copying->classes[(size_t)collective_family(collective) * SIZE_CLASSES + size];
    if (class->awaits_times)
        decide(team, collective, bytes);
    if (is_time_for_trial(++class->calls, bytes))
        *class = (struct copy_class){
            class->calls, 1, class->method, 1, opposite_of(team, team->rank), false, 0};
    if (class->trial_call)
        continue_trial(copying, class,
                       allows_single_copy        ? BY_SINGLE_COPY
                       : bytes > SHORTEST_STRING ? BY_STRING_MOVES
                                                 : AROUND_CACHES);
    else
        copying->method =
            class->method != BY_SINGLE_COPY || allows_single_copy ? class->method : THROUGH_CACHES;
}

void copying_begin(struct team *team, enum collective collective, size_t bytes,
                   bool allows_single_copy)
{
    struct copying *copying = &team->copying;
    if (!copying->classes && !(copying->classes = calloc(CLASSES, sizeof *copying->classes)))
        return;
    allows_single_copy =
        allows_single_copy && bytes >= SHORTEST_SINGLE_COPY && fetch_uses_kernel(team->node);
    /* Where ranks take turns on the cores, nothing is timed. A lone writer then uses single copy
     * for long blocks, since it would otherwise have to give up its core each time its ring is
     * full. */
    enum family family = collective_family(collective);
    bool writes_alone = family == FAMILY_BCAST || family == FAMILY_SCATTER;
    if (team->node->oversubscribed)
        copying->method = allows_single_copy && writes_alone && bytes > RING_BYTES ? BY_SINGLE_COPY
                                                                                   : THROUGH_CACHES;
    else
        choose(team, collective, bytes, allows_single_copy);
    copying->mark.method = (uint8_t)copying->method;
    copying->is_active = copying->method != THROUGH_CACHES || copying->mark.timed_call;
    copying->seconds = 0;
    copying->posted_before = team->bytes_posted;
    copying->read_before = team->bytes_read;
}

/* Estimates `fan_in` for a call in which this rank has posted `posted` bytes. */
static float fan_in_of(const struct team *team, enum family family, float posted)
{
    float others = (float)(team->size - 1);
    float read = (float)(team->bytes_read - team->copying.read_before);
    return family == FAMILY_GATHER || family == FAMILY_REDUCE ? others
           : family == FAMILY_SCATTER                         ? 1 / others
                                                              : fmaxf(read / posted, 1);
}

void copying_end(struct team *team)
{
    struct copying *copying = &team->copying;
    struct copy_class *class = copying->class;
    float posted = (float)(team->bytes_posted - copying->posted_before);
    if (copying->mark.timed_call && copying->seconds > 0 && posted > 0) {
        own_times(team, copying->mark.class)
            ->writing[copying->method][copying->mark.timed_call - 1] =
            (float)copying->seconds / posted;
        class->fan_in = fan_in_of(team, (enum family)(copying->mark.class / SIZE_CLASSES), posted);
    }
    if (copying->mark.timed_call)
        class->end = team->next;
    copying->is_active = false;
    copying->method = THROUGH_CACHES;
    copying->mark.method = THROUGH_CACHES;
    copying->mark.timed_call = 0;
}

/* Reads the clock after a full fence, because a store is done only once it has left the core. */
static double fenced_clock(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    return clock_seconds();
}

void copying_start_post(struct team *team)
{
    team_stop_timing(team);
    team->copying.started = fenced_clock();
}

void copying_stop_post(struct team *team, int readers)
{
    team->copying.seconds += fenced_clock() - team->copying.started;
    if (readers >= 0)
        team->copying.class->reader = readers;
}

void copying_start_read(struct team *team, struct copy_mark mark, size_t bytes)
{
    struct timed_reads *reads = &team->copying.reads;
    team_stop_timing(team);
    if (reads->call != team->next || memcmp(&reads->mark, &mark, sizeof mark) != 0)
        *reads = (struct timed_reads){mark, team->next, .bytes = 0};
    reads->bytes += bytes;
    reads->is_running = true;
    reads->started = fenced_clock();
}

void copying_stop_read(struct team *team)
{
    struct timed_reads *reads = &team->copying.reads;
    reads->seconds += fenced_clock() - reads->started;
    reads->is_running = false;
    if (reads->bytes)
        own_times(team, reads->mark.class)
            ->reading[reads->mark.method][reads->mark.timed_call - 1] =
            (float)(reads->seconds / (double)reads->bytes);
}

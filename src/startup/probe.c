/* Times messages between two ranks, within a small budget of time. A rank may lose its core
 * at any moment. So it reads the clock on every turn of a wait, counts a long gap between two
 * readings as time away from the core, and distrusts a sample that has much of that. */
#include "startup/probe.h"

#include "host/message.h"
#include "host/simulator.h"
#include "recording/record.h"
#include "startup/startup.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

enum {
    BURST = 8, /* the most messages that are sent at once */
    SHORTEST_PROBE = 2 * KIB,
    LONGEST_PROBE = 512 * KIB
};

/* A pair goes on starting probes for `least_budget` seconds, or for so many latencies if that is
 * longer. */
static const double least_budget = 12e-3, latencies_in_budget = 40;

struct sample {
    double seconds;
    double away; /* for how long of that a rank may have been without its core */
};

struct pair {
    int peer;
    char *buffers;
    double budget;       /* the seconds that are left */
    bool is_busy;        /* whether any sample had time away */
    double last_reading; /* this rank's last reading of the clock */
    double away;         /* this rank's time without its core since the last sample */
    double posting;      /* the time of this rank's quickest send in the last sample */
    double least_away;   /* a shorter gap between two readings may be the host's own work */
};

/* Reads the clock, and returns the time since the last reading. A long gap is added to `away`. */
static double read_clock(struct pair *pair)
{
    double now = record_clock(), gap = now - pair->last_reading;
    pair->away += gap > pair->least_away ? gap : 0;
    pair->last_reading = now;
    return gap;
}

static void await(struct pair *pair, MPI_Request *request)
{
    if (SIMULATED) { /* Polling costs simulated time, and a rank always has its core. */
        host.Wait(request, MPI_STATUS_IGNORE);
        pair->last_reading = record_clock();
        return;
    }
    for (int done = false; !host.Test(request, &done, MPI_STATUS_IGNORE) && !done;) {
        sched_yield();
        read_clock(pair);
    }
    read_clock(pair);
}

/* Exchanges `count` messages of `bytes` each way. Returns the time of this rank's quickest send. */
static double exchange(struct pair *pair, const void *out, char *in, size_t bytes, int count)
{
    static const double below_a_time_slice = 1e-3, slowest_copy = 1e9;
    MPI_Request requests[2 * BURST];
    pair->least_away = below_a_time_slice + (double)bytes * count / slowest_copy;
    for (int i = 0; i < count; i++)
        message_receive(in + i * (ptrdiff_t)bytes, bytes, pair->peer, TAG_MEASURE, &requests[i]);
    read_clock(pair);
    double posting = INFINITY;
    for (int i = 0; i < count; i++) {
        message_send(out, bytes, pair->peer, TAG_MEASURE, false, &requests[count + i]);
        posting = fmin(posting, read_clock(pair));
    }
    for (int i = 0; i < 2 * count; i++)
        await(pair, &requests[i]);
    return posting;
}

/* Times one exchange, and keeps the sample in `best` if it is the quickest so far. The time is the
 * mean of the two ranks': the one that starts first takes longer by as much as the other takes
 * less. */
static void take_sample(struct pair *pair, size_t bytes, int count, struct sample *best)
{
    double start = pair->last_reading;
    pair->posting = exchange(pair, pair->buffers, pair->buffers + LONGEST_PROBE, bytes, count);
    struct sample own = {pair->last_reading - start, pair->away}, theirs;
    pair->away = 0;
    exchange(pair, &own, (char *)&theirs, sizeof own, 1);
    double seconds = (own.seconds + theirs.seconds) / 2;
    pair->budget -= fabs(seconds);
    pair->is_busy |= own.away + theirs.away > 0;
    if (seconds < best->seconds)
        *best = (struct sample){seconds, fmax(own.away, theirs.away)};
}

/* Takes two samples, since the first may have to set up buffers or open a congestion window. */
static struct sample best_of_two(struct pair *pair, size_t bytes)
{
    struct sample best = {INFINITY, 0};
    take_sample(pair, bytes, 1, &best);
    take_sample(pair, bytes, 1, &best);
    return best;
}

static bool is_undisturbed(struct sample sample, double seconds)
{
    return seconds > 0 && 2 * sample.away <= seconds;
}

/* Makes the connection, and sets `result->time` if an undisturbed sample was had. Returns the time
 * of an empty message, however disturbed. In this file a message of 8 bytes counts as empty. */
static double open_pair(struct pair *pair, int peer, struct probe_result *result)
{
    enum {
        FURTHER_PINGS = 4
    };
    *pair = (struct pair){peer, startup_allocate(2, LONGEST_PROBE), .budget = least_budget};
    exchange(pair, pair->buffers, pair->buffers + LONGEST_PROBE, 8, 1);
    pair->away = 0;
    struct sample empty = best_of_two(pair, 8);
    for (int i = 0; i < FURTHER_PINGS && pair->budget > least_budget / 2; i++)
        take_sample(pair, 8, 1, &empty);
    struct sample calm = empty;
    for (int i = 0; i < 2 && !is_undisturbed(calm, calm.seconds); i++) {
        calm.seconds = INFINITY;
        take_sample(pair, 8, 1, &calm);
    }
    result->time = is_undisturbed(calm, calm.seconds) ? fmin(calm.seconds, empty.seconds) : 0;
    pair->budget = fmax(pair->budget, latencies_in_budget * result->time);
    return empty.seconds;
}

/* Returns the overhead of a message. Each further message of a burst costs a rank one send and one
 * receive. On a distant network the latency's jitter hides that, and then the time to post a send
 * must do. */
static double time_overhead(struct pair *pair, double empty)
{
    struct sample burst = {INFINITY, 0};
    take_sample(pair, 8, BURST, &burst);
    if (burst.seconds < 2 * empty || empty == 0)
        return pair->posting;
    take_sample(pair, 8, BURST, &burst);
    return burst.away > 0 ? pair->posting
                          : fmax(pair->posting, (burst.seconds - empty) / (2 * (BURST - 1)));
}

/* Measures the time for a byte, as the slope between two message lengths. The slope counts only
 * where the longer message takes far more extra time than a rendezvous handshake, a further round
 * trip or a lost time slice could explain. */
static void time_bytes(struct pair *pair, double empty, struct probe_result *result)
{
    static const double slowest_link = 12.5e6, least_rise = 600e-6;
    size_t bytes = SHORTEST_PROBE, shorter = 0;
    while (16 * bytes <= LONGEST_PROBE && (double)bytes / slowest_link < result->time / 2)
        bytes *= 4;
    for (double before = empty; bytes <= LONGEST_PROBE && pair->budget > 0; bytes *= 4) {
        struct sample sample = best_of_two(pair, bytes);
        /* On a busy node the kernel too may wait for a core, which no rank sees. */
        for (int i = 0; i < 2 && pair->is_busy && sample.seconds < least_budget / 2; i++)
            take_sample(pair, bytes, 1, &sample);
        double rise = sample.seconds - before;
        result->byte_at_most = fmax(sample.seconds - empty, sample.seconds / 8) / (double)bytes;
        /* Hosts use a rendezvous for both of the longest two lengths, so less of a rise will do. */
        double needed_rise = bytes == LONGEST_PROBE ? 2.5 * empty : fmax(least_rise, 5 * empty);
        if (rise >= needed_rise && is_undisturbed(sample, rise)) {
            result->byte = fmin(rise / (double)(bytes - shorter), result->byte_at_most);
            result->slope_bytes = bytes;
            return;
        }
        before = sample.seconds, shorter = bytes;
    }
}

/* Returns whether so many bytes are clearly faster as `count` messages than as one, whose best
 * sample goes to `whole`. A gain must last through several tries, since one disturbed exchange
 * could feign it. */
static bool gains_by_splitting(struct pair *pair, size_t bytes, int count, struct sample *whole)
{
    enum {
        TRIES = 8
    };
    static const double clear_gain = 0.85;
    struct sample split = *whole = (struct sample){INFINITY, 0};
    for (int tries = 0; tries < TRIES; tries++) {
        if (pair->budget <= 0)
            return false;
        take_sample(pair, bytes, 1, whole);
        take_sample(pair, bytes / (size_t)count, count, &split);
        if (tries > 1 && split.seconds >= clear_gain * whole->seconds)
            return false;
    }
    return true;
}

/* Looks for the length from which the host makes a rendezvous handshake before it sends. The search
 * ends once a message takes much longer than an empty one, since a handshake then no longer
 * matters. */
static void find_eager_limit(struct pair *pair, double empty, struct probe_result *result)
{
    enum {
        MOST_LATENCIES = 10,
        FEWEST_SAMPLES = 16
    };
    struct sample whole = {0};
    pair->budget = FEWEST_SAMPLES * empty < least_budget / 2 ? least_budget / 2 : 0;
    for (int i = 0; i < SPLIT_PROBES && !result->halves && whole.seconds < MOST_LATENCIES * empty;
         i++) {
        size_t bytes = (size_t)SHORTEST_SPLIT << i;
        if (gains_by_splitting(pair, bytes, 2, &whole)) {
            result->halves = 1U << i;
            result->quarters = gains_by_splitting(pair, 2 * bytes, 4, &whole) ? 1U << i : 0;
        }
    }
}

struct probe_result probe_near(int peer, bool times_bytes)
{
    struct pair pair;
    struct probe_result result = {0};
    double empty = open_pair(&pair, peer, &result);
    result.overhead = time_overhead(&pair, result.time);
    if (times_bytes)
        time_bytes(&pair, empty, &result);
    find_eager_limit(&pair, empty, &result);
    free(pair.buffers);
    return result;
}

struct probe_result probe_far(int peer, size_t slope_bytes)
{
    struct pair pair;
    struct probe_result result = {0};
    size_t bytes;
    double empty = open_pair(&pair, peer, &result);
    exchange(&pair, &slope_bytes, (char *)&bytes, sizeof bytes, 1);
    if ((bytes = smaller(bytes, slope_bytes))) {
        struct sample sample = best_of_two(&pair, bytes);
        if (is_undisturbed(sample, sample.seconds - empty))
            result.byte_at_most = (sample.seconds - empty) / (double)bytes;
    }
    free(pair.buffers);
    return result;
}

/* Measures the network once, at start-up. One rank of each node exchanges messages with a neighbour
 * and then with a node half the job away, all pairs at once. So the time does not grow with the
 * job, and the far exchange shows how thin the upper links are. With CHOIR_LEARN=0 only the
 * eager limit is sought, which then changes no choice. */
#include "base/arithmetic.h"
#include "base/speed.h"
#include "host/message.h"
#include "lifecycle/startup.h"
#include "reduce/environment.h"
#include "report/record.h"

#include <math.h>
#include <stdlib.h>

enum {
    BURST = 8,
    PINGS = 3,
    SHORTEST_PROBE = 2 * KIB,
    LONGEST_PROBE = 512 * KIB,
    STEPS_OF_A_DOUBLING = 256,
    SHORTEST_CUT = 4 * KIB,
    CUT_PROBES = 6 /* the doublings from there on that may be the first to need a handshake */
};

/* Seconds. A probe that takes this long tells enough, and a pair starts nothing after the second.
 */
static const double telling = 300e-6, most_for_a_pair = 12e-3;

enum figure {
    OVERHEAD,
    NEAR_TIME,
    FAR_TIME,
    NEAR_BYTE,
    FAR_BYTE,
    FIGURES
};

/* Logarithms in fixed point, so that their sum is the same on every rank. */
struct findings {
    int64_t logarithms[FIGURES], counts[FIGURES];
    /* The pairs that gained by cutting a probe in two, and by cutting the next in four. */
    int64_t halves[CUT_PROBES], quarters[CUT_PROBES];
};

struct pair {
    int peer;
    char *out, *in;
    double deadline;
    bool goes_on;          /* both ranks want to */
    bool votes, both_vote; /* this rank in its next message; both in their last */
    double posting;
};

/* Each message says whether its sender wants another, and has its vote. */
static void exchange(struct pair *pair, size_t bytes, int count)
{
    MPI_Request requests[2 * BURST];
    *pair->out = (char)(record_clock() < pair->deadline);
    pair->out[1] = (char)pair->votes;
    for (int i = 0; i < count; i++)
        message_receive(pair->in + i * (ptrdiff_t)bytes, bytes, pair->peer, TAG_MEASURE,
                        &requests[i]);
    double start = record_clock();
    for (int i = 0; i < count; i++)
        message_send(pair->out, bytes, pair->peer, TAG_MEASURE, false, &requests[count + i]);
    pair->posting = (record_clock() - start) / count;
    for (int i = 0; i < 2 * count; i++)
        startup_wait(&requests[i]);
    pair->goes_on = *pair->out && *pair->in;
    pair->both_vote = pair->out[1] && pair->in[1];
}

/* One rank may be ahead by a whole exchange, so two are timed together. 0 if time is up. */
static double time_exchange(struct pair *pair, size_t bytes, int count)
{
    double start = record_clock();
    for (int i = 0; i < 2; i++) {
        if (!pair->goes_on)
            return 0;
        exchange(pair, bytes, count);
    }
    return (record_clock() - start) / 2;
}

static void note(struct findings *findings, enum figure figure, double value)
{
    if (value > 0 && value < INFINITY) {
        findings->logarithms[figure] = llround(STEPS_OF_A_DOUBLING * log2(value));
        findings->counts[figure] = 1;
    }
}

/* Whether both ranks find so many bytes clearly faster as `count` messages. A gain must last
 * through several tries, since one disturbed exchange could feign it. */
static bool gains_by_cutting(struct pair *pair, size_t bytes, int count, double *seconds)
{
    enum {
        TRIES = 5
    };
    static const double clear_gain = 0.85;
    double cut = INFINITY;
    *seconds = INFINITY;
    for (int tries = 0; tries < TRIES && pair->goes_on; tries++) {
        *seconds = fmin(*seconds, time_exchange(pair, bytes, 1));
        cut = fmin(cut, time_exchange(pair, bytes / (size_t)count, count));
        if (!tries || !pair->goes_on) /* the first may have had buffers to set up */
            continue;
        pair->votes = cut < clear_gain * *seconds;
        exchange(pair, 8, 1);
        if (!pair->both_vote)
            return false;
    }
    return pair->goes_on;
}

/* Looks for the length from which the host shakes hands before it sends. Once a message takes much
 * longer than an empty one, a handshake no longer matters. */
static void find_eager_limit(struct pair *pair, double empty, struct findings *findings)
{
    enum {
        MOST_LATENCIES = 10
    };
    for (int probe = 0; probe < CUT_PROBES && pair->goes_on; probe++) {
        size_t bytes = (size_t)SHORTEST_CUT << probe;
        double seconds;
        if (gains_by_cutting(pair, bytes, 2, &seconds)) {
            findings->halves[probe] = 1;
            findings->quarters[probe] = gains_by_cutting(pair, 2 * bytes, 4, &seconds);
            return;
        }
        pair->votes = seconds < MOST_LATENCIES * empty;
        if (pair->goes_on)
            exchange(pair, 8, 1);
        if (!pair->both_vote)
            return;
    }
}

static void measure_pair(struct pair pair, bool far, struct findings *findings)
{
    pair.deadline = INFINITY;
    exchange(&pair, 8, 1); /* which may have to connect */
    pair.deadline = record_clock() + most_for_a_pair;
    double empty = INFINITY;
    for (int i = 0; i < PINGS && pair.goes_on; i++) {
        double seconds = time_exchange(&pair, 8, 1);
        empty = seconds > 0 ? fmin(empty, seconds) : empty;
    }
    note(findings, far ? FAR_TIME : NEAR_TIME, empty);
    if (!far && pair.goes_on) {
        exchange(&pair, 8, BURST);
        note(findings, OVERHEAD, pair.posting);
    }
    for (size_t bytes = SHORTEST_PROBE; bytes <= LONGEST_PROBE && job.settings.learn; bytes *= 4) {
        double seconds = time_exchange(&pair, bytes, 1);
        note(findings, far ? FAR_BYTE : NEAR_BYTE,
             fmax(seconds - empty, seconds / 2) / (double)bytes);
        pair.deadline = seconds > telling + empty ? -INFINITY : pair.deadline;
        if (pair.goes_on)
            exchange(&pair, 8, 1);
    }
    if (far)
        return;
    pair.deadline = record_clock() + most_for_a_pair / 2;
    exchange(&pair, 8, 1);
    find_eager_limit(&pair, empty, findings);
}

static void measure_node(const struct layout *layout, struct findings *findings)
{
    int place = layout->order_of[layout->node_of[job.rank]], half = layout->nodes / 2;
    char *buffers = startup_allocate(2, LONGEST_PROBE);
    const int others[] = {place ^ 1, place < half ? place + half : place - half};
    for (int far = 0; far <= (half > 1 && job.settings.learn) && place < 2 * half; far++) {
        int peer = layout_lowest_rank(layout, layout->node_in_order[others[far]]);
        measure_pair((struct pair){peer, buffers, buffers + LONGEST_PROBE, .goes_on = true}, far,
                     findings);
    }
    free(buffers);
}

/* The geometric mean, by arithmetic that gives the same bits on any processor. */
static double agreed(const struct findings *findings, enum figure figure, double otherwise)
{
    if (!findings->counts[figure])
        return otherwise;
    double steps = floor((double)findings->logarithms[figure] / (double)findings->counts[figure]);
    double doublings = floor(steps / STEPS_OF_A_DOUBLING), value = 1, root = 2;
    for (int rest = (int)(steps - doublings * STEPS_OF_A_DOUBLING), bit = STEPS_OF_A_DOUBLING / 2;
         bit; bit /= 2) {
        root = sqrt(root);
        value *= rest & bit ? root : 1;
    }
    return ldexp(value, (int)doublings);
}

/* By the majority of the pairs. */
static struct eager_cut agreed_cut(const struct findings *findings)
{
    for (int probe = 0; probe < CUT_PROBES; probe++) {
        size_t bytes = (size_t)SHORTEST_CUT << probe;
        int64_t half = findings->counts[NEAR_TIME] / 2;
        if (findings->halves[probe] > half)
            return (struct eager_cut){bytes, findings->quarters[probe] > half ? 2 * bytes : bytes};
    }
    return (struct eager_cut){0, 0};
}

NEVER_INLINE struct loggp loggp_of(const struct findings *findings, const struct layout *layout)
{
    enum {
        TELLING_TAPER = 3,
        LONGEST_BURST = 64 * KIB
    };
    double near = agreed(findings, NEAR_TIME, most_for_a_pair),
           far = agreed(findings, FAR_TIME, near);
    double overhead = fmin(agreed(findings, OVERHEAD, near), near / 2);
    double byte = agreed(findings, NEAR_BYTE, near / SHORTEST_PROBE);
    double taper = fmax(agreed(findings, FAR_BYTE, byte) / byte, 1);
    struct loggp loggp = {
        fmax(far, near) - 2 * overhead, near - 2 * overhead, overhead, 1 / byte, 1 / byte, 0,
        reference_loggp.eager_limit};
    if (job.eager_cut.longest)
        loggp.eager_limit = (double)job.eager_cut.longest;
    if (layout->switches > 1) {
        /* On a slow network the probes are so short that a thin link lets them by in a burst. */
        if (telling / byte > LONGEST_BURST)
            loggp.uplink *= fmax(1, layout->nodes / (layout->switches * taper));
    } else if (taper >= TELLING_TAPER) {
        /* All sent the same way, which is a dragonfly's worst case. Other patterns find more links.
         */
        loggp.leaf = (int)fmin(taper + 0.5, layout->nodes / 2.0);
        loggp.uplink *= sqrt(taper);
    }
    return loggp;
}

void startup_measure_network(void)
{
    static struct loggp loggp;
    int *node_of = startup_allocate((size_t)job.ranks, sizeof *node_of), highest = 0;
    for (int rank = 0; rank < job.ranks; rank++)
        highest |= node_of[rank] = job.places[rank].node;
    struct layout *layout = highest ? layout_create(job.ranks, node_of, &job.network) : NULL;
    free(node_of);
    if (!highest)
        return;
    if (!layout)
        startup_run_out();
    struct findings findings = {0};
    if (layout_local_rank(layout, job.rank) == 0)
        measure_node(layout, &findings);
    MPI_Request request;
    host.Iallreduce(MPI_IN_PLACE, &findings, sizeof findings / sizeof(int64_t), MPI_INT64_T,
                    MPI_SUM, message_world, &request);
    startup_wait(&request);
    job.eager_cut = agreed_cut(&findings);
    struct environment programs = environment_enter();
    loggp = loggp_of(&findings, layout);
    environment_leave(programs);
    job.loggp = job.settings.learn ? &loggp : NULL;
    layout_destroy(layout);
}

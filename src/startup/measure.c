/* Measures the network once, at start-up, and turns the results into LogGP parameters that are the
 * same on all ranks.
 *
 * One rank of each node exchanges messages with a neighbouring node (the near probe) and then with
 * a node half the job away (the far probe), all pairs at once. So the time does not grow with the
 * job, and the far probe shows how much less bandwidth the upper links have. With CHOIR_LEARN=0
 * only the eager limit is sought, which then changes no choice of algorithm. */
#include "base/compiler.h"
#include "host/message.h"
#include "kernels/environment.h"
#include "startup/probe.h"
#include "startup/startup.h"

#include <math.h>
#include <stdlib.h>

/* The resolution of the fixed-point logarithms below. */
enum {
    STEPS_PER_DOUBLING = 256
};

/* The quantities that are averaged over the pairs. See struct probe_result. */
enum figure {
    OVERHEAD,
    NEAR_TIME,
    FAR_TIME,
    BYTE,
    NEAR_BYTE_AT_MOST,
    FAR_BYTE_AT_MOST,
    FIGURES
};

/* One rank's measurements, and after an allreduce their sums over the ranks that took part.
 * Logarithms are in fixed point, so that their sum is the same on every rank. `counts` says how
 * many ranks could measure each figure. */
struct measurements {
    int64_t ranks, logarithms[FIGURES], counts[FIGURES];
    int64_t halves[SPLIT_PROBES],
        quarters[SPLIT_PROBES]; /* votes for each bit of the probe's result */
};

static void note(struct measurements *measurements, enum figure figure, double value)
{
    if (value > 0 && value < INFINITY) {
        measurements->logarithms[figure] = llround(STEPS_PER_DOUBLING * log2(value));
        measurements->counts[figure] = 1;
    }
}

/* Runs the probes on a node's lowest rank. Of an odd number of nodes, the last has no partner. */
static void measure_node(const struct layout *layout, struct measurements *measurements)
{
    int place = layout->order_of[layout->node_of[job.rank]], half = layout->nodes / 2;
    if (place >= 2 * half)
        return;
    struct probe_result near = probe_near(
        layout_lowest_rank(layout, layout->node_in_order[place ^ 1]), job.settings.learn);
    measurements->ranks = 1;
    note(measurements, OVERHEAD, near.overhead);
    note(measurements, NEAR_TIME, near.time);
    note(measurements, BYTE, near.byte);
    note(measurements, NEAR_BYTE_AT_MOST, near.byte_at_most);
    for (int i = 0; i < SPLIT_PROBES; i++) {
        measurements->halves[i] = near.halves >> i & 1;
        measurements->quarters[i] = near.quarters >> i & 1;
    }
    if (half == 1 || !job.settings.learn)
        return;
    int distant = layout->node_in_order[place < half ? place + half : place - half];
    struct probe_result far = probe_far(layout_lowest_rank(layout, distant), near.slope_bytes);
    note(measurements, FAR_TIME, far.time);
    note(measurements, FAR_BYTE_AT_MOST, far.byte_at_most);
}

/* Returns the geometric mean of a figure if most pairs could measure it, and `otherwise` if not.
 * The power of two is computed from square roots, which give the same bits on any processor. */
static double mean_of(const struct measurements *measurements, enum figure figure, double otherwise)
{
    if (2 * measurements->counts[figure] <= measurements->ranks)
        return otherwise;
    double steps =
        floor((double)measurements->logarithms[figure] / (double)measurements->counts[figure]);
    double doublings = floor(steps / STEPS_PER_DOUBLING), value = 1, root = 2;
    for (int rest = (int)(steps - doublings * STEPS_PER_DOUBLING), bit = STEPS_PER_DOUBLING / 2;
         bit; bit /= 2) {
        root = sqrt(root);
        value *= rest & bit ? root : 1;
    }
    return ldexp(value, (int)doublings);
}

/* Returns the message lengths that most pairs found faster when split into eager fragments. */
static struct eager_split agreed_split(const struct measurements *measurements)
{
    for (int probe = 0; probe < SPLIT_PROBES; probe++) {
        size_t bytes = (size_t)SHORTEST_SPLIT << probe;
        int64_t half = measurements->ranks / 2;
        if (measurements->halves[probe] > half)
            return (struct eager_split){bytes,
                                        measurements->quarters[probe] > half ? 2 * bytes : bytes};
    }
    return (struct eager_split){0, 0};
}

/* Estimates the bandwidth of the uplinks from the taper, which is how many times longer a byte took
 * between far pairs than between near ones. */
static void add_uplinks(struct loggp *loggp, const struct measurements *measurements,
                        const struct layout *layout)
{
    enum {
        SIGNIFICANT_TAPER = 3
    };
    /* On a slower network the probes are so short that a thin link passes them in one burst. */
    static const double least_bandwidth = 200e6;
    double far = mean_of(measurements, FAR_BYTE_AT_MOST, 0);
    if (far == 0)
        return;
    double taper = fmax(far / mean_of(measurements, NEAR_BYTE_AT_MOST, far), 1);
    if (layout->switches > 1) {
        if (loggp->bandwidth > least_bandwidth)
            loggp->uplink *= fmax(1, layout->nodes / (layout->switches * taper));
    } else if (taper >= SIGNIFICANT_TAPER) {
        /* No switches are known, so they are inferred. All pairs sent across the same distance,
         * which is a dragonfly's worst case. Other patterns find more links. */
        loggp->leaf = (int)fmin(taper + 0.5, layout->nodes / 2.0);
        loggp->uplink *= sqrt(taper);
    }
}

/* Fills in the LogGP parameters. A figure that could not be measured keeps the proportion to the
 * others that it has on the reference network, so that it sways no choice. Returns false if neither
 * the latency nor the bandwidth is known. */
NEVER_INLINE bool make_loggp(const struct measurements *measurements, const struct layout *layout,
                             struct loggp *loggp)
{
    double near = mean_of(measurements, NEAR_TIME, 0), byte = mean_of(measurements, BYTE, 0);
    bool knows_latency = near > 0, knows_bandwidth = byte > 0;
    if (!knows_latency && !knows_bandwidth)
        return false;
    *loggp = reference_loggp;
    double usual = loggp->near_latency + 2 * loggp->overhead;
    double overhead = mean_of(measurements, OVERHEAD, 0);
    if (!knows_latency)
        near = fmax(usual * byte * loggp->bandwidth, 2 * overhead);
    if (!knows_bandwidth)
        byte = fmin(near / usual / loggp->bandwidth,
                    mean_of(measurements, NEAR_BYTE_AT_MOST, INFINITY));
    /* Both ends of a message pay the overhead, and some of its time must be left for the wire. */
    loggp->overhead = fmin(overhead > 0 ? overhead : near, 0.49 * near);
    loggp->near_latency = near - 2 * loggp->overhead;
    loggp->latency = fmax(mean_of(measurements, FAR_TIME, near), near) - 2 * loggp->overhead;
    loggp->bandwidth = loggp->uplink = 1 / byte;
    if (job.eager_split.longest)
        loggp->eager_limit = (double)job.eager_split.longest;
    add_uplinks(loggp, measurements, layout);
    job.knows_latency = knows_latency;
    job.knows_bandwidth = knows_bandwidth;
    return true;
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
        startup_out_of_memory();
    struct measurements measurements = {0};
    struct environment saved = environment_enter();
    if (layout_local_rank(layout, job.rank) == 0)
        measure_node(layout, &measurements);
    MPI_Request request;
    host.Iallreduce(MPI_IN_PLACE, &measurements, sizeof measurements / sizeof(int64_t), MPI_INT64_T,
                    MPI_SUM, message_world, &request);
    startup_wait(&request);
    job.eager_split = agreed_split(&measurements);
    job.loggp = job.settings.learn && make_loggp(&measurements, layout, &loggp) ? &loggp : NULL;
    environment_leave(saved);
    layout_destroy(layout);
}

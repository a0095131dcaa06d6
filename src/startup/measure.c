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
    STEPS_OF_A_DOUBLING = 256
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
struct findings {
    int64_t ranks, logarithms[FIGURES], counts[FIGURES];
    int64_t halves[CUT_PROBES], quarters[CUT_PROBES]; /* votes for each bit of the probe's result */
};

static void note(struct findings *findings, enum figure figure, double value)
{
    if (value > 0 && value < INFINITY) {
        findings->logarithms[figure] = llround(STEPS_OF_A_DOUBLING * log2(value));
        findings->counts[figure] = 1;
    }
}

/* Runs the probes on a node's lowest rank. Of an odd number of nodes, the last has no partner. */
static void measure_node(const struct layout *layout, struct findings *findings)
{
    int place = layout->order_of[layout->node_of[job.rank]], half = layout->nodes / 2;
    if (place >= 2 * half)
        return;
    struct probed near = probe_near(layout_lowest_rank(layout, layout->node_in_order[place ^ 1]),
                                    job.settings.learn);
    findings->ranks = 1;
    note(findings, OVERHEAD, near.overhead);
    note(findings, NEAR_TIME, near.time);
    note(findings, BYTE, near.byte);
    note(findings, NEAR_BYTE_AT_MOST, near.byte_at_most);
    for (int i = 0; i < CUT_PROBES; i++) {
        findings->halves[i] = near.halves >> i & 1;
        findings->quarters[i] = near.quarters >> i & 1;
    }
    if (half == 1 || !job.settings.learn)
        return;
    int distant = layout->node_in_order[place < half ? place + half : place - half];
    struct probed far = probe_far(layout_lowest_rank(layout, distant), near.telling_bytes);
    note(findings, FAR_TIME, far.time);
    note(findings, FAR_BYTE_AT_MOST, far.byte_at_most);
}

/* Returns the geometric mean of a figure if most pairs could measure it, and `otherwise` if not.
 * The power of two is computed from square roots, which give the same bits on any processor. */
static double agreed(const struct findings *findings, enum figure figure, double otherwise)
{
    if (2 * findings->counts[figure] <= findings->ranks)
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

/* Returns the message lengths that most pairs found faster when split into eager fragments. */
static struct eager_cut agreed_cut(const struct findings *findings)
{
    for (int probe = 0; probe < CUT_PROBES; probe++) {
        size_t bytes = (size_t)SHORTEST_CUT << probe;
        int64_t half = findings->ranks / 2;
        if (findings->halves[probe] > half)
            return (struct eager_cut){bytes, findings->quarters[probe] > half ? 2 * bytes : bytes};
    }
    return (struct eager_cut){0, 0};
}

/* Estimates the bandwidth of the uplinks from the taper, which is how many times longer a byte took
 * between far pairs than between near ones. */
static void add_uplinks(struct loggp *loggp, const struct findings *findings,
                        const struct layout *layout)
{
    enum {
        TELLING_TAPER = 3
    };
    /* On a slower network the probes are so short that a thin link passes them in one burst. */
    static const double least_bandwidth = 200e6;
    double far = agreed(findings, FAR_BYTE_AT_MOST, 0);
    if (far == 0)
        return;
    double taper = fmax(far / agreed(findings, NEAR_BYTE_AT_MOST, far), 1);
    if (layout->switches > 1) {
        if (loggp->bandwidth > least_bandwidth)
            loggp->uplink *= fmax(1, layout->nodes / (layout->switches * taper));
    } else if (taper >= TELLING_TAPER) {
        /* No switches are known, so they are inferred. All pairs sent across the same distance,
         * which is a dragonfly's worst case. Other patterns find more links. */
        loggp->leaf = (int)fmin(taper + 0.5, layout->nodes / 2.0);
        loggp->uplink *= sqrt(taper);
    }
}

/* Fills in the LogGP parameters. A figure that could not be measured keeps the proportion to the
 * others that it has on the reference network, so that it sways no choice. Returns false if neither
 * the latency nor the bandwidth is known. */
NEVER_INLINE bool make_loggp(const struct findings *findings, const struct layout *layout,
                             struct loggp *loggp)
{
    double near = agreed(findings, NEAR_TIME, 0), byte = agreed(findings, BYTE, 0);
    bool knows_latency = near > 0, knows_bandwidth = byte > 0;
    if (!knows_latency && !knows_bandwidth)
        return false;
    *loggp = reference_loggp;
    double usual = loggp->near_latency + 2 * loggp->overhead;
    double overhead = agreed(findings, OVERHEAD, 0);
    if (!knows_latency)
        near = fmax(usual * byte * loggp->bandwidth, 2 * overhead);
    if (!knows_bandwidth)
        byte = fmin(near / usual / loggp->bandwidth, agreed(findings, NEAR_BYTE_AT_MOST, INFINITY));
    /* Both ends of a message pay the overhead, and some of its time must be left for the wire. */
    loggp->overhead = fmin(overhead > 0 ? overhead : near, 0.49 * near);
    loggp->near_latency = near - 2 * loggp->overhead;
    loggp->latency = fmax(agreed(findings, FAR_TIME, near), near) - 2 * loggp->overhead;
    loggp->bandwidth = loggp->uplink = 1 / byte;
    if (job.eager_cut.longest)
        loggp->eager_limit = (double)job.eager_cut.longest;
    add_uplinks(loggp, findings, layout);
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
        startup_run_out();
    struct findings findings = {0};
    struct environment programs = environment_enter();
    if (layout_local_rank(layout, job.rank) == 0)
        measure_node(layout, &findings);
    MPI_Request request;
    host.Iallreduce(MPI_IN_PLACE, &findings, sizeof findings / sizeof(int64_t), MPI_INT64_T,
                    MPI_SUM, message_world, &request);
    startup_wait(&request);
    job.eager_cut = agreed_cut(&findings);
    job.loggp = job.settings.learn && make_loggp(&findings, layout, &loggp) ? &loggp : NULL;
    environment_leave(programs);
    layout_destroy(layout);
}

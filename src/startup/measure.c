/* Measures the network once, at start-up. One rank of each node exchanges messages with a neighbour
 * and then with a node half the job away, all pairs at once. So the time does not grow with the
 * job, and the far exchange shows how thin the upper links are. With CHOIR_LEARN=0 only the
 * eager limit is sought, which then changes no choice. */
#include "base/compiler.h"
#include "host/message.h"
#include "kernels/environment.h"
#include "startup/probe.h"
#include "startup/startup.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS_OF_A_DOUBLING = 256
};

enum figure {
    OVERHEAD,
    NEAR_TIME,
    FAR_TIME,
    BYTE,
    NEAR_BYTE_AT_MOST,
    FAR_BYTE_AT_MOST,
    FIGURES
};

/* Sums over the ranks that took part. Logarithms are in fixed point, so that their sum is the same
 * on every rank. */
struct findings {
    int64_t ranks, logarithms[FIGURES], counts[FIGURES];
    int64_t halves[CUT_PROBES], quarters[CUT_PROBES];
};

static void note(struct findings *findings, enum figure figure, double value)
{
    if (value > 0 && value < INFINITY) {
        findings->logarithms[figure] = llround(STEPS_OF_A_DOUBLING * log2(value));
        findings->counts[figure] = 1;
    }
}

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

/* The geometric mean, by arithmetic that gives the same bits on any processor, if most
 * pairs could tell. */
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

/* By the majority of the pairs. */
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

/* What the far pairs show of the upper links. */
static void add_uplinks(struct loggp *loggp, const struct findings *findings,
                        const struct layout *layout)
{
    enum {
        TELLING_TAPER = 3
    };
    /* On a slower network the probes are so short that a thin link lets them by in a burst. */
    static const double least_bandwidth = 200e6;
    double far = agreed(findings, FAR_BYTE_AT_MOST, 0);
    if (far == 0)
        return;
    double taper = fmax(far / agreed(findings, NEAR_BYTE_AT_MOST, far), 1);
    if (layout->switches > 1) {
        if (loggp->bandwidth > least_bandwidth)
            loggp->uplink *= fmax(1, layout->nodes / (layout->switches * taper));
    } else if (taper >= TELLING_TAPER) {
        /* All sent the same way, which is a dragonfly's worst case. Other patterns find more links.
         */
        loggp->leaf = (int)fmin(taper + 0.5, layout->nodes / 2.0);
        loggp->uplink *= sqrt(taper);
    }
}

/* A figure that is unknown keeps its proportion to the others on the reference network, so that it
 * sways no choice. False if too little is known. */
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
    /* Both ends pay it, and something is left for the wire. */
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

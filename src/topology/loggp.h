/* What a network's messages cost, after the LogGP model (Alexandrov, Ionescu, Schauser and Scheiman
 * 1995). Plain data, the same on all ranks. */
#ifndef CHOIR_TOPOLOGY_LOGGP_H
#define CHOIR_TOPOLOGY_LOGGP_H

struct loggp {
    double latency;      /* seconds between distant nodes, without the overhead at either end */
    double near_latency; /* the same between neighbours in level order */
    double overhead;     /* seconds of a rank's CPU for a message */
    double bandwidth;    /* bytes a second, of a node's link */
    double uplink;       /* the same for all that the nodes of one leaf switch send to others */
    int leaf;            /* nodes that seem to share an uplink where no switches are known, or 0 */
    double eager_limit;  /* the most bytes that go without a handshake */
};

/* A 100 Gb/s cluster. It stands in where nothing was measured, or nothing measured may count. Any
 * switches that are known have one link up: sparing those costs little where they have more. Its
 * eager limit is the highest of the usual networks'. */
static const struct loggp reference_loggp = {2e-6, 1e-6, 200e-9, 12.5e9, 12.5e9, 0, 64 << 10};

/* The network whose bytes and messages cost so many times as much. */
static inline struct loggp loggp_dearer(struct loggp loggp, double bytes, double messages)
{
    loggp.bandwidth /= bytes, loggp.uplink /= bytes, loggp.overhead *= messages;
    return loggp;
}

/* The figures of a node, which is never measured. */
#define NODE_LATENCY 200e-9
#define NODE_BANDWIDTH 50e9 /* between two of its ranks */
#define COPY_BANDWIDTH 200e9
#define REDUCE_BANDWIDTH 100e9

#endif

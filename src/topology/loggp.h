/* The parameters of what a network's messages cost, after the LogGP model (Alexandrov, Ionescu,
 * Schauser and Scheiman 1995). They are plain data, and the same on all ranks. */
#ifndef CHOIR_TOPOLOGY_LOGGP_H
#define CHOIR_TOPOLOGY_LOGGP_H

struct loggp {
    double latency;      /* seconds between distant nodes, without the overhead at either end */
    double near_latency; /* seconds between nodes that are adjacent in level order */
    double overhead;     /* seconds of a rank's CPU for a message */
    double bandwidth;    /* bytes a second that a node's link carries */
    double uplink;       /* bytes a second from all nodes of one leaf switch to the others */
    int leaf;            /* nodes that seem to share an uplink where no switches are known, or 0 */
    double eager_limit;  /* the most bytes that go without a handshake */
};

/* The reference network, a 100 Gb/s cluster. It is used where nothing was measured, and where a
 * choice must not depend on a measurement.
 *
 * It assumes that each known switch has a single link upwards, because sparing the uplinks costs
 * little where there are more. Its eager limit is the highest among the usual networks. */
static const struct loggp reference_loggp = {2e-6, 1e-6, 200e-9, 12.5e9, 12.5e9, 0, 64 << 10};

/* Returns the network in which a byte takes `bytes` times as long, and a message has `messages`
 * times the overhead. */
static inline struct loggp loggp_scaled(struct loggp loggp, double bytes, double messages)
{
    loggp.bandwidth /= bytes, loggp.uplink /= bytes, loggp.overhead *= messages;
    return loggp;
}

/* The figures for the inside of a node, in seconds and bytes a second. They are never measured. */
#define NODE_LATENCY 200e-9
#define NODE_BANDWIDTH 50e9 /* between two of its ranks */
#define COPY_BANDWIDTH 200e9
#define REDUCE_BANDWIDTH 100e9

#endif

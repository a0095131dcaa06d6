/* The cost formulas that the table of algorithms names. costs.h describes their inputs.
 *
 * To write a formula, follow the builder's rounds along the longest path, and add up these helpers:
 * - exchange(): a round in which every rank sends and receives, as in recursive doubling.
 * - fan(): a round in which one rank sends to or receives from several, as in a tree.
 * - pipeline(): all the segments of a pipelined tree or chain.
 * - ring(): one lap of a ring.
 *
 * They account for overheads, handshakes and shared links. latency_of() and fraction_leaving() give
 * their arguments from how far apart a round's ranks are, and passes() and reduction_time() let a
 * formula serve several collectives. cost_dissemination() is a short example. To model a stage with
 * other ranks or sizes, copy the terms, change them and call another formula, as
 * cost_partial_sums() does. Then declare the formula in costs.h, and name it in the algorithm's row
 * in table.c. */
#include "algorithms/costs.h"

#include "patterns/colours.h"
#include "patterns/rounds.h"

#include <math.h>

enum {
    /* Where more senders than this meet at one node, switches drop or pause packets. */
    SENDERS_WITHOUT_INCAST = 16,
    NEIGHBOURS = 8, /* consecutive nodes that are taken to be near each other */
    /* The segments that a pipeline has in flight on one link. */
    PIPELINE_WINDOW = 3
};

/* A network with a larger overhead than this is taken to go through the kernel. The CPU then copies
 * a message's bytes too, so the overhead does not overlap the transfer. */
static const double kernel_overhead = 1e-6;

static double maximum(double a, double b)
{
    return a > b ? a : b;
}

static double minimum(double a, double b)
{
    return a < b ? a : b;
}

/* Returns the logarithm to base 2, with one binary digit from each squaring. All ranks must predict
 * the same bits, and the C library's log() differs with its version and the processor. */
static double lg(double x)
{
    enum {
        DIGITS = 24
    };
    int exponent;
    x = 2 * frexp(x, &exponent);
    long digits = 0;
    for (int i = 0; i < DIGITS; i++) {
        x *= x;
        digits = 2 * digits + (x >= 2);
        x /= x >= 2 ? 2 : 1;
    }
    return exponent - 1 + (double)digits / (1 << DIGITS);
}

/* Returns ceil(log_radix(ranks)). */
static double depth_of(int ranks, int radix)
{
    double depth = 0;
    for (long reach = 1; reach < ranks; reach *= radix)
        depth++;
    return depth;
}

/* Returns the longest distance in the box, with or without the links that wrap round a torus. */
static int hops_across(const struct box *box, bool uses_wraparound)
{
    int hops = 0;
    for (int d = 0; d < box->dimensions; d++)
        hops += uses_wraparound && box->wraps[d] ? box->extent[d] / 2 : box->extent[d] - 1;
    return hops;
}

/* Returns the latency of a round that merges that many subgroups, which together are `span`
 * consecutive ranks. In a box, all rounds of a call together are taken to cross it once. */
static double latency_of(const struct cost_terms *t, double subgroups, double span)
{
    if (t->box)
        return t->near_latency *
               maximum(1, hops_across(t->box, true) * lg(subgroups) / lg(t->ranks));
    return span <= (t->knows_switches ? t->ranks_per_leaf : NEIGHBOURS * t->ranks_per_link)
               ? t->near_latency
               : t->latency;
}

/* Returns how many of a node's links carry that many messages. That is 1 except in a box, where
 * messages to many ranks leave along several dimensions. */
static double ports_for(const struct cost_terms *t, double messages)
{
    return t->box ? maximum(1, floor(t->box->dimensions * lg(messages + 1.5) / lg(t->ranks))) : 1;
}

/* Returns the fraction of such a round's messages that leave their leaf switch. */
static double fraction_leaving(const struct cost_terms *t, double subgroups, double span)
{
    return span <= t->ranks_per_leaf
               ? 0
               : minimum(1, (span - t->ranks_per_leaf) / (span - span / subgroups));
}

/* Returns the extra time for a message of `each` bytes that is above the eager limit. The host
 * announces such a message, and moves it only once the receiver has answered. */
static double handshake(const struct cost_terms *t, double each, double latency)
{
    return each > t->eager_limit ? latency + 2 * t->overhead : 0;
}

/* Returns the time of a round in which every rank sends and receives that many messages, of `bytes`
 * in total. `leaving` is the fraction of them that cross an uplink. */
static double exchange(const struct cost_terms *t, double messages, double bytes, double latency,
                       double leaving)
{
    double incast =
        1 + maximum(0, messages - SENDERS_WITHOUT_INCAST) / (4 * SENDERS_WITHOUT_INCAST);
    double wire = bytes * maximum(t->byte_time, leaving * t->uplink_byte_time) * incast;
    /* Extra ports count only half, since all ranks use them at once and their routes overlap. */
    wire /= (1 + ports_for(t, messages)) / 2;
    double posting = (messages - 1) * t->overhead;
    latency += handshake(t, bytes / messages, latency);
    return maximum(latency + 2 * t->overhead + maximum(posting + wire / messages, wire),
                   2 * messages * t->overhead);
}

/* Returns the time for one rank to send, or to receive, that many messages of `bytes` in total. It
 * has its node's link to itself. Long sends go one at a time (see send_in_turn()), and so use only
 * one port. */
static double fan(const struct cost_terms *t, double messages, double bytes, double latency)
{
    bool in_turns = t->family != FAMILY_GATHER && bytes > messages * 32 * KIB;
    double wire =
        bytes * t->byte_time / t->ranks_per_link / (in_turns ? 1 : ports_for(t, messages));
    latency += handshake(t, bytes / messages, latency);
    return latency + 2 * t->overhead +
           maximum((messages - 1) * t->overhead + wire / messages, wire);
}

/* Returns the time for `bytes` to pass along a path of `hops` in segments: that of the first
 * segment along the whole path, plus an interval for each later one.
 *
 * At each hop of the longest path, a segment waits for `width` copies of it to be sent. The busiest
 * link carries `load` copies of each segment, each as a message, and the busiest uplink carries
 * `crossing` copies. Segments are synchronous sends, so each is acknowledged by a message of its
 * own, and its place in the window is free only when that has come back. */
static double pipeline(const struct cost_terms *t, double bytes, double hops, double latency,
                       double width, double load, double crossing)
{
    double segment = minimum(t->segment, bytes), later = bytes / segment - 1;
    double byte = maximum(load * t->byte_time, crossing * t->uplink_byte_time / t->ranks_per_leaf);
    double hop =
        fan(t, width, width * segment * t->ranks_per_link, latency) + segment * t->reduce_byte_time;
    double answers = (load + 1) * t->overhead;
    double each = maximum(maximum(segment * byte, 2 * answers),
                          (hop + latency + 2 * t->overhead) / PIPELINE_WINDOW);
    if (t->overhead > kernel_overhead)
        each = segment * byte + 2 * answers;
    double last_answer = later > 0 ? latency + 2 * t->overhead : 0;
    /* The reduction is not overlapped, since the host moves nothing new while its rank reduces. */
    return hops * hop + later * (each + segment * t->reduce_byte_time) + last_answer;
}

/* Returns the factor by which shared links slow an exchange down. Fat trees route shifts, and swaps
 * within powers of two, without two messages on one link. Other patterns collide now and then. */
static double collisions(const struct cost_terms *t, double span)
{
    bool is_regular =
        t->box || span <= NEIGHBOURS || power_of_two_above((size_t)t->ranks) == (size_t)t->ranks;
    return is_regular ? 1 : 1.25;
}

/* Returns how often the data crosses the network: twice in an allreduce, and once otherwise. */
static double passes(const struct cost_terms *t)
{
    return t->family == FAMILY_ALLREDUCE ? 2 : 1;
}

double cost_dissemination(const struct cost_terms *t)
{
    double time = 0;
    for (long reach = 1; reach < t->ranks; reach *= t->radix) {
        double subgroups = minimum(t->radix, ceil((double)t->ranks / (double)reach));
        time += exchange(t, subgroups - 1, 0, latency_of(t, subgroups, t->ranks), 0);
    }
    return time;
}

/* Returns the time of one pass along a k-nomial tree. With `halved`, the pass is a reduction. */
static double knomial(const struct cost_terms *t, int radix, bool halved)
{
    double time = 0;
    for (int span = t->ranks, subgroups; span > 1; span = (span + subgroups - 1) / subgroups) {
        subgroups = round_subgroup_count(span, radix, halved);
        time += fan(t, subgroups - 1, (subgroups - 1) * t->bytes, latency_of(t, subgroups, span)) +
                (halved ? (subgroups - 1) * t->bytes * t->reduce_byte_time : 0);
    }
    return time;
}

double cost_binomial(const struct cost_terms *t)
{
    if (t->family == FAMILY_BCAST)
        return knomial(t, t->radix, false);
    int radix = halving_radix(t->radix, (size_t)t->bytes);
    return knomial(t, radix, true) + (passes(t) - 1) * knomial(t, radix, false);
}

/* With a single segment the broadcast is the same as `binomial`, and so is ruled out. */
double cost_pipelined_binomial(const struct cost_terms *t)
{
    double children = 0, depth = depth_of(t->ranks, t->radix);
    for (int span = t->ranks, subgroups; span > 1; span = (span + subgroups - 1) / subgroups)
        children += (subgroups = round_subgroup_count(span, t->radix, false)) - 1;
    if (t->segment >= t->bytes)
        return t->family == FAMILY_BCAST ? INFINITY : knomial(t, 2, true);
    return pipeline(t, t->bytes, depth, latency_of(t, t->radix, t->ranks), (children + 1) / 2,
                    children, 0);
}

double cost_chain(const struct cost_terms *t)
{
    return pipeline(t, t->bytes, t->ranks - 1, t->near_latency, 1, 1, 1);
}

double cost_double_tree(const struct cost_terms *t)
{
    if (t->ranks < 3)
        return INFINITY;
    double depth = depth_of(t->ranks, 2);
    return pipeline(t, t->bytes / 2, passes(t) * depth,
                    (latency_of(t, t->ranks, t->ranks) + t->near_latency) / 2, 1.5,
                    (t->box ? 3 : 2) * passes(t), 3 * passes(t));
}

/* This is the time when no rank is late. The root hears from all ranks, sends out their list, and
 * then the data. */
double cost_arrival_chain(const struct cost_terms *t)
{
    struct cost_terms lists = *t;
    lists.bytes = 4.0 * t->ranks;
    return fan(t, t->ranks - 1, 0, t->latency) + knomial(&lists, 4, false) +
           minimum(cost_chain(t), cost_double_tree(t));
}

double cost_tree(const struct cost_terms *t)
{
    double children = minimum(t->radix, t->ranks - 1);
    double depth = depth_of(t->ranks * (t->radix - 1) + 1, t->radix) - 1;
    return depth *
           (2 * fan(t, children, children * t->bytes, latency_of(t, children + 1, t->ranks)) +
            children * t->bytes * t->reduce_byte_time);
}

double cost_pipelined_tree(const struct cost_terms *t)
{
    double children = minimum(t->radix, t->ranks - 1);
    double depth = depth_of(t->ranks * (t->radix - 1) + 1, t->radix) - 1;
    double load = children + (depth > 1);
    return pipeline(t, t->bytes, 2 * depth, latency_of(t, children + 1, t->ranks), children, load,
                    load);
}

/* Returns the time of one lap of a ring, in which each of ranks - 1 steps moves `block` bytes. */
static double ring(const struct cost_terms *t, int ranks, double block)
{
    double byte = maximum(t->byte_time, t->uplink_byte_time / t->ranks_per_leaf);
    return (ranks - 1) * (t->near_latency + 2 * t->overhead + handshake(t, block, t->near_latency) +
                          block * byte);
}

/* Returns the bytes of one rank's block: its input in an allgather, or else 1 / p of the data. */
static double block_of(const struct cost_terms *t)
{
    return t->family == FAMILY_ALLGATHER ? t->bytes : t->bytes / t->ranks;
}

/* Returns the time that a rank spends reducing in a reduce-scatter, or 0 if the call does not
 * reduce. */
static double reduction_time(const struct cost_terms *t)
{
    return t->bytes * (t->ranks - 1) / t->ranks * t->reduce_byte_time;
}

/* An allreduce has one block on each link at a time, so a stall on an uplink holds up the whole
 * ring. */
double cost_ring(const struct cost_terms *t)
{
    double stalls = t->knows_switches && t->family == FAMILY_ALLREDUCE ? 1.1 : 1;
    return stalls * passes(t) * ring(t, t->ranks, block_of(t)) + reduction_time(t);
}

double cost_scatter_ring(const struct cost_terms *t)
{
    return depth_of(t->ranks, 2) * (latency_of(t, 2, t->ranks) + 2 * t->overhead) +
           t->bytes * (t->ranks - 1) / t->ranks * t->byte_time + ring(t, t->ranks, block_of(t));
}

/* Returns the time of a round of Bruck's or the circulant algorithm, which takes a rank from
 * holding `few` blocks to holding `many`. With `wraps`, a run of blocks may wrap round the end of
 * the buffer, and is then two messages. */
static double shifting_round(const struct cost_terms *t, int few, int many, bool wraps)
{
    double peers = ceil((double)many / few) - 1;
    return exchange(t, peers, (many - few) * block_of(t), latency_of(t, peers + 1, t->ranks),
                    minimum(1, (few + many) / 2.0 / t->ranks_per_leaf)) +
           (wraps && few > 1 ? peers * t->overhead : 0);
}

/* The 16 KiB are LONGEST_ROTATED of bruck.c. Up to that size no message wraps round, and the result
 * is rotated at the end. */
double cost_bruck(const struct cost_terms *t)
{
    double time = 0, all = t->bytes * t->ranks;
    for (long few = 1; few < t->ranks; few *= t->radix)
        time += shifting_round(t, (int)few, (int)minimum((double)(few * t->radix), t->ranks),
                               all > 16 * KIB);
    return time + (all > 16 * KIB ? 0 : t->overhead / 4);
}

double cost_circulant(const struct cost_terms *t)
{
    double time = 0;
    for (int many = t->ranks, few; many > 1; many = few)
        time += shifting_round(t, few = (many - 1) / t->radix + 1, many, true);
    return passes(t) * time + reduction_time(t);
}

/* Where a round's subgroups differ in size, a member of a smaller one sends to two members of each
 * larger one. */
double cost_doubling(const struct cost_terms *t)
{
    bool gathers = t->family == FAMILY_ALLGATHER;
    int radix = gathers ? t->radix : halving_radix(t->radix, (size_t)t->bytes);
    if (t->family == FAMILY_SCAN)
        return depth_of(t->ranks, 2) *
               (exchange(t, 1, t->bytes, (latency_of(t, 2, t->ranks) + t->near_latency) / 2, 1) +
                t->bytes * t->reduce_byte_time);
    double time = 0;
    for (int span = t->ranks, subgroups; span > 1; span = (span + subgroups - 1) / subgroups) {
        subgroups = round_subgroup_count(span, radix, !gathers);
        int shortest = span / subgroups, messages = subgroups - 1 + span % subgroups;
        time += exchange(t, messages,
                         messages * t->bytes * (gathers ? shortest : 1) * collisions(t, span),
                         latency_of(t, subgroups, span), fraction_leaving(t, subgroups, span)) +
                (subgroups - 1) * t->bytes * t->reduce_byte_time;
    }
    return time;
}

/* As in rabenseifner.c, the first round is inside `runs` runs of consecutive ranks, in each of
 * which `owners` ranks get a block. The later rounds merge the runs. Each round is counted together
 * with its way back in the allgather or gather. */
double cost_rabenseifner(const struct cost_terms *t)
{
    int runs = (int)power_of_two_above(divide_up((size_t)t->ranks, (size_t)t->radix));
    int owners = t->ranks / runs, subgroups = (t->ranks + runs - 1) / runs;
    double time = 0, block = t->bytes / owners, span = subgroups;
    for (int merged = 1;; merged *= subgroups) {
        double bytes = (subgroups - 1) * block, latency = latency_of(t, subgroups, span);
        double inward = exchange(t, subgroups - 1, bytes * collisions(t, t->ranks), latency,
                                 fraction_leaving(t, subgroups, span));
        double back = t->family == FAMILY_REDUCE ? fan(t, subgroups - 1, bytes, latency) : inward;
        time += inward + bytes * t->reduce_byte_time + back;
        if (merged >= runs)
            return time;
        subgroups = (int)minimum(halving_radix(t->radix, 1), (double)runs / merged);
        span *= subgroups;
        block /= subgroups;
    }
}

/* Swing halves and doubles between ranks that are seldom under one leaf switch. On a box whose
 * ranks number a power of two, all colours do that at once. */
double cost_swing(const struct cost_terms *t)
{
    int size = (int)power_of_two_above((size_t)t->ranks + 1) / 2;
    bool coloured = t->box && size == t->ranks;
    double colours = coloured ? colour_count(t->box) : 1;
    double time = size < t->ranks ? exchange(t, 1, t->bytes, t->latency, 1) : 0;
    for (int span = 2; span <= size; span *= 2)
        time += coloured ? t->near_latency + (colours + 1) * t->overhead +
                               t->bytes / span / colours * t->byte_time * (span > colours ? 2 : 1)
                         : exchange(t, 1, t->bytes / span, t->latency,
                                    minimum(1, span / 3.0 / t->ranks_per_leaf));
    return 2 * time + reduction_time(t);
}

double cost_rectangle(const struct cost_terms *t)
{
    struct cost_terms each = *t;
    double colours = colour_count(t->box), hops = passes(t) * (hops_across(t->box, false) + 1);
    each.overhead *= passes(t) * colours / 2;
    return pipeline(&each, t->bytes / colours, hops, t->near_latency - each.overhead / 2, 1,
                    passes(t), 0);
}

double cost_rectangle_ring(const struct cost_terms *t)
{
    double colours = colour_count(t->box);
    double hop = t->near_latency + (colours + 1) * t->overhead;
    double moved = block_of(t) * (t->ranks - 1) / colours;
    return passes(t) * (hops_across(t->box, false) * hop + moved * t->byte_time) +
           reduction_time(t);
}

double cost_by_switch(const struct cost_terms *t)
{
    if (!t->knows_switches)
        return INFINITY;
    double leaves = ceil((double)t->ranks / t->ranks_per_leaf),
           crossing = t->uplink_byte_time / t->ranks_per_leaf;
    if (t->family == FAMILY_ALLGATHER)
        return t->latency + t->near_latency +
               3 * t->bytes * t->ranks_per_leaf * maximum(t->byte_time, crossing) +
               maximum(2 * t->ranks * t->overhead,
                       t->bytes * (t->ranks - 1) * maximum(t->byte_time, crossing));
    struct cost_terms inside = *t, across = *t;
    double segments = minimum(maximum(floor(t->bytes / t->segment), 1), 16);
    inside.ranks = t->ranks_per_leaf, inside.latency = t->near_latency, inside.uplink_byte_time = 0;
    inside.bytes = t->bytes / segments;
    across.ranks = (int)leaves, across.ranks_per_leaf = 1,
    across.bytes = inside.bytes / t->ranks_per_leaf;
    double first = cost_circulant(&inside) + cost_circulant(&across);
    double byte =
        maximum(t->byte_time * (t->ranks - 1) / t->ranks, crossing * (leaves - 1) / leaves);
    double each =
        maximum(2 * inside.bytes * byte, 4 * (t->ranks_per_leaf + leaves - 2) * t->overhead);
    return first + (segments - 1) * each;
}

/* The cases are through_tree() and through_owners() of direct.c. KIB is its SHORTEST_BLOCK. */
double cost_direct(const struct cost_terms *t)
{
    double all = t->bytes * t->ranks;
    if (t->bytes <= KIB && all <= (double)SCRATCH_ALLOWANCE / 2) {
        double pass = depth_of(t->ranks, 4) * fan(t, 3, 3 * t->bytes, t->latency);
        return passes(t) * pass + all * (t->byte_time / t->ranks_per_link + t->reduce_byte_time);
    }
    bool scatters = t->family == FAMILY_REDUCE_SCATTER;
    double owners = scatters ? t->ranks : minimum(maximum(floor(t->bytes / KIB), 1), t->ranks);
    double bytes = (t->ranks - 1) * t->bytes / owners;
    double pass =
        exchange(t, t->ranks - 1, bytes, t->latency, fraction_leaving(t, t->ranks, t->ranks));
    return (scatters ? 1 : 2) * pass + bytes * t->reduce_byte_time;
}

double cost_partial_sums(const struct cost_terms *t)
{
    struct cost_terms wide = *t;
    wide.family = FAMILY_ALLREDUCE;
    wide.bytes *= t->widening;
    wide.ranks = (t->ranks + t->ranks_per_link - 1) / t->ranks_per_link;
    wide.ranks_per_leaf = (t->ranks_per_leaf + t->ranks_per_link - 1) / t->ranks_per_link;
    wide.byte_time /= t->ranks_per_link, wide.uplink_byte_time /= t->ranks_per_link,
        wide.ranks_per_link = 1;
    return 2 * wide.bytes / NODE_BANDWIDTH +
           minimum(cost_doubling(&wide), cost_rabenseifner(&wide));
}

double cost_rooted_binomial(const struct cost_terms *t)
{
    double time = 0;
    for (int span = t->ranks, subgroups; span > 1; span = (span + subgroups - 1) / subgroups) {
        subgroups = round_subgroup_count(span, t->radix, false);
        time += fan(t, subgroups - 1, t->bytes * span * (subgroups - 1) / subgroups,
                    latency_of(t, subgroups, span));
    }
    return time + t->bytes * t->ranks / COPY_BANDWIDTH;
}

/* A message of sizes goes just ahead of each message of blocks, which doubles the overhead. Long
 * blocks also go straight. */
double cost_binomial_with_counts(const struct cost_terms *t)
{
    struct cost_terms twice = *t;
    twice.overhead *= 2;
    return cost_rooted_binomial(&twice) + (t->bytes > KIB ? cost_straight(t) : 0);
}

/* Each block is a message of its own, and only a few are in flight at a time. */
double cost_straight(const struct cost_terms *t)
{
    double peers = t->ranks - t->ranks_per_link, block = t->bytes;
    double latency = latency_of(t, t->ranks, t->ranks);
    if (t->family == FAMILY_GATHER || t->family == FAMILY_SCATTER)
        return fan(t, peers, peers * block, latency);
    block /= t->family == FAMILY_REDUCE_SCATTER ? t->ranks : 1;
    double byte =
        maximum(t->byte_time, fraction_leaving(t, t->ranks, t->ranks) * t->uplink_byte_time);
    double wire = peers * block * byte;
    return maximum(fan(t, peers, 0, latency), maximum(2 * peers * t->overhead, latency + wire)) +
           reduction_time(t);
}

double cost_alltoall_bruck(const struct cost_terms *t)
{
    double time = 0, all = t->bytes * t->ranks;
    for (long weight = 1; weight < t->ranks; weight *= t->radix) {
        double subgroups = minimum(t->radix, ceil((double)t->ranks / (double)weight));
        double bytes = all * (subgroups - 1) / subgroups;
        time += exchange(t, subgroups - 1, bytes, latency_of(t, subgroups, t->ranks),
                         minimum(1, (double)weight * subgroups / 2 / t->ranks_per_leaf)) +
                2 * bytes / COPY_BANDWIDTH;
    }
    return all > 2 * PART_BYTES ? INFINITY : time;
}

/* A message of sizes goes ahead of each message of blocks, which doubles the overhead. Blocks above
 * LONGEST_PASSED_ON of alltoall_bruck.c go straight, and only their sizes, of 2 bytes each, are
 * passed on. */
double cost_bruck_with_counts(const struct cost_terms *t)
{
    struct cost_terms twice = *t;
    bool is_long = 2 * t->bytes > KIB;
    twice.overhead *= 2;
    twice.bytes = is_long ? 2 : t->bytes;
    return cost_alltoall_bruck(&twice) + (is_long ? cost_straight(t) : 0);
}

double cost_alltoall_smp(const struct cost_terms *t)
{
    struct cost_terms combined = *t;
    double all = t->bytes * t->ranks;
    combined.ranks = (t->ranks + t->ranks_per_link - 1) / t->ranks_per_link;
    combined.ranks_per_leaf = (t->ranks_per_leaf + t->ranks_per_link - 1) / t->ranks_per_link;
    combined.bytes *= t->ranks_per_link, combined.ranks_per_link = 1;
    double on_node =
        t->ranks_per_link * NODE_LATENCY + all * (1 / NODE_BANDWIDTH + 1 / COPY_BANDWIDTH);
    return t->ranks_per_link == 1 || all > 2 * PART_BYTES ? INFINITY
                                                          : on_node + cost_straight(&combined);
}

double cost_each_edge(const struct cost_terms *t)
{
    double edges = maximum(t->degree, 1);
    return maximum(t->latency + (edges + 1) * t->overhead,
                   maximum(2 * edges * t->overhead, edges * t->bytes * t->byte_time));
}

/* A node is taken to exchange with as many other nodes as a rank has edges, if there are that many.
 * The sizes take a pass of their own, except in a persistent call. */
double cost_sparse_smp(const struct cost_terms *t)
{
    enum {
        MOST_EDGES = 256
    };
    double relays = minimum(t->radix, t->ranks_per_link);
    double messages =
        ceil(minimum(t->degree, ceil((double)t->ranks / t->ranks_per_link) - 1) / relays);
    double on_node =
        NODE_LATENCY + (t->ranks_per_link + relays - 1) * minimum(t->overhead, NODE_LATENCY);
    double each_pass = 2 * on_node + maximum(t->latency + (messages + 1) * t->overhead,
                                             2 * messages * t->overhead);
    if (t->ranks_per_link == 1 || t->degree > MOST_EDGES)
        return INFINITY;
    return (t->persists ? 1 : 2) * each_pass + t->degree * t->bytes * t->byte_time;
}

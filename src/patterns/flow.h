/* Paces messages to or from many peers: short ones go in batches, long ones a few at a time. Only
 * the rank's own sizes count, so it serves where ranks do not know the same sizes. */
#ifndef CHOIR_PATTERNS_FLOW_H
#define CHOIR_PATTERNS_FLOW_H

#include "patterns/blocks.h"
#include "patterns/window.h"

enum {
    FLOW_BATCHES = 4,
    FLOW_BATCH_MESSAGES = 32
};

struct flow {
    struct window batches;
    step batch;
    int messages;
    size_t bytes;
    bool closes; /* else a batch counts as over with its last message, which saves steps */
};

static inline struct flow flow_open(step after, bool closes)
{
    return (struct flow){
        .batches = window_open(FLOW_BATCHES, after), .batch = AT_START, .closes = closes};
}

static inline void flow_count(struct schedule *s, struct flow *flow, step message, size_t bytes)
{
    flow->batch = flow->closes ? schedule_join(s, flow->batch, message) : message;
    flow->bytes += bytes;
    if (++flow->messages < FLOW_BATCH_MESSAGES && flow->bytes < 4 * latency_bytes(s))
        return;
    window_pass(&flow->batches, flow->batch);
    *flow = (struct flow){.batches = flow->batches, .batch = AT_START, .closes = flow->closes};
}

/* An empty span costs no message. */
static inline void flow_send(struct schedule *s, struct flow *flow, int peer, struct span from)
{
    if (from.bytes)
        flow_count(s, flow, schedule_send(s, peer, from, window_gate(&flow->batches)), from.bytes);
}

static inline void flow_receive(struct schedule *s, struct flow *flow, int peer, struct span to)
{
    if (to.bytes)
        flow_count(s, flow, schedule_receive(s, peer, to, window_gate(&flow->batches)), to.bytes);
}

/* A step that finishes when all of the messages have. Only if it `closes`. */
static inline step flow_close(struct schedule *s, const struct flow *flow)
{
    return schedule_join(s, window_close(s, &flow->batches), flow->batch);
}

#endif

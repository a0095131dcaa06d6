/* Keeps a long series of steps from all starting at once: each waits for the one `width` before it.
 * Segments that share a link all arrive late, and a host searches every posted receive. */
#ifndef CHOIR_PATTERNS_WINDOW_H
#define CHOIR_PATTERNS_WINDOW_H

#include "patterns/blocks.h"
#include "patterns/window.h"
#include "schedule/schedule.h"

enum {
    MOST_WINDOW = 8
};

struct window {
    int width, next;
    step latest[MOST_WINDOW];
};

static inline struct window window_open(int width, step after)
{
    struct window window = {.width = width};
    for (int i = 0; i < width; i++)
        window.latest[i] = after;
    return window;
}

/* What the next step of the series must wait for. */
static inline step window_gate(const struct window *window)
{
    return window->latest[window->next];
}

/* Records, and returns, a step that waited for the gate. */
static inline step window_pass(struct window *window, step passed)
{
    window->latest[window->next] = passed;
    window->next = (window->next + 1) % window->width;
    return passed;
}

/* A step that finishes when the whole series has. */
static inline step window_close(struct schedule *s, const struct window *window)
{
    step all = AT_START;
    for (int i = 0; i < window->width; i++)
        all = schedule_join(s, all, window->latest[i]);
    return all;
}

/* Paces messages to or from many peers: short ones go in batches, long ones a few at a time. Only
 * the rank's own sizes count, so it serves where ranks do not know the same sizes. */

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

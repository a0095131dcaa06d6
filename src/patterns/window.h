/* Limits how many of a long series of messages are in flight at once. Without a limit, segments
 * that share a link would all arrive late, and the host would have to search a long list of posted
 * receives.
 *
 * A `struct window` counts steps. A `struct flow` is built on it, for messages of any sizes to or
 * from many peers. */
#ifndef CHOIR_PATTERNS_WINDOW_H
#define CHOIR_PATTERNS_WINDOW_H

#include "patterns/blocks.h"
#include "schedule/schedule.h"

enum {
    MOST_WINDOW = 8
};

/* A sliding window: each step of a series waits for the step `width` places before it. */
struct window {
    int width, next;          /* `next` is the index in `latest` of the oldest step */
    step latest[MOST_WINDOW]; /* a ring of the last `width` steps */
};

/* Starts a series whose first `width` steps wait for `after`. The width is at most MOST_WINDOW. */
static inline struct window window_open(int width, step after)
{
    struct window window = {.width = width};
    for (int i = 0; i < width; i++)
        window.latest[i] = after;
    return window;
}

/* Returns the step that the next step of the series must wait for. */
static inline step window_gate(const struct window *window)
{
    return window->latest[window->next];
}

/* Records the next step of the series, which the caller has made to wait for window_gate(). Returns
 * that step. */
static inline step window_pass(struct window *window, step passed)
{
    window->latest[window->next] = passed;
    window->next = (window->next + 1) % window->width;
    return passed;
}

/* Returns a step that finishes when the whole series has. */
static inline step window_close(struct schedule *s, const struct window *window)
{
    step all = AT_START;
    for (int i = 0; i < window->width; i++)
        all = schedule_join(s, all, window->latest[i]);
    return all;
}

enum {
    FLOW_BATCHES = 4,        /* the most batches in flight */
    FLOW_BATCH_MESSAGES = 32 /* a batch ends at this many messages, or earlier if they are long */
};

/* Flow control for messages to or from many peers. The messages are grouped into batches that pass
 * through a window, so many short ones are in flight at once but only a few long ones. Only this
 * rank's own sizes count, so it also serves calls in which ranks do not know the same sizes. */
struct flow {
    struct window batches;
    step batch;   /* finishes when the current batch has */
    int messages; /* in the current batch */
    size_t bytes; /* in the current batch */
    /* Whether flow_close() may be called. If not, a batch counts as finished when its last message
     * has, which saves the steps that join its messages. */
    bool can_close;
};

static inline struct flow flow_open(step after, bool can_close)
{
    return (struct flow){
        .batches = window_open(FLOW_BATCHES, after), .batch = AT_START, .can_close = can_close};
}

/* Adds a message to the current batch, and starts a new batch if that is full. */
static inline void flow_count(struct schedule *s, struct flow *flow, step message, size_t bytes)
{
    flow->batch = flow->can_close ? schedule_join(s, flow->batch, message) : message;
    flow->bytes += bytes;
    if (++flow->messages < FLOW_BATCH_MESSAGES && flow->bytes < 4 * latency_bytes(s))
        return;
    window_pass(&flow->batches, flow->batch);
    *flow =
        (struct flow){.batches = flow->batches, .batch = AT_START, .can_close = flow->can_close};
}

/* This and flow_receive() add a message that waits for room in the window. An empty span costs no
 * message. */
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

/* Returns a step that finishes when all of the messages have. The flow must have been opened with
 * `can_close`. */
static inline step flow_close(struct schedule *s, const struct flow *flow)
{
    return schedule_join(s, window_close(s, &flow->batches), flow->batch);
}

#endif

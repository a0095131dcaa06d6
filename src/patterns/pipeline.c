/* Cuts data into segments, and passes them up or down a tree with a limited number in flight. */
#include "patterns/pipeline.h"

#include "base/arithmetic.h"
#include "patterns/inbox.h"
#include "patterns/window.h"

#include <math.h>

enum {
    SEND_WINDOW = 3, /* the most segments that a rank is sending in one direction at once */
    RECEIVE_WINDOW = 2 * SEND_WINDOW,
    MOST_UNITS = 768 /* bounds a schedule's size, however short a segment is asked for */
};

/* One rank's state while it builds a pipeline.
 *
 * The data is split evenly into units. A segment is SEND_WINDOW units long, except that the first
 * ones have 1, 2, ... units. Segments of equal length that start together would end together, and
 * leave the link idle while the next ones get under way. */
struct pipeline {
    const struct tree *tree;
    int units, segments;
    /* These limit the sends to the parent, the sends to the children, and the receives that do not
     * go through the inbox. */
    struct window up, down, arrivals;
    struct inbox inbox;
};

size_t chosen_segment(const struct schedule *s, size_t bytes, int depth)
{
    if (s->problem->parameters.segment)
        return s->problem->parameters.segment;
    /* Filling the pipeline costs depth * segment, and the messages cost overhead * bytes / segment,
     * both in bytes of transfer time. The square root minimises the sum. */
    size_t overhead = latency_bytes(s) / 4;
    return larger(2 * overhead, (size_t)sqrt((double)bytes * (double)overhead / (depth + 1)));
}

/* Returns the units that make up the segment with that index. */
static struct interval units_of(int segment)
{
    int growing = segment < SEND_WINDOW ? segment : SEND_WINDOW;
    return (struct interval){growing * (growing + 1) / 2 + (segment - growing) * SEND_WINDOW,
                             segment < SEND_WINDOW ? segment + 1 : SEND_WINDOW};
}

static void begin(const struct schedule *s, struct pipeline *p, const struct tree *tree,
                  size_t bytes, size_t segment, step after)
{
    size_t unit = larger(s->problem->shape.element, segment / SEND_WINDOW);
    p->tree = tree;
    p->units = bytes <= segment ? bytes > 0 : (int)smaller(divide_up(bytes, unit), MOST_UNITS);
    p->segments = p->units / SEND_WINDOW;
    while (units_of(p->segments).first < p->units)
        p->segments++;
    p->up = p->down = window_open(SEND_WINDOW, after);
    p->arrivals = window_open(RECEIVE_WINDOW, after);
}

static struct span segment_of(const struct schedule *s, const struct pipeline *p, struct span data,
                              int index)
{
    return blocks_run(blocks_split(data, p->units, s->problem->shape.element), units_of(index));
}

/* Opens an inbox for RECEIVE_WINDOW full segments from each child; segment 0 is a single unit.
 * Space beyond the size of the data is taken only while the schedule's scratch space is small. */
static void open_inbox(struct schedule *s, struct pipeline *p, struct span data)
{
    size_t segment = p->units ? SEND_WINDOW * segment_of(s, p, data, 0).bytes : 0;
    size_t wish = (size_t)p->tree->children * smaller(RECEIVE_WINDOW * segment, data.bytes);
    inbox_open(s, &p->inbox, smaller(wish, data.bytes), wish);
}

/* Sends a segment, synchronously if there are several. A send that the host buffers finishes at
 * once, so the window would hold nothing back. */
static step send_segment(struct schedule *s, const struct pipeline *p, int peer,
                         struct span segment, step after)
{
    return p->segments > 1 ? schedule_send_synchronous(s, peer, segment, after)
                           : schedule_send(s, peer, segment, after);
}

/* Combines one segment from each child with `from`, and sends the result to the parent. The
 * returned step finishes when the segment has been sent or, at the root, is complete in `to`. */
static step pass_up(struct schedule *s, struct pipeline *p, struct span from, struct span to,
                    step after)
{
    const struct tree *tree = p->tree;
    for (int i = tree->children - 1; i >= 0; i--) {
        after = inbox_combine(s, &p->inbox, tree->child[i], from, to, after);
        from = to;
    }
    after = schedule_join(s, after, window_gate(&p->up));
    return window_pass(&p->up, tree->parent == NOBODY
                                   ? copy_data(s, from, to, after)
                                   : send_segment(s, p, tree->parent, from, after));
}

/* Receives one segment from the parent, if there is one, and sends it to each child. */
static void pass_down(struct schedule *s, struct pipeline *p, struct span segment, step after)
{
    const struct tree *tree = p->tree;
    if (tree->parent != NOBODY) {
        after = schedule_join(s, after, window_gate(&p->arrivals));
        after = window_pass(&p->arrivals, schedule_receive(s, tree->parent, segment, after));
    }
    step turn = schedule_join(s, after, window_gate(&p->down));
    step sent = tree->children ? AT_START : turn;
    for (int i = 0; i < tree->children; i++)
        sent = p->segments > 1
                   ? schedule_join(s, sent, send_segment(s, p, tree->child[i], segment, turn))
                   : send_in_turn(s, tree->child[i], segment, &turn, sent);
    window_pass(&p->down, sent);
}

step pipeline_broadcast(struct schedule *s, const struct tree *tree, struct span data,
                        size_t segment, step after)
{
    struct pipeline p;
    begin(s, &p, tree, data.bytes, segment, after);
    for (int i = 0; i < p.segments; i++)
        pass_down(s, &p, segment_of(s, &p, data, i), AT_START);
    return window_close(s, &p.down);
}

step pipeline_reduce(struct schedule *s, const struct tree *tree, struct span from, struct span to,
                     size_t segment, step after)
{
    struct pipeline p;
    begin(s, &p, tree, from.bytes, segment, after);
    open_inbox(s, &p, from);
    for (int i = 0; i < p.segments; i++)
        pass_up(s, &p, segment_of(s, &p, from, i), segment_of(s, &p, to, i), after);
    return window_close(s, &p.up);
}

step pipeline_prefix(struct schedule *s, const struct tree *chain, struct span from,
                     struct span below, struct span sums, size_t segment, step after)
{
    if (!chain->children)
        return chain->parent == NOBODY ? after
                                       : pipeline_reduce(s, chain, from, from, segment, after);
    struct pipeline p;
    begin(s, &p, chain, from.bytes, segment, after);
    for (int i = 0; i < p.segments; i++) {
        struct span own = segment_of(s, &p, from, i);
        struct span theirs = segment_of(s, &p, below, i);
        struct span sum = segment_of(s, &p, sums, i);
        step ready = window_gate(&p.arrivals);
        /* In place, the receive would overwrite this rank's input, so that is saved first. */
        if (chain->parent != NOBODY && from.buffer == below.buffer) {
            ready = schedule_copy(s, own, sum, ready);
            own = sum;
        }
        ready = window_pass(&p.arrivals, schedule_receive(s, chain->child[0], theirs, ready));
        if (chain->parent == NOBODY)
            continue;
        ready = schedule_join(s, schedule_reduce(s, theirs, own, sum, ready), window_gate(&p.up));
        window_pass(&p.up, send_segment(s, &p, chain->parent, sum, ready));
    }
    return window_close(s, chain->parent == NOBODY ? &p.arrivals : &p.up);
}

step pipeline_allreduce(struct schedule *s, const struct tree *tree, struct span from,
                        struct span to, size_t segment, step after)
{
    struct pipeline p;
    begin(s, &p, tree, from.bytes, segment, after);
    open_inbox(s, &p, from);
    for (int i = 0; i < p.segments; i++) {
        struct span result = segment_of(s, &p, to, i);
        pass_down(s, &p, result, pass_up(s, &p, segment_of(s, &p, from, i), result, after));
    }
    return window_close(s, &p.down);
}

step pipeline_broadcast_double(struct schedule *s, const struct group *g, struct span data,
                               step after)
{
    struct blocks halves = blocks_split(data, 2, 1);
    size_t segment = chosen_segment(s, data.bytes / 2, tree_depth(g->size, 2));
    step done = AT_START;
    for (int which = 0; which < 2; which++) {
        struct tree tree;
        tree_double_rooted(&tree, g, which);
        s->stream = which;
        done = schedule_join(s, done,
                             pipeline_broadcast(s, &tree, block_at(halves, which), segment, after));
    }
    return done;
}

/* The lists of links.h, and the `linear` neighbourhood collectives, which send one message for each
 * edge. In a call on several nodes, the edges within a node go through its shared memory if it has
 * any.
 *
 * Costs d (alpha + n beta) for d edges with blocks of n bytes, with the latencies overlapped. Works
 * for any graph. */
#include "algorithms/links.h"

#include "algorithms/builders.h"
#include "hierarchy/node_stage.h"
#include "patterns/window.h"
#include "schedule/edges.h"

static struct span span_of(const struct problem *problem, enum direction direction,
                           const struct edge *edge)
{
    struct block block = edge_block(problem, direction, edge);
    return (struct span){direction == OUTWARD ? BUFFER_INPUT : BUFFER_OUTPUT, block.offset,
                         block.bytes};
}

/* Whether `first`, or one of the following edges with the same peer, has a block that is not
 * empty. */
static bool has_data(const struct problem *problem, enum direction direction,
                     const struct edge *first)
{
    const struct edge_list *list = &problem->neighbourhood->of[direction];
    for (const struct edge *edge = first;
         edge < list->edges + list->count && edge->peer == first->peer; edge++)
        if (edge_block(problem, direction, edge).bytes)
            return true;
    return false;
}

struct links links_of(struct schedule *s, enum direction direction)
{
    const struct problem *problem = s->problem;
    int ranks = problem->shape.layout->ranks;
    const struct edge_list *list =
        problem->neighbourhood ? &problem->neighbourhood->of[direction] : NULL;
    int count = list ? list->count : ranks;
    struct links links = {schedule_memory(s, (size_t)count * sizeof *links.of), 0};
    bool is_listed = false;
    for (int i = 0; links.of && i < count; i++) {
        int rank = i - problem->rank + (i < problem->rank ? ranks : 0);
        struct edge edge = list ? list->edges[i] : (struct edge){rank, rank, 0};
        struct span span = span_of(problem, direction, &edge);
        if (!edge.repeat)
            is_listed = span.bytes || (list && has_data(problem, direction, &list->edges[i]));
        if (is_listed && edge.peer != problem->rank)
            links.of[links.count++] = (struct link){edge.peer, span};
    }
    return links;
}

static void send_and_receive(struct schedule *s, const struct links links[2])
{
    s->stream = STREAM_LINKS;
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++) {
        struct flow flow = flow_open(AT_START, false);
        for (const struct link *link = links[direction].of;
             link < links[direction].of + links[direction].count; link++)
            if (link->span.bytes)
                (direction == OUTWARD ? flow_send : flow_receive)(s, &flow, link->peer, link->span);
            else
                (direction == OUTWARD ? schedule_send : schedule_receive)(s, link->peer, link->span,
                                                                          AT_START);
    }
}

void links_move(struct schedule *s, const struct links links[2])
{
    send_and_receive(s, links);
    const struct problem *problem = s->problem;
    const struct edge own = {problem->rank, problem->rank, 0};
    struct loops loops =
        problem->neighbourhood ? problem_loops(problem) : (struct loops){&own, &own, 1};
    for (int i = 0; i < loops.count; i++)
        copy_data(s, span_of(problem, OUTWARD, &loops.out[i]),
                  span_of(problem, INWARD, &loops.in[i]), AT_START);
}

/* Removes the links that stay on this node, in place, and returns the rest. */
static struct links leaving_node(const struct schedule *s, struct links links)
{
    const int *node_of = s->problem->shape.layout->node_of;
    struct links leaving = {links.of, 0};
    for (int i = 0; i < links.count; i++)
        if (node_of[links.of[i].peer] != node_of[s->problem->rank])
            leaving.of[leaving.count++] = links.of[i];
    return leaving;
}

void neighbor_linear(struct schedule *s)
{
    struct links links[] = {links_of(s, OUTWARD), links_of(s, INWARD)};
    if (s->problem->shape.layout->nodes == 1 || !node_is_shared(s)) {
        links_move(s, links);
        return;
    }
    send_and_receive(
        s, (struct links[]){leaving_node(s, links[OUTWARD]), leaving_node(s, links[INWARD])});
    node_neighbours(s, AT_START);
}

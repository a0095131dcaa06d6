/* `linear` gathers and scatters: the root talks to every rank. `pairwise` alltoalls (Thakur,
 * Rabenseifner and Gropp 2005): in turn i send to the rank i seats ahead and receive from the one i
 * seats behind, so that a node talks to few others at a time.
 * Cost (p - 1)(alpha + n beta) for blocks of n bytes, with the alphas overlapped; every byte
 * crosses the network once, and an empty block costs nothing. Any p. */
#include "algorithms/straight.h"

#include "algorithms/builders.h"
#include "algorithms/flow.h"
#include "algorithms/group.h"
#include "algorithms/views.h"

static struct span if_longer(struct span span, size_t shortest)
{
    return span_part(span, 0, span.bytes > shortest ? span.bytes : 0);
}

void straight_rooted(struct schedule *s, size_t shortest)
{
    bool gathers = call_gathers(s);
    struct group g = group_all(s);
    struct span own = view_own(s, gathers ? BUFFER_INPUT : BUFFER_OUTPUT);
    if (g.self != g.root) {
        (gathers ? send_data : receive_data)(s, g.root, if_longer(own, shortest), AT_START);
        return;
    }
    struct blocks blocks = view_by_rank(s, gathers ? BUFFER_OUTPUT : BUFFER_INPUT);
    struct flow flow = flow_open(AT_START);
    for (int distance = 1; distance < g.size; distance++) {
        int peer = group_shift(&g, distance);
        struct span block = if_longer(block_at(blocks, peer), shortest);
        (gathers ? flow_receive : flow_send)(s, &flow, peer, block);
    }
    struct span place = block_at(blocks, g.self);
    copy_data(s, gathers ? own : place, gathers ? place : own, AT_START);
}

void straight_pairwise(struct schedule *s, size_t shortest)
{
    struct group g = group_seats(s);
    struct blocks in = view_by_rank(s, BUFFER_INPUT);
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct flow sends = flow_open(AT_START);
    struct flow receives = flow_open(AT_START);
    for (int distance = 1; distance < g.size; distance++) {
        int behind = group_peer(&g, -distance);
        int ahead = group_peer(&g, distance);
        flow_receive(s, &receives, behind, if_longer(block_at(out, behind), shortest));
        flow_send(s, &sends, ahead, if_longer(block_at(in, ahead), shortest));
    }
    copy_data(s, block_at(in, s->problem->rank), block_at(out, s->problem->rank), AT_START);
}

void rooted_linear(struct schedule *s)
{
    straight_rooted(s, 0);
}

void alltoall_pairwise(struct schedule *s)
{
    straight_pairwise(s, 0);
}

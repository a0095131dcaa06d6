/* Dissemination barrier (Hensgen, Finkel and Manber 1988) among the nodes' leaders, between a
 * fan-in and a fan-out inside each node. With radix k, in round r a leader signals those j * k^r
 * places ahead and waits for those as far behind, for j from 1 to k - 1. Cost ceil(log_k nodes)
 * alpha on the network. Any p. */
#include "algorithms/builders.h"
#include "algorithms/tree.h"

static const struct span nothing = {BUFFER_SCRATCH, 0, 0};

static step hear(struct schedule *s, int peer, step heard)
{
    return schedule_join(s, heard, schedule_receive(s, peer, nothing, AT_START));
}

static step disseminate(struct schedule *s, const struct group *g, int radix, step heard)
{
    for (long reach = 1; reach < g->size; reach *= radix) {
        step before = heard;
        for (long distance = reach; distance < reach * radix && distance < g->size;
             distance += reach) {
            heard = hear(s, group_peer(g, -distance), heard);
            schedule_send(s, group_peer(g, distance), nothing, before);
        }
    }
    return heard;
}

void barrier_dissemination(struct schedule *s)
{
    struct tiers tiers = group_tiers(s);
    struct tree inside;
    tree_knomial(&inside, &tiers.inside, NODE_RADIX);
    step heard = AT_START;
    for (int i = 0; i < inside.children; i++)
        heard = hear(s, inside.child[i], heard);
    if (inside.parent == NOBODY) {
        heard = disseminate(s, &tiers.across, chosen_radix(s, 2), heard);
    } else {
        schedule_send(s, inside.parent, nothing, heard);
        heard = hear(s, inside.parent, AT_START);
    }
    for (int i = 0; i < inside.children; i++)
        schedule_send(s, inside.child[i], nothing, heard);
}

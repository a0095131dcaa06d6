/* An allgather and an allreduce for a tree of switches whose upper links may be thin. A byte enters
 * each leaf switch only once, and the most bytes travel the least far (as in PAT, Jeaugey 2025, and
 * Bine trees, De Sensi et al. 2025). The nodes under a leaf switch divide the traffic with other
 * leaves among them, and pass it on within the leaf while more arrives.
 *
 * For n bytes in total, an allgather puts n bytes on each link, and an allreduce 2 n. Works for any
 * p and for leaves of any sizes. The allreduce needs a commutative operation. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/exchange.h"
#include "patterns/window.h"

enum {
    STREAM_ACROSS = 1,
    /* If many blocks shared an uplink at once, all would arrive late, and none could be passed on
     * early. */
    BLOCKS_IN_FLIGHT = 2,
    USUAL_RADIX = 8,
    SHORTEST_SEGMENT = 64 * KIB,
    MOST_SEGMENTS = 16
};

struct leaves {
    int count, home;  /* the number of leaves, and this rank's leaf */
    const int *first; /* leaf l has the ranks from first[l] up to first[l + 1] */
    int only[2];      /* the storage for `first` where there is one leaf */
};

/* If the builder sees several ranks on a node, all ranks count as one leaf. */
static void find_leaves(const struct schedule *s, struct leaves *leaves)
{
    const struct layout *layout = s->problem->shape.layout;
    *leaves = (struct leaves){1, 0, leaves->only, {0, layout->ranks}};
    if (layout->nodes < layout->ranks)
        return;
    leaves->count = layout->switches;
    leaves->first = layout->first_under;
    while (leaves->first[leaves->home + 1] <= s->problem->rank)
        leaves->home++;
}

/* Returns the ranks of the leaf that is `distance` leaves after this rank's. */
static struct interval leaf_at(const struct leaves *leaves, int distance)
{
    int leaf = (leaves->home + leaves->count + distance) % leaves->count;
    return (struct interval){leaves->first[leaf], leaves->first[leaf + 1] - leaves->first[leaf]};
}

static struct group own_leaf(const struct schedule *s, const struct leaves *leaves)
{
    struct group all = group_all(s);
    struct interval home = leaf_at(leaves, 0);
    return group_subset(&all, home.first, 1, home.count, all.self - home.first);
}

/* Gives all members of this rank's leaf the blocks of `owners`, the ranks of one leaf. The block of
 * owner i goes to member i, modulo the size of this leaf, which sends it to the other members. */
static void spread_in_leaf(struct schedule *s, const struct group *leaf, struct blocks blocks,
                           struct interval owners, step placed)
{
    for (int i = leaf->self; i < owners.count; i += leaf->size) {
        int owner = owners.first + i;
        s->stream = STREAM_ACROSS;
        step have = owner == s->problem->rank
                        ? placed
                        : receive_data(s, owner, block_at(blocks, owner), AT_START);
        s->stream = 0;
        for (int distance = 1; distance < leaf->size; distance++)
            send_data(s, group_peer(leaf, distance), block_at(blocks, owner), have);
    }
    s->stream = 0;
    for (int i = 0; i < owners.count; i++)
        if (i % leaf->size != leaf->self)
            receive_data(s, group_rank(leaf, i % leaf->size), block_at(blocks, owners.first + i),
                         AT_START);
}

void allgather_by_switch(struct schedule *s)
{
    struct leaves leaves;
    find_leaves(s, &leaves);
    struct group leaf = own_leaf(s, &leaves);
    struct blocks blocks = view_by_rank(s, BUFFER_OUTPUT);
    struct span own = block_at(blocks, s->problem->rank);
    step placed = place_own_block(s);
    struct window window = window_open(BLOCKS_IN_FLIGHT, placed);
    s->stream = STREAM_ACROSS;
    for (int distance = 1; own.bytes && distance < leaves.count; distance++) {
        struct interval far = leaf_at(&leaves, distance);
        window_pass(&window, schedule_send_synchronous(s, far.first + leaf.self % far.count, own,
                                                       window_gate(&window)));
    }
    for (int distance = 0; distance < leaves.count; distance++)
        spread_in_leaf(s, &leaf, blocks, leaf_at(&leaves, -distance), placed);
}

/* Returns a lane: the ranks that are member `number` of their leaves. */
static struct group own_lane(struct schedule *s, const struct leaves *leaves, int number)
{
    int *ranks = schedule_memory(s, (size_t)leaves->count * sizeof *ranks);
    for (int leaf = 0; ranks && leaf < leaves->count; leaf++)
        ranks[leaf] = leaves->first[leaf] + number;
    return group_listed(ranks, leaves->count, leaves->home);
}

/* Each segment in turn goes through a reduce-scatter within the leaf, an allreduce of each block
 * across the leaves, and an allgather within the leaf. There are as many blocks as the smallest
 * leaf has ranks. */
void allreduce_by_switch(struct schedule *s)
{
    const struct shape *shape = &s->problem->shape;
    struct leaves leaves;
    find_leaves(s, &leaves);
    struct group leaf = own_leaf(s, &leaves), lane = own_lane(s, &leaves, leaf.self);
    int radix = chosen_radix(s, USUAL_RADIX), lanes = leaf.size;
    for (int distance = 1; distance < leaves.count; distance++)
        lanes = (int)smaller((size_t)lanes, (size_t)leaf_at(&leaves, distance).count);
    size_t segment = s->problem->parameters.segment;
    int segments = (int)smaller(larger(shape->bytes / (segment ? segment : SHORTEST_SEGMENT), 1),
                                MOST_SEGMENTS);
    struct blocks inputs = blocks_split(schedule_input(s, shape->bytes), segments, shape->element);
    struct blocks sums = blocks_split(schedule_output(s, shape->bytes), segments, shape->element);
    size_t longest = block_at(inputs, 0).bytes;
    struct inbox near, far;
    inbox_open(s, &near, longest, 2 * longest);
    inbox_open(s, &far, block_at(blocks_split(block_at(inputs, 0), lanes, shape->element), 0).bytes,
               longest);
    step summed = AT_START, scattered = AT_START;
    for (int i = 0; i < segments; i++) {
        struct blocks blocks = blocks_split(block_at(sums, i), lanes, shape->element);
        s->stream = 0;
        step done = summed = circulant_reduce_scatter(
            s, &leaf, blocks_split(block_at(inputs, i), lanes, shape->element), blocks, &near,
            radix, summed);
        if (leaf.size == 1)
            done = copy_data(s, block_at(inputs, i), block_at(sums, i), done);
        if (leaf.self < lanes) {
            struct blocks lane_blocks =
                blocks_split(block_at(blocks, leaf.self), lane.size, shape->element);
            s->stream = STREAM_ACROSS;
            scattered = circulant_reduce_scatter(s, &lane, lane_blocks, lane_blocks, &far, radix,
                                                 schedule_join(s, done, scattered));
            s->stream = STREAM_ACROSS + 1;
            done = circulant_allgather(s, &lane, lane_blocks, radix, scattered);
        }
        s->stream = STREAM_ACROSS + 2;
        circulant_allgather(s, &leaf, blocks, radix, done);
    }
}

/* The algorithms that send every block straight to its receiver, and the functions of straight.h.
 *
 * In `linear` gathers and scatters the root exchanges a message with every rank. In `pairwise`
 * alltoalls (Thakur, Rabenseifner and Gropp 2005), a rank in turn i sends to the rank i positions
 * ahead and receives from the one i positions behind, so that a node talks to few others at a time.
 * In a call on several nodes, the blocks that stay on a node go through the node's stage.
 *
 * Costs (p - 1)(alpha + n beta) for blocks of n bytes, with the latencies overlapped. Every byte
 * crosses the network once, and an empty block costs nothing. Works for any p. */
#include "algorithms/straight.h"

#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "hierarchy/node_stage.h"
#include "patterns/blocks.h"
#include "patterns/group.h"
#include "patterns/window.h"

/* Says which of the call's blocks to move. */
struct wanted {
    bool sends;     /* whether to send blocks, and to copy this rank's own */
    size_t longest; /* only longer blocks than this are sent */
    /* Says whether to receive the block of `sender`. If it is NULL, nothing is received. */
    bool (*comes)(const struct schedule *s, int sender);
    /* These blocks are the whole call, so it may use the node's stage and be cut into parts. */
    bool whole_call;
};

static bool always(const struct schedule *s, int sender)
{
    (void)s, (void)sender;
    return true;
}

static bool uses_node_stage(const struct schedule *s, const struct wanted *wanted)
{
    return wanted->whole_call && s->problem->shape.layout->nodes > 1;
}

static bool stays_on_node(const struct schedule *s, const struct wanted *wanted, int peer)
{
    const int *node_of = s->problem->shape.layout->node_of;
    return uses_node_stage(s, wanted) && node_of[peer] == node_of[s->problem->rank];
}

/* Ends the part before `turn` if it has enough steps since `first`, and returns whether it did.
 * Ranks need not agree on where parts end, since a message waits only for those of earlier
 * turns. */
static bool ends_part(struct schedule *s, int turn, step first)
{
    enum {
        BYTES_PER_STEP = 2048
    };
    s->continues = (size_t)(s->count - first) > schedule_part_bytes(s) / BYTES_PER_STEP;
    s->next_part = (struct part){turn, 0};
    return s->continues;
}

static void move_block(struct schedule *s, const struct wanted *wanted, struct flow *flow, int peer,
                       struct span block)
{
    if (stays_on_node(s, wanted, peer))
        return;
    if (block.buffer == BUFFER_INPUT) {
        if (wanted->sends && block.bytes > wanted->longest)
            flow_send(s, flow, peer, block);
    } else if (wanted->comes && wanted->comes(s, peer)) {
        /* A block was announced, so receive it even without room, which reports the mistake. */
        if (!block.bytes && wanted->comes != always)
            schedule_receive(s, peer, block, AT_START);
        flow_receive(s, flow, peer, block);
    }
}

static void rooted_on_node(struct schedule *s, struct span own)
{
    const struct problem *problem = s->problem;
    int root = layout_local_rank(problem->shape.layout, problem->root);
    struct blocks blocks = {0};
    if (problem->rank == problem->root)
        blocks = view_of_node(s, call_gathers(s) ? BUFFER_OUTPUT : BUFFER_INPUT);
    if (call_gathers(s))
        node_gather(s, own, blocks, root, AT_START);
    else
        node_scatter(s, blocks, own, root, AT_START);
}

static void rooted(struct schedule *s, const struct wanted *wanted)
{
    bool gathers = call_gathers(s);
    struct group g = group_all(s);
    struct span own = view_own(s, gathers ? BUFFER_INPUT : BUFFER_OUTPUT);
    struct flow flow = flow_open(AT_START, false);
    struct blocks blocks = view_by_rank(s, gathers ? BUFFER_OUTPUT : BUFFER_INPUT);
    step first = s->count;
    if (g.self != g.root)
        move_block(s, wanted, &flow, g.root, own);
    for (int turn = s->part.turn; g.self == g.root && turn + 1 < g.size &&
                                  !(wanted->whole_call && ends_part(s, turn, first));
         turn++) {
        int peer = group_shift(&g, turn + 1);
        move_block(s, wanted, &flow, peer, block_at(blocks, peer));
    }
    if (s->part.turn || !wanted->sends)
        return;
    if (stays_on_node(s, wanted, g.root)) {
        rooted_on_node(s, own);
    } else if (g.self == g.root) {
        struct span place = block_at(blocks, g.self);
        copy_data(s, gathers ? own : place, gathers ? place : own, AT_START);
    }
}

static void pairwise(struct schedule *s, const struct wanted *wanted)
{
    struct group g = group_by_node(s);
    struct blocks in = view_by_rank(s, BUFFER_INPUT);
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct flow sends = flow_open(AT_START, false);
    struct flow receives = flow_open(AT_START, false);
    step first = s->count;
    for (int turn = s->part.turn;
         turn + 1 < g.size && !(wanted->whole_call && ends_part(s, turn, first)); turn++) {
        int behind = group_peer(&g, -turn - 1);
        int ahead = group_peer(&g, turn + 1);
        move_block(s, wanted, &receives, behind, block_at(out, behind));
        move_block(s, wanted, &sends, ahead, block_at(in, ahead));
    }
    if (s->part.turn || !wanted->sends)
        return;
    if (uses_node_stage(s, wanted))
        node_alltoall(s, view_of_node(s, BUFFER_INPUT), view_of_node(s, BUFFER_OUTPUT), AT_START);
    else
        copy_data(s, block_at(in, s->problem->rank), block_at(out, s->problem->rank), AT_START);
}

static void move_blocks(struct schedule *s, struct wanted wanted)
{
    s->stream = 0;
    (collective_has_root(s->problem->shape.collective) ? rooted : pairwise)(s, &wanted);
}

bool block_fits(struct schedule *s, int sender, uint16_t size, size_t room)
{
    bool fits = size == GOES_STRAIGHT || (size ? size <= room : !room);
    if (!fits)
        s->mismatch = (struct mismatch){sender, room, size ? size : EMPTY_BLOCK};
    return fits;
}

void straight_send(struct schedule *s, size_t longest)
{
    move_blocks(s, (struct wanted){true, longest, NULL, false});
}

void straight_receive(struct schedule *s, bool comes_straight(const struct schedule *s, int sender))
{
    move_blocks(s, (struct wanted){false, 0, comes_straight, false});
}

void rooted_linear(struct schedule *s)
{
    move_blocks(s, (struct wanted){true, 0, always, true});
}

/* Exchanges `block` with the partner's, by way of a copy in `aside`. Returns the send, after which
 * `aside` is free. */
static step swap(struct schedule *s, int partner, struct span block, struct span aside, step after)
{
    aside.bytes = block.bytes;
    step saved = schedule_copy(s, block, aside, after);
    schedule_receive(s, partner, block, saved);
    return schedule_send(s, partner, aside, saved);
}

/* Returns the most bytes of a block that are copied aside at a time. */
static size_t longest_swap(const struct schedule *s)
{
    return divide_up(schedule_part_bytes(s), 4);
}

/* Swaps the next range of a block that is longer than longest_swap(). Each such range is a part of
 * its own. */
static void swap_range(struct schedule *s, int turn, int partner, struct span block)
{
    size_t start = s->part.start;
    struct span range = subspan(block, start, smaller(block.bytes - start, longest_swap(s)));
    swap(s, partner, range, schedule_scratch(s, range.bytes), AT_START);
    bool is_last = start + range.bytes == block.bytes;
    s->continues = true;
    s->next_part = (struct part){turn + is_last, is_last ? 0 : start + range.bytes};
}

/* An alltoall in place. A block must be copied aside before the partner's block can take its place,
 * and there is scratch space for only a few. So both ranks of a pair must reach each other in the
 * same turn: the one whose number is the sum of their positions, modulo p. */
static void swap_in_place(struct schedule *s)
{
    struct group g = group_by_node(s);
    struct blocks blocks = view_by_rank(s, BUFFER_OUTPUT);
    struct wanted wanted = {.whole_call = node_is_shared(s)};
    if (uses_node_stage(s, &wanted) && !s->part.turn && !s->part.start)
        node_alltoall(s, view_of_node(s, BUFFER_OUTPUT), view_of_node(s, BUFFER_OUTPUT), AT_START);
    s->stream = 0;
    size_t longest = smaller(larger(blocks_longest(blocks), 1), longest_swap(s));
    size_t width = smaller(larger(SCRATCH_ALLOWANCE / longest, 1), MOST_WINDOW);
    struct window window = window_open((int)width, AT_START);
    struct span aside = {0};
    for (int turn = s->part.turn, first = s->count; turn < g.size && !ends_part(s, turn, first);
         turn++) {
        int partner = group_peer(&g, turn - 2L * g.self);
        struct span block = block_at(blocks, partner);
        if (partner == s->problem->rank || !block.bytes || stays_on_node(s, &wanted, partner))
            continue;
        if (block.bytes > longest) {
            s->continues = true;
            if (!aside.bytes)
                swap_range(s, turn, partner, block);
            return;
        }
        aside = aside.bytes ? aside : schedule_scratch(s, width * longest);
        window_pass(&window,
                    swap(s, partner, block, subspan(aside, (size_t)window.next * longest, 0),
                         window_gate(&window)));
    }
}

void alltoall_pairwise(struct schedule *s)
{
    if (s->problem->in_place)
        swap_in_place(s);
    else
        move_blocks(s, (struct wanted){true, 0, always, true});
}

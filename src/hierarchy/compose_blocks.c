/* The compositions of the calls with a block for each rank: allgather, gather, scatter and
 * reduce-scatter.
 *
 * Across the network the blocks of one node travel as a single block. If they are not adjacent in
 * the call's buffer, or a part takes only a range of each, they are packed into scratch space. Each
 * rank decides that for itself, and it changes no message. */
#include "hierarchy/composition.h"

#include "patterns/blocks.h"
#include "schedule/arrangement.h"

/* This part's blocks, grouped by node in the order of the leaders, without gaps. */
struct grouped {
    struct span all;
    struct block *by_node;  /* each node's blocks as one, counted from the start of `all` */
    struct block *by_local; /* the blocks of this node's ranks, counted from the first of them */
    int nodes;
    bool in_buffer; /* the call's buffer has this form, so no packed copy is needed */
};

static struct span node_blocks(const struct grouped *g, int place)
{
    return subspan(g->all, (size_t)g->by_node[place].offset, g->by_node[place].bytes);
}

/* Returns the blocks of this node's ranks, given the span that holds them all. */
static struct blocks local_blocks(const struct composition *c, const struct grouped *g,
                                  struct span node)
{
    struct blocks blocks = blocks_listed(node.buffer, g->by_local, c->local_size);
    blocks.whole = node;
    return blocks;
}

/* Chooses this part's range of the blocks in `buffer`. Blocks that earlier parts have finished do
 * not count, which leaves a longer range for the others. */
static void cut_blocks(struct composition *c, enum buffer buffer)
{
    const struct schedule *s = c->s;
    size_t longest = 0, left = 0, unfinished = 0;
    for (int rank = 0; rank < s->problem->shape.layout->ranks; rank++) {
        size_t bytes = problem_block(s->problem, buffer, rank).bytes;
        longest = larger(longest, bytes);
        left += bytes - smaller(bytes, s->part.start);
        unfinished += bytes > s->part.start;
    }
    composition_cut_part(c, longest, left > schedule_part_bytes(s) ? unfinished : 1);
}

/* Fills `g` for the blocks of `buffer`. Unless g->in_buffer, only the size of g->all is valid, and
 * the caller must reserve scratch space for it. Returns false if memory runs out. */
static bool group_blocks(const struct composition *c, enum buffer buffer, struct grouped *g)
{
    const struct problem *problem = c->s->problem;
    const struct layout *layout = problem->shape.layout;
    *g = (struct grouped){
        {buffer, 0, 0}, .nodes = c->by_node ? layout->nodes : layout->ranks, .in_buffer = true};
    g->by_node = schedule_memory(c->s, (size_t)(g->nodes + c->local_size) * sizeof(struct block));
    if (!g->by_node)
        return false;
    g->by_local = g->by_node + g->nodes;
    for (int place = 0; place < g->nodes; place++) {
        int node = c->by_node ? layout->node_in_order[place] : 0;
        const int *ranks = c->by_node ? &layout->members[layout->first[node]] : &place;
        bool is_own = c->by_node ? node == layout->node_of[problem->rank] : place == problem->rank;
        struct block *whole = &g->by_node[place];
        whole->offset = (ptrdiff_t)g->all.bytes;
        for (int i = 0; i < (c->by_node ? layout_ranks_on(layout, node) : 1); i++) {
            struct block block = block_range(problem_block(problem, buffer, ranks[i]), c->range);
            if (is_own)
                g->by_local[i] = (struct block){(ptrdiff_t)whole->bytes, block.bytes};
            g->all.offset = g->all.bytes ? g->all.offset : block.offset;
            g->in_buffer &= !block.bytes || block.offset == g->all.offset + (ptrdiff_t)g->all.bytes;
            g->all.bytes += block.bytes;
            whole->bytes += block.bytes;
        }
    }
    return true;
}

/* Packs the input into g->all, or unpacks the output from it, unless that is the buffer itself. */
static step arrange(const struct composition *c, const struct grouped *g, enum buffer buffer,
                    step after)
{
    struct arrangement how = {c->range, c->by_node};
    return g->in_buffer ? after : schedule_arrange(c->s, how, buffer, g->all, after);
}

/* Returns the leaders' problem, with `list` as the blocks of the buffer that has one for each. */
static struct problem across_with_list(const struct composition *c, enum collective collective,
                                       const struct block *list, size_t bytes)
{
    struct problem across = composition_leader_problem(c, collective, bytes);
    bool of_input = collective_sends(collective, true) != ONE_BLOCK;
    *(of_input ? &across.input_blocks : &across.output_blocks) = list;
    across.own_bytes = list[across.rank].bytes;
    return across;
}

/* With one rank on each node, an algorithm with the flag TAKES_ANY_BLOCKS works on the call's own
 * buffer. It needs only a list of the blocks in the order of the leaders. */
static void allgather_without_grouping(const struct composition *c)
{
    struct schedule *s = c->s;
    const struct layout *layout = s->problem->shape.layout;
    struct block *list = schedule_memory(s, (size_t)layout->ranks * sizeof *list);
    if (!list)
        return;
    for (int i = 0; i < layout->ranks; i++)
        list[i] =
            problem_block(s->problem, BUFFER_OUTPUT,
                          c->by_node ? layout_lowest_rank(layout, layout->node_in_order[i]) : i);
    struct problem across = across_with_list(c, ALLGATHERV, list, s->problem->shape.bytes);
    composition_run_algorithm(
        c, &across, 0, (struct frame){{BUFFER_INPUT, 0, 0}, {BUFFER_OUTPUT, 0, 0}, NULL, AT_START});
}

void compose_allgather(struct composition *c)
{
    struct schedule *s = c->s;
    const struct problem *problem = s->problem;
    const struct layout *layout = problem->shape.layout;
    if (c->flags & TAKES_ANY_BLOCKS && (!c->by_node || layout->most_per_node == 1)) {
        allgather_without_grouping(c);
        return;
    }
    /* A call is cut into parts if any rank may need scratch space for its blocks. All ranks must
     * cut alike, and with a list of counts no rank knows how the others' blocks lie, so such a call
     * is always cut. */
    if (problem->output_blocks || c->flags & NEEDS_BOX || (c->by_node && !layout->in_level_order))
        cut_blocks(c, BUFFER_OUTPUT);
    struct grouped g;
    if (!group_blocks(c, BUFFER_OUTPUT, &g))
        return;
    g.all = g.in_buffer ? g.all : schedule_scratch(s, g.all.bytes);
    struct problem across =
        across_with_list(c, ALLGATHERV, g.by_node, divide_up(g.all.bytes, (size_t)g.nodes));
    across.is_forwarded = c->by_node && layout->most_per_node > 1 && g.nodes > 2;
    struct span held = node_blocks(&g, across.rank);
    struct blocks local = local_blocks(c, &g, held);
    struct span own = composition_part(c, view_own(s, BUFFER_INPUT));
    step have = AT_START;
    if (c->local_size > 1) {
        have =
            node_allgather(s, local, copy_data(s, own, block_at(local, c->local_rank), AT_START));
        own = held;
    }
    step first = c->local_rank ? AT_START
                               : composition_run_algorithm(c, &across, 0,
                                                           (struct frame){own, g.all, NULL, have});
    if (c->local_size > 1 || !g.in_buffer)
        arrange(c, &g, BUFFER_OUTPUT, composition_forward(c, &across, first, g.all, held, have));
}

/* Composes a gather or scatter of equal blocks. */
void compose_rooted(struct composition *c)
{
    struct schedule *s = c->s;
    const struct problem *problem = s->problem;
    bool gathers = problem->shape.collective == GATHER, is_root = problem->rank == problem->root;
    int leader = composition_leader(c, 0);
    composition_cut_part(c, problem->shape.bytes, (size_t)problem->shape.layout->ranks);
    struct grouped g;
    if (!group_blocks(c, gathers ? BUFFER_OUTPUT : BUFFER_INPUT, &g) || !g.all.bytes)
        return;
    g.in_buffer |= !is_root;
    g.all = g.in_buffer ? g.all : schedule_scratch(s, g.all.bytes);
    struct problem across = across_with_list(c, gathers ? GATHERV : SCATTERV, g.by_node, 0);
    struct span own = composition_part(c, view_own(s, gathers ? BUFFER_INPUT : BUFFER_OUTPUT));
    if (is_root && !gathers) {
        /* The root copies its own block straight from the input, so that the copy is skipped in
         * place. It must then not write that block at all. */
        struct span mine = block_at(view_by_rank(s, BUFFER_INPUT), problem->rank);
        copy_data(s, composition_part(c, mine), own, AT_START);
        own = block_at(local_blocks(c, &g, node_blocks(&g, across.rank)), leader);
    }
    struct span held = c->local_size == 1 ? own
                       : is_root
                           ? node_blocks(&g, across.rank)
                           : schedule_scratch(s, c->local_rank == leader ? across.own_bytes : 0);
    struct blocks local = local_blocks(c, &g, held);
    step done = AT_START;
    if (!gathers)
        done = arrange(c, &g, BUFFER_INPUT, done);
    else if (c->local_size > 1)
        done = node_gather(s, own, local, leader, done);
    if (c->local_rank == leader) {
        /* On the root, the network and the node's stage do not wait for each other, since they move
         * different blocks. */
        struct frame frame = {gathers ? held : g.all, gathers ? g.all : held, NULL,
                              gathers && is_root ? AT_START : done};
        step first = composition_run_algorithm(c, &across, 0, frame);
        done = !gathers && is_root ? done : schedule_join_since(s, first, done);
    }
    if (gathers)
        arrange(c, &g, BUFFER_OUTPUT, done);
    else if (c->local_size > 1)
        node_scatter(s, local, own, leader, done);
}

/* In place, this part's range of the output overlaps only input that this part or an earlier one
 * reads. So the output may be written as soon as this part has read its input. */
void compose_reduce_scatter(struct composition *c)
{
    struct schedule *s = c->s;
    cut_blocks(c, BUFFER_INPUT);
    struct span own = composition_part(c, view_own(s, BUFFER_OUTPUT));
    struct grouped g;
    if (!group_blocks(c, BUFFER_INPUT, &g) || !g.all.bytes)
        return;
    g.all = g.in_buffer ? g.all : schedule_scratch(s, g.all.bytes);
    struct problem across = across_with_list(c, REDUCE_SCATTER, g.by_node, g.all.bytes);
    struct frame frame = {g.all, own, NULL, arrange(c, &g, BUFFER_INPUT, AT_START)};
    if (c->local_size == 1) {
        bool overlaps = s->problem->overwrites_input && g.in_buffer;
        frame.output = overlaps ? schedule_scratch(s, own.bytes) : own;
        step first = composition_run_algorithm(c, &across, 0, frame);
        if (overlaps)
            copy_data(s, frame.output, own, schedule_join_since(s, first, AT_START));
        return;
    }
    bool leads = c->local_rank == 0;
    frame.input = g.in_buffer ? schedule_scratch(s, leads ? g.all.bytes : 0) : g.all;
    frame.output = schedule_scratch(s, leads ? across.own_bytes : 0);
    step done = frame.start = node_reduce(s, g.all, frame.input, 0, frame.start);
    if (leads)
        done = schedule_join_since(s, composition_run_algorithm(c, &across, 0, frame), done);
    node_scatter(s, local_blocks(c, &g, frame.output), own, 0, done);
}

/* Gather, scatter and alltoall, with equal or unequal blocks. Each pair of ranks moves its own
 * block directly.
 *
 * In every round a rank meets each of the others in turn, and the two post a fragment for each
 * other at the same position. A rank reads a fragment only after it has posted its own, so the
 * output may be the input.
 *
 * As in point-to-point, a receiver may have more room than is sent. So the way that a block is cut
 * depends on the length sent and not on the room, and the first fragment tells the receiver that
 * length. */
#include "shm/algorithms.h"
#include "shm/single_copy.h"

enum {
    /* No rank need know all block sizes, so every call reserves positions for this many rounds. The
     * number is odd, so that successive calls use different slots. */
    MOST_ROUNDS = MOST_FRAGMENTS + 1
};

static struct block block_at(const struct side_blocks *side, int rank)
{
    return side->list ? side->list[rank]
                      : (struct block){(ptrdiff_t)((size_t)rank * side->stride), side->bytes};
}

/* Returns the rank that has a peer number: see struct side_blocks. */
static int rank_of_peer(const struct team *team, int peer)
{
    return peer < team->rank ? peer - team->rank + team->size : peer - team->rank;
}

/* Returns a side's block for a peer. It is empty for this rank itself, whose block copy_own()
 * moves. */
static struct block block_of_peer(const struct team *team, const struct side_blocks *side, int peer)
{
    int rank = rank_of_peer(team, peer);
    return rank == team->rank ? (struct block){0, 0} : block_at(side, rank);
}

/* Returns the number of positions in a round. It is odd, so that the rounds of one pair use all
 * slots of the ring. */
static uint64_t period(const struct shm_call *call)
{
    return (uint64_t)call->team->size | 1;
}

static uint64_t position_at(const struct shm_call *call, struct resume_point point)
{
    return call->base + point.round * period(call) + (uint64_t)point.peer;
}

/* Copies the next `length` bytes of this rank's block for itself. In this file, call->fragment is
 * the length of that whole block. */
static void copy_own(struct shm_call *call, size_t length)
{
    int rank = call->team->rank;
    ptrdiff_t done = (ptrdiff_t)call->copied;
    if (call->team->streams)
        expect_input(call,
                     (struct block){block_at(&call->sent, rank).offset + done + (ptrdiff_t)length,
                                    call->fragment - call->copied - length});
    copy_to_output(call, block_at(&call->received, rank).offset + done,
                   input_at(call, block_at(&call->sent, rank).offset + done), length);
    call->copied += length;
}

ALWAYS_INLINE bool post_fragment(struct shm_call *call, struct block fragment)
{
    int reader = rank_of_peer(call->team, call->out.peer);
    call->team->block_bytes = block_at(&call->sent, reader).bytes;
    return post_copy(call->team, position_at(call, call->out), input_at(call, fragment.offset),
                     fragment.bytes, reader);
}

ALWAYS_INLINE bool read_fragment(struct shm_call *call, struct block fragment)
{
    struct team *team = call->team;
    uint64_t position = position_at(call, call->in);
    const char *data =
        team_peek(team, rank_of_peer(team, call->in.peer), position, fragment.bytes, false);
    if (!data)
        return false;
    copy_to_output(call, fragment.offset, cursor_flat(data), fragment.bytes);
    team_done_below(team, position + 1);
    return true;
}

/* The step function for a rank whose blocks are all a single fragment. */
static enum progress alltoall_short(struct shm_call *call)
{
    const struct team *team = call->team;
    for (; call->out.peer < call->sent.end_peer; call->out.peer++) {
        struct block block = block_of_peer(team, &call->sent, call->out.peer);
        if (block.bytes && !post_fragment(call, block))
            break;
    }
    if (call->copied < call->fragment)
        copy_own(call, call->fragment);
    bool posting = call->out.peer < call->sent.end_peer;
    for (; call->in.peer < call->received.end_peer; call->in.peer++) {
        if (posting && call->in.peer >= call->out.peer)
            return PROGRESS_NONE;
        int writer = rank_of_peer(team, call->in.peer);
        struct block block = block_of_peer(team, &call->received, call->in.peer);
        if (block.bytes &&
            !(learn_length(call->team, writer, position_at(call, call->in), block.bytes) &&
              read_fragment(call, (struct block){block.offset, team->members[writer].sent})))
            return PROGRESS_NONE;
    }
    return posting ? PROGRESS_NONE : shm_finish(call);
}

/* Returns the fragment length for a pair's block of `bytes`. On a team with a tree, each pair
 * starts to cut its block in two at a different size. Otherwise one more element would double the
 * number of posts of every rank at once. */
static size_t fragment_of_pair(const struct team *team, int peer, size_t bytes)
{
    size_t fragment = team->tree ? fragment_for(bytes) : TWO_WAY_FRAGMENT;
    if (fragment == SHORTEST_FRAGMENT)
        fragment +=
            (size_t)peer * (SHORTEST_FRAGMENT / CACHE_LINE) / (size_t)team->size * CACHE_LINE;
    return larger(fragment, bytes / (MOST_ROUNDS - 1) + 1);
}

static bool goes_by_single_copy(const struct shm_call *call, struct block block)
{
    return single_copy_is_chosen(call->team) && block.bytes >= SHORTEST_SINGLE_COPY;
}

/* Moves call->out, or call->in, forward to the next fragment that exists, and returns that
 * fragment. Its length is 0 if none is left, and SIZE_MAX while the writer has not yet told the
 * block's length. A block that goes by single copy counts as one fragment. */
static struct block seek(struct shm_call *call, bool outward)
{
    const struct side_blocks *side = outward ? &call->sent : &call->received;
    struct resume_point *point = outward ? &call->out : &call->in;
    for (; point->round < call->rounds;
         *point = (struct resume_point){point->round + 1, side->first_peer})
        for (; point->peer < side->end_peer; point->peer++) {
            int rank = rank_of_peer(call->team, point->peer);
            struct block block = block_of_peer(call->team, side, point->peer);
            if (!outward && block.bytes) {
                if (!point->round &&
                    !learn_length(call->team, rank, position_at(call, call->in), block.bytes))
                    return (struct block){0, SIZE_MAX};
                struct member *writer = &call->team->members[rank];
                block.bytes = writer->sent;
                if (!point->round)
                    writer->uses_single_copy =
                        single_copy_is_posted(call->team, rank, position_at(call, call->in));
            }
            if (block.bytes && (outward ? goes_by_single_copy(call, block)
                                        : call->team->members[rank].uses_single_copy)) {
                if (point->round)
                    continue;
                return block;
            }
            size_t fragment = fragment_of_pair(call->team, point->peer, block.bytes);
            size_t offset = point->round * fragment;
            if (offset < block.bytes)
                return (struct block){block.offset + (ptrdiff_t)offset,
                                      smaller(fragment, block.bytes - offset)};
        }
    return (struct block){0, 0};
}

static bool post_next(struct shm_call *call, struct block fragment)
{
    int reader = rank_of_peer(call->team, call->out.peer);
    return goes_by_single_copy(call, block_at(&call->sent, reader))
               ? single_copy_post(call->team, position_at(call, call->out),
                                  input_at(call, fragment.offset).base, fragment.bytes, reader)
               : post_fragment(call, fragment);
}

static enum progress read_next(struct shm_call *call, struct block fragment)
{
    int writer = rank_of_peer(call->team, call->in.peer);
    if (!call->team->members[writer].uses_single_copy)
        return read_fragment(call, fragment) ? PROGRESS_DONE : PROGRESS_NONE;
    enum progress progress = single_copy_read(call, writer, position_at(call, call->in), fragment);
    if (progress == PROGRESS_DONE)
        team_done_below(call->team, position_at(call, call->in) + 1);
    return progress;
}

/* The step function for longer blocks. A step posts, copies and reads at most one fragment each. */
static enum progress alltoall_long(struct shm_call *call)
{
    struct block out = seek(call, true);
    struct block in = seek(call, false);
    if (!out.bytes && !in.bytes && call->copied == call->fragment)
        return shm_finish(call);
    bool posted =
        out.bytes && call->out.round < call->in.round + lead_of(call) && post_next(call, out);
    call->out.peer += posted;
    /* The first fragments for the other ranks go out before the local copy, which then fills the
     * time until theirs arrive. */
    bool copies = call->copied < call->fragment && (!posted || call->out.round > 0);
    if (copies)
        copy_own(call, fragment_length(call->fragment, call->copied, fragment_for(call->fragment)));
    /* A fragment may be read only after this rank's own post at that position. */
    bool is_due = !out.bytes || position_at(call, call->in) - call->base <
                                    position_at(call, call->out) - call->base;
    if (call->team->streams && !single_copy_is_chosen(call->team))
        expect_input(call, seek(call, true));
    enum progress read =
        in.bytes && in.bytes != SIZE_MAX && is_due ? read_next(call, in) : PROGRESS_NONE;
    call->in.peer += read == PROGRESS_DONE;
    return progress_if(posted || copies || read != PROGRESS_NONE);
}

/* Describes a side with a block for every rank: the root's in a gather or scatter, or either side
 * of an alltoall. */
static struct side_blocks blocks_for_all(const struct shm_call *call, const struct block *list,
                                         size_t bytes)
{
    return (struct side_blocks){list, bytes, bytes, 0, call->team->size};
}

/* Describes the side of a gather or scatter that has a single block, for or from the root. */
static struct side_blocks block_for_root(const struct shm_call *call)
{
    int peer = rank_after(call->team, call->problem->root);
    return (struct side_blocks){NULL, call->problem->own_bytes, 0, peer, peer + 1};
}

static void find_blocks(struct shm_call *call)
{
    const struct problem *problem = call->problem;
    enum collective collective = problem->shape.collective;
    bool has_all = !collective_has_root(collective) || problem->rank == problem->root;
    const struct side_blocks none = {NULL, 0, 0, 0, 0};
    if (collective == GATHER || collective == GATHERV)
        call->sent = block_for_root(call);
    else
        call->sent =
            has_all ? blocks_for_all(call, problem->input_blocks, problem->shape.bytes) : none;
    if (collective == SCATTER || collective == SCATTERV)
        call->received = block_for_root(call);
    else
        call->received = has_all ? blocks_for_all(call, problem->output_blocks,
                                                  larger(problem->room, problem->shape.bytes))
                                 : none;
    call->out.peer = call->sent.first_peer;
    call->in.peer = call->received.first_peer;
}

/* Returns the length of a side's longest block, and adds the lengths of all its blocks to
 * `total`. */
static size_t longest_block(const struct side_blocks *side, int ranks, size_t *total)
{
    size_t longest = side->bytes;
    *total += side->bytes * (side->stride ? (size_t)ranks : 1);
    for (int rank = 0; side->list && rank < ranks; rank++) {
        longest = larger(longest, side->list[rank].bytes);
        *total += side->list[rank].bytes;
    }
    return longest;
}

void alltoall_begin(struct shm_call *call)
{
    struct team *team = call->team;
    find_blocks(call);
    size_t total = 0;
    size_t sent = longest_block(&call->sent, team->size, &total);
    size_t received = longest_block(&call->received, team->size, &total);
    size_t longest = larger(sent, received);
    bool is_short = longest <= SHORTEST_FRAGMENT;
    bool in_place =
        call->sent.end_peer && call->received.end_peer && cursor_equal(call->input, call->output);
    enum collective collective = call->problem->shape.collective;
    if (collective_family(collective) != FAMILY_GATHER || team->rank != call->problem->root)
        begin_copying(team, collective, sent, !call->input.map && !in_place);
    single_copy_prepare(call, received);
    /* A shorter block has shorter fragments, but never more than PIPELINE_DEPTH of those. */
    call->rounds =
        is_short ? 1 : larger(PIPELINE_DEPTH, smaller(divide_up(longest, LARGE_CELL), MOST_ROUNDS));
    call->fragment = smaller(block_at(&call->sent, team->rank).bytes,
                             block_at(&call->received, team->rank).bytes);
    note_footprint(call, total);
    int first = rank_of_peer(team, call->in.peer);
    /* In place, the output is read before it is written, so it needs no prefetch. */
    if (!in_place)
        expect_output(call,
                      block_at(&call->received, first == team->rank ? rank_after(team, 1) : first));
    start_algorithm(call, is_short ? alltoall_short : alltoall_long, MOST_ROUNDS * period(call));
}

/* Gather, scatter and alltoall, with equal blocks or not: each pair of ranks moves its own block.
 * In every round a rank posts a piece for the rank 1, 2, ... places on, and reads from the rank as
 * many places back. The pieces of a block depend on its size alone, which both ends know. */
#include "node/pieces.h"

enum {
    /* Where no rank knows all sizes, a call takes this many rounds' positions. Odd, so that
     * successive calls use different slots. */
    MOST_ROUNDS = 65537
};

static struct block block_at(const struct side_blocks *side, int rank)
{
    return side->list ? side->list[rank]
                      : (struct block){(ptrdiff_t)((size_t)rank * side->stride), side->bytes};
}

static int rank_of_peer(const struct lane *lane, int peer, bool outward)
{
    return rank_after(lane, outward ? peer + 1 : lane->size - 1 - peer);
}

/* Odd, so that the rounds of one pair go round the whole ring. */
static uint64_t period(const struct direct *call)
{
    return (uint64_t)(call->lane->size - 1) | 1;
}

static uint64_t position_at(const struct direct *call, struct cursor cursor)
{
    return call->base + cursor.round * period(call) + (uint64_t)cursor.peer;
}

/* call->piece is the size of this rank's block for itself. */
static void copy_own(struct direct *call, size_t length)
{
    int rank = call->lane->rank;
    copy_to_output(
        call, displace(call->output, block_at(&call->received, rank).offset) + call->copied,
        displace(call->input, block_at(&call->sent, rank).offset) + call->copied, length);
    call->copied += length;
}

ALWAYS_INLINE bool post_piece(struct direct *call, struct block piece)
{
    return post_copy(call->lane, position_at(call, call->out), displace(call->input, piece.offset),
                     piece.bytes, rank_of_peer(call->lane, call->out.peer, true));
}

ALWAYS_INLINE bool read_piece(struct direct *call, struct block piece)
{
    struct lane *lane = call->lane;
    uint64_t position = position_at(call, call->in);
    const char *data =
        lane_peek(lane, rank_of_peer(lane, call->in.peer, false), position, piece.bytes, false);
    if (!data)
        return false;
    copy_to_output(call, displace(call->output, piece.offset), data, piece.bytes);
    lane_pass(lane, position + 1);
    return true;
}

/* Each of this rank's blocks is one piece. */
static enum progress exchange_short(struct direct *call)
{
    const struct lane *lane = call->lane;
    for (; call->out.peer < call->sent.end_peer; call->out.peer++) {
        struct block block = block_at(&call->sent, rank_of_peer(lane, call->out.peer, true));
        if (block.bytes && !post_piece(call, block))
            break;
    }
    if (call->copied < call->piece)
        copy_own(call, call->piece);
    for (; call->in.peer < call->received.end_peer; call->in.peer++) {
        struct block block = block_at(&call->received, rank_of_peer(lane, call->in.peer, false));
        if (block.bytes && !read_piece(call, block))
            return PROGRESS_NONE;
    }
    return call->out.peer < call->sent.end_peer ? PROGRESS_NONE : direct_finish(call);
}

/* Moves a cursor to the next piece that exists, at or after it. Its length is 0 at the end. */
static struct block seek(struct direct *call, bool outward)
{
    const struct side_blocks *side = outward ? &call->sent : &call->received;
    struct cursor *cursor = outward ? &call->out : &call->in;
    for (; cursor->round < call->rounds;
         *cursor = (struct cursor){cursor->round + 1, side->first_peer})
        for (; cursor->peer < side->end_peer; cursor->peer++) {
            struct block block = block_at(side, rank_of_peer(call->lane, cursor->peer, outward));
            size_t piece = larger(piece_for(block.bytes), block.bytes / (MOST_ROUNDS - 1) + 1);
            size_t offset = cursor->round * piece;
            if (offset < block.bytes)
                return (struct block){block.offset + (ptrdiff_t)offset,
                                      smaller(piece, block.bytes - offset)};
        }
    return (struct block){0, 0};
}

static enum progress exchange_long(struct direct *call)
{
    struct block out = seek(call, true);
    struct block in = seek(call, false);
    if (!out.bytes && !in.bytes && call->copied == call->piece)
        return direct_finish(call);
    bool posted = out.bytes && call->out.round < call->in.round + LEAD && post_piece(call, out);
    call->out.peer += posted;
    /* The others' first pieces come first: the copy fills the time until they answer. */
    bool copies = call->copied < call->piece && (!posted || call->out.round > 0);
    if (copies)
        copy_own(call, piece_length(call->piece, call->copied, piece_for(call->piece)));
    bool read = in.bytes && read_piece(call, in);
    call->in.peer += read;
    return progress_if(posted || copies || read);
}

/* The root's side with all the blocks, or either side of an alltoall. */
static struct side_blocks blocks_for_all(const struct direct *call, const struct block *list)
{
    size_t bytes = call->problem->shape.bytes;
    return (struct side_blocks){list, bytes, bytes, 0, call->lane->size - 1};
}

/* The side of a gather or scatter that has one block, which at the root is its own. */
static struct side_blocks block_for_root(const struct direct *call, bool outward)
{
    const struct problem *problem = call->problem;
    int distance = outward ? problem->root - problem->rank : problem->rank - problem->root;
    int end = distance < 0 ? distance + call->lane->size : distance;
    return (struct side_blocks){NULL, problem->own_bytes, 0, end ? end - 1 : 0, end};
}

static void find_blocks(struct direct *call)
{
    const struct problem *problem = call->problem;
    enum collective collective = problem->shape.collective;
    bool has_all = !collective_has_root(collective) || problem->rank == problem->root;
    const struct side_blocks none = {NULL, 0, 0, 0, 0};
    if (collective == GATHER || collective == GATHERV)
        call->sent = block_for_root(call, true);
    else
        call->sent = has_all ? blocks_for_all(call, problem->input_blocks) : none;
    if (collective == SCATTER || collective == SCATTERV)
        call->received = block_for_root(call, false);
    else
        call->received = has_all ? blocks_for_all(call, problem->output_blocks) : none;
    call->out.peer = call->sent.first_peer;
    call->in.peer = call->received.first_peer;
}

/* Adds the side's bytes to `total`. */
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

void exchange_begin(struct direct *call)
{
    struct lane *lane = call->lane;
    find_blocks(call);
    size_t total = 0;
    size_t longest = longest_block(&call->sent, lane->size, &total);
    longest = larger(longest, longest_block(&call->received, lane->size, &total));
    bool is_short = longest <= SHORTEST_PIECE;
    /* A shorter block has shorter pieces, but never more than PIPELINE_DEPTH of those. */
    call->rounds =
        is_short ? 1
                 : larger(PIPELINE_DEPTH, smaller(divide_up(longest, LARGE_CHUNK), MOST_ROUNDS));
    call->piece = smaller(block_at(&call->sent, lane->rank).bytes,
                          block_at(&call->received, lane->rank).bytes);
    note_footprint(call, total);
    expect_output(call, block_at(&call->received, rank_of_peer(lane, call->in.peer, false)));
    bool hidden = collective_hides_sizes(call->problem->shape.collective);
    direct_plan(call, is_short ? exchange_short : exchange_long,
                (hidden ? MOST_ROUNDS : call->rounds | 1) * period(call));
}

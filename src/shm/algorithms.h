/* What the shared-memory algorithms have in common: how they cut a message into fragments, copy
 * those into posts and out of them, and start and finish a call.
 *
 * Each algorithm has a function NAME_begin(), which works out its fragments and ends in
 * start_algorithm(), and a step function, which ends in shm_finish().
 *
 * Where a rank both posts and reads, those are separate copies. One loop that did both would be
 * somewhat faster, but would need a second kernel for every operation. */
#ifndef CHOIR_SHM_ALGORITHMS_H
#define CHOIR_SHM_ALGORITHMS_H

#include "base/arithmetic.h"
#include "shm/path.h"

enum {
    /* A message is cut into about this many fragments, so that its reader can start early. */
    PIPELINE_DEPTH = 8,
    /* Each fragment costs a sequence number to poll and the slow start of a copy, which a shorter
     * fragment does not repay. */
    SHORTEST_FRAGMENT = 16384,
    /* The fragment for ranks that both post and read. They have work from the start, and between
     * distant cores each sequence number takes as long as several KiB of data. */
    TWO_WAY_FRAGMENT = LARGE_CELL,
    /* How far a writer can count on getting ahead of its readers. A longer broadcast goes in passes
     * (broadcast.c), and shm_step_ahead() posts this far ahead. */
    RING_BYTES = RING_SLOTS / 2 * LARGE_CELL,
    /* How many rounds a rank posts beyond those that it has read, where it does both. */
    LEAD = 4,
    /* The most fragments in a block in alltoall.c and neighbours.c. No rank there need know all
     * lengths, so positions are reserved for this many, and a huge block gets longer fragments. */
    MOST_FRAGMENTS = 65536,
    /* A reduction reads all inputs whole if those of the other ranks add up to at most this many
     * bytes. That takes one exchange less than splitting them, but about p times the bytes. */
    WHOLE_INPUTS_MOST = 4096
};

void broadcast_begin(struct shm_call *call);
void allgather_begin(struct shm_call *call);
void alltoall_begin(struct shm_call *call);
void reduce_whole_begin(struct shm_call *call);
void reduce_split_begin(struct shm_call *call);
void reduce_scatter_begin(struct shm_call *call);
void reduce_tree_begin(struct shm_call *call);
void neighbours_begin(struct shm_call *call);
void scan_begin(struct shm_call *call);

/* Returns how many rounds this step may post beyond those that it has read. */
static inline size_t lead_of(const struct shm_call *call)
{
    return call->team->goes_ahead ? RING_BYTES / LARGE_CELL : LEAD;
}

/* Returns the fragment length for a message of `bytes` that flows in one direction. */
static inline size_t fragment_for(size_t bytes)
{
    size_t fragment = SHORTEST_FRAGMENT;
    while (fragment < LARGE_CELL && fragment * PIPELINE_DEPTH < bytes)
        fragment *= 2;
    return fragment;
}

/* Rounds `bytes` down to whole elements of the reduction, but to no less than one. */
static inline size_t whole_elements(const struct shm_call *call, size_t bytes)
{
    return larger(reduction_count(call->reduction, bytes), 1) * call->reduction->element;
}

static inline size_t rounds_for(size_t bytes, size_t fragment)
{
    return bytes <= fragment ? 1 : divide_up(bytes, fragment);
}

/* Returns the length of the fragment at `offset` in `bytes`, or 0 beyond the end. */
static inline size_t fragment_length(size_t bytes, size_t offset, size_t fragment)
{
    return offset < bytes ? smaller(fragment, bytes - offset) : 0;
}

/* Returns the fragment of `block` that a round moves, which is empty beyond the block's end. */
static inline struct block fragment_of(const struct shm_call *call, struct block block,
                                       size_t round)
{
    size_t offset = round * call->fragment;
    size_t length = fragment_length(block.bytes, offset, call->fragment);
    return (struct block){length ? block.offset + (ptrdiff_t)offset : 0, length};
}

static inline struct block whole_message(const struct shm_call *call)
{
    return (struct block){0, call->problem->shape.bytes};
}

/* Returns a rank's block from `list`. Without a list, the blocks are adjacent and have `bytes`
 * each. */
static inline struct block block_of(const struct block *list, int rank, size_t bytes)
{
    return list ? list[rank] : (struct block){(ptrdiff_t)((size_t)rank * bytes), bytes};
}

/* Returns the largest of `bytes` and, if there is a list, the lengths of its blocks. */
static inline size_t longest_of(const struct block *list, int ranks, size_t bytes)
{
    for (int rank = 0; list && rank < ranks; rank++)
        bytes = larger(bytes, list[rank].bytes);
    return bytes;
}

/* Returns the rank that is `shift` after this one, cyclically, for 0 <= shift <= size. */
static inline int rank_after(const struct team *team, int shift)
{
    int rank = team->rank + shift;
    return rank < team->size ? rank : rank - team->size;
}

/* Sets the call's step function and reserves its positions, whose number all ranks must agree
 * on. */
static inline void start_algorithm(struct shm_call *call,
                                   enum progress (*function)(struct shm_call *), uint64_t positions)
{
    call->step = function;
    call->team->next = call->base + positions;
}

/* Decides whether the call streams its output, that is, writes it around the caches. It does so
 * only if the output could not stay in them anyway: if the `bytes` that the call touches on this
 * rank exceed the rank's share of the last-level cache. This is not chosen by timing, because a
 * timer in the call cannot see the program read its output afterwards. */
static inline void note_footprint(struct shm_call *call, size_t bytes)
{
    call->team->streams = bytes > call->team->node->cache_per_rank;
}

/* Calls copying_begin() if the posts are long enough to have a choice of copy method. */
ALWAYS_INLINE void begin_copying(struct team *team, enum collective collective, size_t bytes,
                                 bool allows_single_copy)
{
    if (bytes >= SHORTEST_LONG_POST)
        copying_begin(team, collective, bytes, allows_single_copy);
}

/* Names the range of the output that is written first, so that idle turns can prefetch it. Call it
 * after note_footprint(). */
ALWAYS_INLINE void expect_output_at(struct team *team, const char *start, size_t bytes)
{
    if (bytes > SLOT_ROOM && !team->streams)
        prefetch_before_output(&team->prefetch, start, bytes);
}

ALWAYS_INLINE struct cursor input_at(const struct shm_call *call, ptrdiff_t offset)
{
    return cursor_at(call->input, offset);
}

ALWAYS_INLINE struct cursor output_at(const struct shm_call *call, ptrdiff_t offset)
{
    return cursor_at(call->output, offset);
}

static inline void expect_output(struct shm_call *call, struct block first)
{
    if (!call->output.map)
        expect_output_at(call->team, output_at(call, first.offset).base, first.bytes);
}

/* Names the range of the input that is needed next. The next streamed copy prefetches it. */
static inline void expect_input(struct shm_call *call, struct block next)
{
    call->next_input = next.bytes && !call->input.map ? input_at(call, next.offset).base : NULL;
}

/* Copies with ordinary stores, or with string moves if the last post in a cell that this rank
 * peeked at was written that way. */
ALWAYS_INLINE void copy_through_caches(const struct team *team, struct cursor to, const char *from,
                                       size_t bytes)
{
    if (bytes > SHORTEST_STRING && team->copying.reads_strings && !to.map && to.base != from)
        copy_by_string_instruction(to.base, from, bytes);
    else
        cursor_copy(to, cursor_flat(from), bytes);
}

/* Copies to `offset` in the call's output, around the caches if the call streams. */
ALWAYS_INLINE void copy_to_output(struct shm_call *call, ptrdiff_t offset, struct cursor from,
                                  size_t bytes)
{
    struct cursor to = output_at(call, offset);
    if (UNLIKELY(to.map || from.map)) {
        cursor_copy_mapped(to, from, bytes, call->team->streams);
    } else if (!call->team->streams) {
        copy_through_caches(call->team, to, from.base, bytes);
    } else if (to.base != from.base) {
        kernel_stream(to.base, from.base, bytes, call->next_input);
        call->next_input = NULL;
    }
}

/* Copies to `offset` in a reserved post, by the call's copy method. */
ALWAYS_INLINE void fill_post(struct team *team, struct post post, size_t offset, struct cursor from,
                             size_t bytes)
{
    if (UNLIKELY(goes_around_caches(team, bytes)))
        cursor_stream(post.data + offset, from, bytes);
    else if (UNLIKELY(from.map))
        cursor_pack(post.data + offset, from, bytes);
    else if (bytes > SHORTEST_STRING && team->copying.method == BY_STRING_MOVES)
        copy_by_string_instruction(post.data + offset, from.base, bytes);
    else
        copy_bytes(post.data + offset, from.base, bytes);
}

/* Reserves, fills and publishes a post. Returns false if there is no room for it yet. */
ALWAYS_INLINE bool post_copy(struct team *team, uint64_t position, struct cursor from, size_t bytes,
                             int readers)
{
    struct post post = team_reserve(team, position, bytes, readers);
    if (!post.data)
        return false;
    if (UNLIKELY(bytes > FIRST_LINE_ROOM && bytes <= SLOT_ROOM)) {
        /* Write the slot's second line first. Stores leave the core in order, so otherwise a reader
         * that polls the sequence number would take the first line back while the second is on its
         * way. The fence only keeps the compiler from swapping the two copies. */
        cursor_pack(post.data + FIRST_LINE_ROOM, cursor_at(from, FIRST_LINE_ROOM),
                    bytes - FIRST_LINE_ROOM);
        atomic_signal_fence(memory_order_release);
        bytes = FIRST_LINE_ROOM;
    }
    fill_post(team, post, 0, from, bytes);
    team_publish(team, post, position, readers);
    return true;
}

/* Learns the length of `writer`'s block from its first fragment, and stores it in the member's
 * `sent`. Returns false if that fragment has not arrived. If the block is empty or longer than
 * `room`, it fails the call and returns false. */
ALWAYS_INLINE bool learn_length(struct team *team, int writer, uint64_t position, size_t room)
{
    const struct slot *slot = team_find(team, writer, position, false);
    if (!slot)
        return false;
    size_t sent =
        (uint32_t)slot->label <= SLOT_ROOM ? (uint32_t)slot->label : slot->outside.block_bytes;
    if (UNLIKELY(sent > room || !sent)) {
        team_refuse(team, writer, slot->label, sent, room);
        return false;
    }
    team->members[writer].sent = sent;
    return true;
}

/* Points team->inputs[r] at rank r's post, for each other rank r in [*rank, end). Returns false if
 * one has not posted yet, and leaves `*rank` there for the next try. */
ALWAYS_INLINE bool peek_from(struct team *team, int *rank, int end, uint64_t position, size_t bytes)
{
    for (; *rank < end; ++*rank) {
        if (*rank == team->rank)
            continue;
        const char *data = team_peek(team, *rank, position, bytes, false);
        if (!data)
            return false;
        team->inputs[*rank] = data;
    }
    return true;
}

/* Calls peek_from() for all ranks, and keeps its place in call->in.peer. */
static inline bool peek_all(struct shm_call *call, uint64_t position, size_t bytes)
{
    bool all = peek_from(call->team, &call->in.peer, call->team->size, position, bytes);
    call->in.peer = all ? 0 : call->in.peer;
    return all;
}

/* Returns the operands of the first `count` ranks: `own` for this rank, and team->inputs for the
 * others. */
ALWAYS_INLINE struct operands operands_of(const struct team *team, struct cursor own, int count)
{
    return (struct operands){team->inputs, (size_t)count, (size_t)team->rank, own};
}

/* The last step function of a call. It waits until this rank's single-copy posts and overflows have
 * been read, since their data must stay as it is until then. */
enum progress shm_settle(struct shm_call *call);

/* Tells the other ranks that this one has read everything in its call. The team may still have to
 * settle. */
ALWAYS_INLINE void leave_call(struct team *team)
{
    team_done_below(team, team->next);
    prefetch_after_output(&team->prefetch);
}

/* Ends a call in which this rank has posted and read everything, and returns the step's result. */
static inline enum progress shm_finish(struct shm_call *call)
{
    const struct copying *copying = &call->team->copying;
    if (UNLIKELY(copying->method == BY_SINGLE_COPY) && copying->mark.timed_call)
        copying_start_post(call->team);
    leave_call(call->team);
    call->team->streams = false;
    return call->team->overflows || copying->is_active ? shm_settle(call) : PROGRESS_DONE;
}

static inline enum progress progress_if(bool moved)
{
    return moved ? PROGRESS_SOME : PROGRESS_NONE;
}

#endif

/* What the direct algorithms have in common. */
#ifndef CHOIR_NODE_PIECES_H
#define CHOIR_NODE_PIECES_H

#include "base/arithmetic.h"
#include "node/direct.h"

#include <string.h>

enum {
    /* A message is cut into about so many pieces, so that its reader starts early ... */
    PIPELINE_DEPTH = 8,
    /* ... but each costs a flag and a copy's slow start, which a shorter one does not repay. */
    SHORTEST_PIECE = 16384,
    /* Rounds that a rank posts beyond those that it has read, where it does both. */
    LEAD = 4,
    /* Reading everybody's whole input costs one flag less than slices, and p times the bytes. */
    WHOLE_INPUTS_MOST = 4096
};

void broadcast_begin(struct direct *call);
void share_begin(struct direct *call);
void exchange_begin(struct direct *call);
void fold_whole_begin(struct direct *call);
void fold_slices_begin(struct direct *call);
void fold_blocks_begin(struct direct *call);
void fold_tree_begin(struct direct *call);
void scan_begin(struct direct *call);

static inline size_t piece_for(size_t bytes)
{
    size_t piece = SHORTEST_PIECE;
    while (piece < LARGE_CHUNK && piece * PIPELINE_DEPTH < bytes)
        piece *= 2;
    return piece;
}

/* The most whole elements in `bytes`, and at least one. */
static inline size_t whole_elements(const struct direct *call, size_t bytes)
{
    return larger(reduction_count(call->reduction, bytes), 1) * call->reduction->element;
}

static inline size_t rounds_for(size_t bytes, size_t piece)
{
    return bytes <= piece ? 1 : divide_up(bytes, piece);
}

/* The length of the piece at `offset`; 0 beyond the end. */
static inline size_t piece_length(size_t bytes, size_t offset, size_t piece)
{
    return offset < bytes ? smaller(piece, bytes - offset) : 0;
}

/* The part of a block that a round moves. */
static inline struct block piece_of(const struct direct *call, struct block block, size_t round)
{
    size_t offset = round * call->piece;
    size_t length = piece_length(block.bytes, offset, call->piece);
    return (struct block){length ? block.offset + (ptrdiff_t)offset : 0, length};
}

static inline struct block whole_message(const struct direct *call)
{
    return (struct block){0, call->problem->shape.bytes};
}

static inline struct block block_of(const struct block *list, int rank, size_t bytes)
{
    return list ? list[rank] : (struct block){(ptrdiff_t)((size_t)rank * bytes), bytes};
}

/* The longest of `bytes` and, if there is a list, each rank's block. */
static inline size_t longest_of(const struct block *list, int ranks, size_t bytes)
{
    for (int rank = 0; list && rank < ranks; rank++)
        bytes = larger(bytes, list[rank].bytes);
    return bytes;
}

/* The rank `shift` places on, for 0 <= shift <= size. */
static inline int rank_after(const struct lane *lane, int shift)
{
    int rank = lane->rank + shift;
    return rank < lane->size ? rank : rank - lane->size;
}

static inline void direct_plan(struct direct *call, enum progress (*function)(struct direct *),
                               uint64_t positions)
{
    call->step = function;
    call->lane->next = call->base + positions;
}

/* memcpy, without the call for the commonest lengths. */
ALWAYS_INLINE void copy_bytes(char *to, const char *from, size_t bytes)
{
    if (bytes > 32) {
        memcpy(to, from, bytes);
    } else if (bytes > 16) {
        memcpy(to, from, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes >= 8) {
        memcpy(to, from, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes >= 4) {
        memcpy(to, from, 4);
        memcpy(to + bytes - 4, from + bytes - 4, 4);
    } else {
        for (size_t i = 0; i < bytes; i++)
            to[i] = from[i];
    }
}

/* A call that touches so many bytes on each rank writes its output around the caches, which it
 * would only flush: the chunks and the program's other data need room there too. */
static inline void note_footprint(struct direct *call, size_t bytes)
{
    call->lane->streams = bytes > call->lane->node->cache_per_rank / 2;
}

/* For a rank that both posts and reads. Short pieces leave more of the second-level cache to its
 * buffers, but each costs a fence if the output is streamed, and a switch if ranks take turns on a
 * core. Call it after note_footprint(), with a footprint that is the same on all ranks. */
static inline size_t two_way_piece_for(const struct direct *call, size_t bytes)
{
    return call->lane->streams || call->lane->node->crowded ? piece_for(bytes) : SHORTEST_PIECE;
}

/* Names the part of the output that is written first. Call it after note_footprint(). */
ALWAYS_INLINE void expect_output_at(struct lane *lane, const char *start, size_t bytes)
{
    if (bytes > SLOT_ROOM && !lane->streams)
        chores_before_output(&lane->chores, start, bytes);
}

static inline void expect_output(struct direct *call, struct block first)
{
    expect_output_at(call->lane, displace(call->output, first.offset), first.bytes);
}

/* Names the input that is needed next, for streamed output to fetch on its way. */
static inline void expect_input(struct direct *call, struct block next)
{
    call->ahead = next.bytes ? call->input + next.offset : NULL;
}

static inline void copy_to_output(struct direct *call, char *to, const char *from, size_t bytes)
{
    if (to == from)
        return;
    if (!call->lane->streams) {
        copy_bytes(to, from, bytes);
        return;
    }
    kernel_stream(to, from, bytes, call->ahead);
    call->ahead = NULL;
}

ALWAYS_INLINE void fill_post(struct lane *lane, struct post post, size_t offset, const char *from,
                             size_t bytes)
{
    if (bytes >= SHORTEST_STREAM && !post.roams && post.where != WHERE_MESSAGE)
        distance_copy(&lane->distance, post.data + offset, from, bytes);
    else
        copy_bytes(post.data + offset, from, bytes);
}

ALWAYS_INLINE bool post_copy(struct lane *lane, uint64_t position, const char *from, size_t bytes,
                             int readers)
{
    struct post post = lane_reserve(lane, position, bytes, readers);
    if (!post.data)
        return false;
    fill_post(lane, post, 0, from, bytes);
    lane_publish(lane, post, position, readers);
    return true;
}

/* Points lane->inputs[r] at `offset` in rank r's post, for the other ranks from call->in.peer up to
 * `end`. False if one has not posted; the next try goes on from there. */
static inline bool peek_all(struct direct *call, int end, uint64_t position, size_t bytes,
                            size_t offset)
{
    struct lane *lane = call->lane;
    for (; call->in.peer < end; call->in.peer++) {
        if (call->in.peer == lane->rank)
            continue;
        const char *data = lane_peek(lane, call->in.peer, position, bytes, false);
        if (!data)
            return false;
        lane->inputs[call->in.peer] = data + offset;
    }
    call->in.peer = 0;
    return true;
}

enum progress direct_settle(struct direct *call);

/* Ends a call that has posted and read everything. */
static inline enum progress direct_finish(struct direct *call)
{
    lane_pass(call->lane, call->lane->next);
    chores_after_output(&call->lane->chores);
    call->lane->streams = false;
    return call->lane->letters ? direct_settle(call) : PROGRESS_DONE;
}

static inline enum progress progress_if(bool moved)
{
    return moved ? PROGRESS_SOME : PROGRESS_NONE;
}

#endif

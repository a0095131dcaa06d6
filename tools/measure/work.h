/* The buffers of one collective at one size, with a slot for each call of a burst. The two sides
 * of a race each have their own, so that each meets the caches as it left them: a host that reads a
 * buffer from another core makes the next write to it several times as slow. */
#ifndef CHOIR_MEASURE_WORK_H
#define CHOIR_MEASURE_WORK_H

#include "measure/datatype.h"
#include "measure/pattern.h"

enum {
    LONGEST_BURST = 64
};

/* How the program that we stand for keeps its data. Zeroed, that is dense and from malloc. */
struct work_style {
    struct data_kind kind; /* a reduction of spaced data needs a user's operation */
    bool has_offset;       /* each buffer starts so far into a page: */
    size_t offset;
    bool huge_pages;
    bool reads; /* each result, straight after its call */
    enum graph_kind graph;
    int peers;     /* of an alltoall with lists: it sends to so many ranks after itself, or all */
    bool in_place; /* for an alltoall */
    double callback_seconds; /* that each call of a user's operation spends first */
};

struct work {
    enum collective collective;
    struct work_style style;
    enum value_type type;
    size_t bytes; /* one rank's contribution */
    size_t block; /* the bytes that each count in the call stands for */
    size_t input_bytes, output_bytes;
    int longest_burst;
    /* From work_allocate() on: */
    struct sized_type element; /* with the null type where the data is dense */
    MPI_Op op;
    char *packed; /* room for a block of spaced data */
    char *arena;  /* on huge pages, all of these lie in it: */
    size_t arena_used;
    char *inputs[2][LONGEST_BURST], *outputs[2][LONGEST_BURST];
};

struct burst_call {
    char *input, *output;
    int root;
    size_t number; /* of the call, which sets its data */
};

/* Sizes the work, rounding `bytes` up to whole elements. False if it would not fit in memory or in
 * the call's int arguments. Allocates nothing. `type` is for a predefined reduction. */
bool work_init(struct work *work, enum collective collective, size_t bytes, enum value_type type,
               struct work_style style);

/* Whether a rank sends or receives a block for each rank. */
bool work_has_blocks(enum collective collective);

/* How many blocks it then has. */
int work_blocks(const struct work *work);

/* Whether `from` sends `to` anything in a call with lists. */
bool work_sends(const struct work *work, int from, int to);

/* Local: whether the kernel gives huge pages to those who ask. */
bool work_can_have_huge_pages(void);

void work_allocate(struct work *work);
void work_free(struct work *work);

/* What one block takes of a buffer. */
static inline size_t work_block_extent(const struct work *work)
{
    return work->block / work->element.size * work->element.extent;
}

struct burst_call work_call(const struct work *work, bool second_buffers, int index);

/* How many ranks' inputs this rank's result sums. */
int work_summed_ranks(const struct work *work);

/* Gives the slot a new number and writes its inputs. All ranks do this in the same order. */
void work_fill(const struct work *work, const struct pattern *pattern, struct burst_call *call);

/* Loads every word of the slot's output, if this rank has a result. */
void work_read(const struct work *work, const struct burst_call *call);

/* Whether the slot's result is right; if not, the offset of a wrong byte. */
bool work_check(const struct work *work, const struct pattern *pattern,
                const struct burst_call *call, size_t *offset);

#endif

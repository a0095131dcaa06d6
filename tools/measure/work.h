/* A `work` describes one collective at one size and owns its buffers. This module sizes and
 * allocates them, writes the inputs and checks the results.
 *
 * Each call of a burst has its own buffers. There are two sets of those, one for choir and one for
 * the host, so that each side finds the caches as it left them. Otherwise a host that reads a
 * buffer from another core would make the next write to it several times as slow. */
#ifndef CHOIR_MEASURE_WORK_H
#define CHOIR_MEASURE_WORK_H

#include "measure/datatype.h"
#include "measure/pattern.h"

enum {
    LONGEST_BURST = 64 /* calls */
};

/* How the imitated program keeps and uses its data. If all is zero, the data is contiguous and
 * comes from malloc. */
struct work_style {
    struct data_kind kind; /* a reduction of data with gaps gets a user-defined operation */
    bool has_offset;       /* each buffer starts `offset` bytes into a page */
    size_t offset;
    bool huge_pages;
    bool reads; /* each result is read straight after its call */
    enum graph_kind graph;
    /* In alltoallv and alltoallw, a rank sends only to this many ranks after itself; 0 means
     * all. */
    int peers;
    bool in_place;           /* for an alltoall */
    double callback_seconds; /* how long a user-defined operation spins on each entry */
};

struct work {
    enum collective collective;
    struct work_style style;
    enum value_type type;
    size_t bytes;                     /* one rank's contribution */
    size_t block;                     /* the bytes that each count in the call stands for */
    size_t input_bytes, output_bytes; /* the packed sizes of one call's buffers */
    int longest_burst;                /* how many calls have buffers of their own */
    /* Its type is the null datatype for contiguous data without a user-defined operation. Each side
     * then uses its own predefined type. */
    struct sized_type element;
    MPI_Op op;
    char *packed; /* room for one packed block; NULL if the data is contiguous */
    char *arena;  /* with huge pages, the one allocation that holds all buffers */
    size_t arena_used;
    char *inputs[2][LONGEST_BURST], *outputs[2][LONGEST_BURST];
};

/* The arguments that differ from one call of a burst to the next. */
struct burst_call {
    char *input, *output;
    int root;
    size_t number; /* selects the call's data (see pattern_start()) */
};

/* Computes the sizes of the work, and allocates nothing. `bytes` is rounded up to whole elements.
 * `type` counts only in a reduction with a predefined operation. Returns false if the buffers would
 * not fit in memory, or their sizes in the call's int arguments. */
bool work_init(struct work *work, enum collective collective, size_t bytes, enum value_type type,
               struct work_style style);

/* Returns whether the collective is a gather, scatter or alltoall of any kind, in which a buffer
 * holds one block for each rank or neighbour. */
bool work_has_blocks(enum collective collective);

/* Returns the number of blocks in such a buffer: that of the ranks, or of the neighbours. */
int work_blocks(const struct work *work);

/* Returns whether rank `from` sends anything to rank `to`. Only `peers` can make this false. */
bool work_sends(const struct work *work, int from, int to);

/* Returns whether this machine's kernel gives transparent huge pages on request. */
bool work_can_have_huge_pages(void);

/* Allocates the buffers, and creates any derived datatype and user-defined operation. */
void work_allocate(struct work *work);
void work_free(struct work *work);

/* Returns the bytes that one block spans in a buffer, gaps included. */
static inline size_t work_block_extent(const struct work *work)
{
    return work->block / work->element.size * work->element.extent;
}

/* Returns the buffers for the call at `index` in a burst, from the first or the second set. */
struct burst_call work_call(const struct work *work, bool second_buffers, int index);

/* Returns how many ranks' inputs this rank's result is the sum of. */
int work_summed_ranks(const struct work *work);

/* Gives the call a new number and writes its inputs. All ranks must fill their calls in the same
 * order, so that they agree on the numbers. */
void work_fill(const struct work *work, const struct pattern *pattern, struct burst_call *call);

/* Loads every word of the call's output, if this rank has a result. */
void work_read(const struct work *work, const struct burst_call *call);

/* Returns whether the call's result on this rank is right. If not, `*offset` is the offset of the
 * first wrong byte in the packed output. */
bool work_check(const struct work *work, const struct pattern *pattern,
                const struct burst_call *call, size_t *offset);

#endif

/* Sizes, allocates, fills and checks the buffers of any collective. */
#include "measure/work.h"

#include "base/arithmetic.h"
#include "measure/graph.h"
#include "text/quantity.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 * MIB,
    MOST_SPREAD = 2 /* estimated extent of a long block with gaps, over its packed size */
};

/* The number of sets of buffers. One is enough in a simulation, which has no caches and keeps many
 * ranks in one machine's memory. */
static const size_t sides = SIMULATED ? 1 : 2;

/* The most input or output in a burst of several calls. It keeps the buffers in a core's own
 * caches, where the data that a program has just computed would be. */
static const size_t burst_bytes = 128 * KIB;

static bool gathers(enum collective collective)
{
    return collective_traits(collective)->send == ONE_BLOCK &&
           collective_traits(collective)->receive > ONE_BLOCK;
}

static bool scatters(enum collective collective)
{
    return collective_family(collective) == FAMILY_SCATTER;
}

static bool exchanges(enum collective collective)
{
    return collective_traits(collective)->send > ONE_BLOCK &&
           collective_traits(collective)->receive > ONE_BLOCK;
}

static bool scatters_sum(enum collective collective)
{
    return collective_family(collective) == FAMILY_REDUCE_SCATTER;
}

bool work_has_blocks(enum collective collective)
{
    return gathers(collective) || scatters(collective) || exchanges(collective);
}

int work_blocks(const struct work *work)
{
    return collective_follows_edges(work->collective) ? graph_degree(work->style.graph) : job.ranks;
}

bool work_sends(const struct work *work, int from, int to)
{
    return !work->style.peers || (to - from - 1 + job.ranks) % job.ranks < work->style.peers;
}

/* Returns the number of bytes that a block must be a multiple of. */
static size_t unit_of(const struct work *work, size_t block)
{
    bool reduces = collective_reduces(work->collective);
    if (work->style.kind.spacing)
        return reduces && block > LONGEST_OPERAND ? LONGEST_OPERAND : RECORD_BYTES;
    /* A 16-bit sum is compared with a sum of floats of the same bytes, so floats must fit too. */
    return reduces ? larger(type_size(work->type), sizeof(float)) : 1;
}

bool work_init(struct work *work, enum collective collective, size_t bytes, enum value_type type,
               struct work_style style)
{
    size_t ranks = (size_t)job.ranks;
    /* Only in a reduce-scatter does `bytes` stand for several blocks, one for each rank. */
    size_t blocks = scatters_sum(collective) ? ranks : 1;
    if (collective == BARRIER)
        style.kind.spacing = SPACING_DENSE;
    if (!collective_reduces(collective))
        style.kind.operation = KIND_PREDEFINED;
    else if (style.kind.spacing && !style.kind.operation)
        style.kind.operation = KIND_USER;
    type = !collective_reduces(collective) ? TYPE_BYTE : style.kind.operation ? TYPE_INT : type;
    *work = (struct work){.collective = collective, .style = style, .type = type};
    ranks = (size_t)work_blocks(work); /* in a neighbourhood collective, the neighbours */
    work->block = collective == BARRIER ? 0 : divide_up(bytes, blocks);
    work->block = round_up(work->block, unit_of(work, work->block));
    work->bytes = blocks * work->block;
    if (collective != BCAST && !style.in_place)
        work->input_bytes =
            work->bytes * (scatters(collective) || exchanges(collective) ? ranks : 1);
    work->output_bytes = work->block * (gathers(collective) || exchanges(collective) ? ranks : 1);

    size_t spread = style.kind.spacing ? MOST_SPREAD : 1;
    size_t widest = spread * larger(work->input_bytes, work->output_bytes);
    work->longest_burst =
        SIMULATED ? 1 : (int)smaller(LONGEST_BURST, larger(1, burst_bytes / larger(1, widest)));
    bool has_displacements = collective == ALLGATHERV || collective_hides_sizes(collective);
    return sides * spread * (work->input_bytes + work->output_bytes) <= job.memory_per_rank &&
           (has_displacements ? widest : work->block) <= INT_MAX;
}

bool work_can_have_huge_pages(void)
{
    char modes[128] = "";
    FILE *file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "re");
    bool can = file && fgets(modes, sizeof modes, file) && !strstr(modes, "[never]");
    if (file)
        fclose(file);
    return can;
}

static size_t extent_of(const struct work *work, size_t packed_bytes)
{
    return packed_bytes / work->element.size * work->element.extent;
}

static size_t in_whole_pages(const struct work *work, size_t packed_bytes)
{
    return round_up(work->style.offset + larger(1, extent_of(work, packed_bytes)), PAGE);
}

static void allocate_arena(struct work *work)
{
    size_t each =
        in_whole_pages(work, work->input_bytes) + in_whole_pages(work, work->output_bytes);
    size_t bytes = round_up(sides * (size_t)work->longest_burst * each, HUGE_PAGE);
    /* The heap may return memory that already has small pages. MADV_DONTNEED drops those. */
    work->arena = aligned_alloc(HUGE_PAGE, bytes);
    if (!work->arena || madvise(work->arena, bytes, MADV_DONTNEED) ||
        madvise(work->arena, bytes, MADV_HUGEPAGE))
        job_fail("no huge pages for buffers of %s", size_format(bytes).text);
    work->arena_used = 0;
}

static char *allocate_buffer(struct work *work, size_t packed_bytes)
{
    size_t pages = in_whole_pages(work, packed_bytes);
    char *memory = work->arena              ? work->arena + work->arena_used
                   : work->style.has_offset ? aligned_alloc(PAGE, pages)
                                            : malloc(larger(1, extent_of(work, packed_bytes)));
    if (!memory)
        job_fail("no memory for a buffer of %s", size_format(pages).text);
    work->arena_used += pages;
    return memory;
}

void work_allocate(struct work *work)
{
    struct data_kind kind = work->style.kind;
    size_t size = type_size(work->type);
    work->element = (struct sized_type){kind.operation ? MPI_INT : host.datatype_null, size, size};
    if (kind.spacing) {
        work->element = derived_type_create(
            kind.spacing, kind.operation ? smaller(work->block, LONGEST_OPERAND) : work->block);
        work->packed = job_allocate(work->block, 1);
    }
    work->op = kind.operation ? user_sum_create(work->element, kind.operation == KIND_USER,
                                                work->style.callback_seconds)
                              : MPI_SUM;
    if (work->style.huge_pages)
        allocate_arena(work);
    for (size_t side = 0; side < sides; side++)
        for (int i = 0; i < work->longest_burst; i++) {
            work->inputs[side][i] = allocate_buffer(work, work->input_bytes);
            work->outputs[side][i] = allocate_buffer(work, work->output_bytes);
        }
}

void work_free(struct work *work)
{
    for (size_t side = 0; side < sides && !work->arena; side++)
        for (int i = 0; i < work->longest_burst; i++) {
            free(work->inputs[side][i]);
            free(work->outputs[side][i]);
        }
    free(work->arena);
    free(work->packed);
    if (work->style.kind.spacing)
        host.Type_free(&work->element.type);
    if (work->style.kind.operation)
        program.Op_free(&work->op);
}

struct burst_call work_call(const struct work *work, bool second_buffers, int index)
{
    size_t offset = work->style.offset;
    return (struct burst_call){.input = work->style.in_place
                                            ? MPI_IN_PLACE
                                            : work->inputs[second_buffers % sides][index] + offset,
                               .output = work->outputs[second_buffers % sides][index] + offset};
}

int work_summed_ranks(const struct work *work)
{
    if (work->collective == SCAN || work->collective == EXSCAN)
        return job.rank + (work->collective == SCAN);
    return job.ranks;
}

static int block_count(const struct work *work)
{
    return (int)(work->block / work->element.size);
}

/* Writes `bytes` packed bytes of the sequence into a buffer. Data with gaps goes block by block
 * through the host's MPI_Unpack. */
static void write_blocks(const struct work *work, const struct sequence *sequence, size_t start,
                         char *buffer, size_t bytes)
{
    if (!work->packed) {
        sequence_write(sequence, start, buffer, bytes);
        return;
    }
    for (size_t done = 0; done < bytes; done += work->block, buffer += work_block_extent(work)) {
        int position = 0;
        sequence_write(sequence, start + done / sequence->element, work->packed, work->block);
        host.Unpack(work->packed, (int)work->block, &position, buffer, block_count(work),
                    work->element.type, host.world);
    }
}

/* Returns a block of the buffer as contiguous bytes, packing it first if it has gaps. */
static const char *packed_block(const struct work *work, const char *buffer, size_t index)
{
    const char *block = buffer + index * work_block_extent(work);
    int position = 0;
    if (work->packed)
        host.Pack(block, block_count(work), work->element.type, work->packed, (int)work->block,
                  &position, host.world);
    return work->packed ? work->packed : block;
}

void work_fill(const struct work *work, const struct pattern *pattern, struct burst_call *call)
{
    static size_t calls;
    call->number = ++calls;
    size_t start = pattern_start(call->number, job.rank);
    bool is_root = job.rank == call->root;
    if (work->style.in_place || (work->collective == BCAST && is_root))
        write_blocks(work, &pattern->inputs, start, call->output, work->output_bytes);
    else if (is_root || !scatters(work->collective))
        write_blocks(work, &pattern->inputs, start, call->input, work->input_bytes);
}

static bool has_result(enum collective collective, int root)
{
    if (collective == GATHER || collective == GATHERV || collective == REDUCE)
        return job.rank == root;
    return collective != BARRIER && (collective != EXSCAN || job.rank > 0);
}

void work_read(const struct work *work, const struct burst_call *call)
{
    typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));
    size_t bytes =
        has_result(work->collective, call->root) ? extent_of(work, work->output_bytes) : 0;
    size_t at = 0;
#pragma GCC unroll 4
    for (; at + sizeof(words) <= bytes; at += sizeof(words))
        (void)*(const volatile words *)(call->output + at);
    for (; at < bytes; at++)
        (void)*(const volatile char *)(call->output + at);
}

bool work_check(const struct work *work, const struct pattern *pattern,
                const struct burst_call *call, size_t *offset)
{
    enum collective collective = work->collective;
    if (!has_result(collective, call->root))
        return true;
    bool reduces = collective_reduces(collective);
    const struct sequence *right = reduces ? &pattern->sums : &pattern->inputs;
    bool own_block = scatters(collective) || exchanges(collective) || scatters_sum(collective);
    size_t skipped = own_block ? (size_t)job.rank * work->block / right->element : 0;
    int source = collective == BCAST || scatters(collective) ? call->root : 0;
    for (size_t done = 0; done < work->output_bytes; done += work->block, source++) {
        size_t start = pattern_start(call->number, source) + skipped;
        if (collective_follows_edges(collective)) {
            struct origin origin = graph_origin(work->style.graph, source);
            start = pattern_start(call->number, origin.rank) +
                    (own_block ? (size_t)origin.block * work->block : 0);
        } else if (!work_sends(work, source, job.rank)) {
            continue;
        }
        const char *block = packed_block(work, call->output, done / work->block);
        *offset = done + sequence_compare(right, start, block, work->block);
        if (*offset < done + work->block)
            return false;
    }
    return true;
}

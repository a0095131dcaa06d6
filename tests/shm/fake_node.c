/* Sets up a node in one process, runs calls on it and checks their results. See fake_node.h. */
#include "fake_node.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Counts the calls, so that each has different data. */
static uint32_t calls;

static struct cache_tree *make_tree(const struct machine_model *machine, int ranks)
{
    struct locality *localities = test_calloc((size_t)ranks, sizeof *localities);
    for (int rank = 0; rank < ranks; rank++)
        localities[rank] = (struct locality){
            {rank / machine->package, rank / machine->numa, rank / machine->cache}};
    struct cache_tree *tree = ranks > TREE_FAN ? cache_tree_create(ranks, localities) : NULL;
    test_free(localities);
    return tree;
}

struct fake_node *fake_node_open(int ranks, uint64_t position)
{
    return fake_node_open_on(&(struct machine_model){16, 64, 64}, ranks, position);
}

struct fake_node *fake_node_open_on(const struct machine_model *machine, int ranks,
                                    uint64_t position)
{
    struct fake_node *fake =
        test_calloc(1, sizeof *fake + (size_t)ranks * sizeof(struct fake_rank));
    struct team_endpoint *ends = test_calloc((size_t)ranks, sizeof *ends);
    kernels_select(SIMD_BEST);
    fake->ranks = ranks;
    fake->blocks = test_calloc((size_t)ranks, sizeof *fake->blocks);
    fake->tree = make_tree(machine, ranks);
    fake->sum =
        (struct reduction){.element = 4, .kernel = kernel_combine(OPERATION_SUM, ELEMENT_UINT32)};
    fake->regions = mmap(NULL, (size_t)ranks * sizeof(struct region), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(fake->regions != MAP_FAILED);
    for (int rank = 0; rank < ranks; rank++) {
        struct node *node = &fake->by_rank[rank].node;
        assert_true(node_open(node, fake->regions, rank, ranks));
        node->cache_per_rank = 1 << 20;
        struct channel *channel = &node_region(node)->channels[0];
        channel->done = channel->pass_start = channel->readable_call = position;
        for (int slot = 0; slot < RING_SLOTS + PASS_SLOTS; slot++)
            channel->slots[slot].sequence = position;
        ends[rank] = (struct team_endpoint){.local_rank = rank};
        team_claim_channel(node, &ends[rank], CHANNELS);
    }
    for (int rank = 0; rank < ranks; rank++) {
        struct fake_rank *self = &fake->by_rank[rank];
        self->team = team_allocate(ranks);
        team_open(self->team, &self->node, rank, ranks, ends, fake->tree);
    }
    test_free(ends);
    return fake;
}

void fake_node_close(struct fake_node *fake)
{
    for (int rank = 0; rank < fake->ranks; rank++) {
        struct fake_rank *self = &fake->by_rank[rank];
        free(self->input);
        free(self->output);
        free(self->team->copying.classes);
        free(self->team);
        free(self->node.migrating);
        free(self->node.mapped);
    }
    munmap(fake->regions, (size_t)fake->ranks * sizeof(struct region));
    cache_tree_destroy(fake->tree);
    free(fake->seen);
    free(fake->writers);
    test_free(fake->blocks);
    test_free(fake);
}

enum {
    PAIRS_IN_CHANNEL = sizeof(struct channel) / LINE_PAIR
};

void fake_node_watch_writers(struct fake_node *fake)
{
    fake->seen = aligned_alloc(LINE_PAIR, (size_t)fake->ranks * sizeof *fake->seen);
    fake->writers = calloc((size_t)fake->ranks * PAIRS_IN_CHANNEL, sizeof *fake->writers);
    for (int rank = 0; rank < fake->ranks; rank++)
        memcpy(&fake->seen[rank], &fake->regions[rank].channels[0], sizeof *fake->seen);
}

/* Attributes every change in the channels since the last look to `writer`. */
static void note_writer(struct fake_node *fake, int writer)
{
    for (int i = 0; fake->seen && i < fake->ranks * PAIRS_IN_CHANNEL; i++) {
        const char *now = (const char *)fake->regions[i / PAIRS_IN_CHANNEL].channels +
                          (ptrdiff_t)(i % PAIRS_IN_CHANNEL) * LINE_PAIR;
        char *before = (char *)fake->seen + (ptrdiff_t)i * LINE_PAIR;
        if (!memcmp(now, before, LINE_PAIR))
            continue;
        assert_true(!fake->writers[i] || fake->writers[i] == writer + 1);
        fake->writers[i] = writer + 1;
        memcpy(before, now, LINE_PAIR);
    }
}

void fake_node_take_cells(struct fake_node *fake)
{
    for (int rank = 0; rank < fake->ranks; rank++) {
        fake->by_rank[rank].node.migrating_count = 0;
        for (int cell = 0; cell < CELLS; cell++)
            fake->by_rank[rank].node.loans[cell] =
                (struct loan){fake->by_rank[rank].team, (uint64_t)1 << 62, READERS_ALL};
    }
}

size_t fake_node_relayed(const struct fake_node *fake)
{
    size_t relay_requests = 0;
    for (int rank = 0; rank < fake->ranks; rank++)
        relay_requests += fake->by_rank[rank].team->relay_requests;
    return relay_requests;
}

/* Returns an element of a rank's input in the current call. */
static uint32_t value(int rank, size_t index)
{
    return ((uint32_t)rank * 7919U + calls) * 2654435761U + (uint32_t)index * ((uint32_t)rank + 1);
}

static size_t inputs_of(const struct fake_node *fake, enum collective collective, size_t count)
{
    bool each =
        collective == SCATTER || collective == ALLTOALL || collective == REDUCE_SCATTER_BLOCK;
    return each ? (size_t)fake->ranks * count : count;
}

static size_t outputs_of(const struct fake_node *fake, enum collective collective, size_t count)
{
    bool each = collective == GATHER || collective == ALLTOALL || collective == ALLGATHER ||
                collective == ALLGATHERV;
    return each ? (size_t)fake->ranks * count : count;
}

void fake_node_begin(struct fake_node *fake, enum collective collective, size_t count, int root)
{
    size_t inputs = inputs_of(fake, collective, count);
    calls++;
    /* An allgatherv's blocks get shorter from rank to rank, and leave gaps. */
    size_t listed = 0;
    for (int rank = 0; rank < fake->ranks; rank++) {
        fake->blocks[rank] =
            (struct block){(ptrdiff_t)(4 * count) * rank, count / (size_t)(rank + 1) * 4};
        listed += fake->blocks[rank].bytes;
    }
    for (int rank = 0; rank < fake->ranks; rank++) {
        struct fake_rank *self = &fake->by_rank[rank];
        free(self->input);
        free(self->output);
        self->input = malloc(4 * inputs + 1);
        self->output = calloc(4 * outputs_of(fake, collective, count) + 1, 1);
        for (size_t i = 0; i < inputs; i++)
            (collective == BCAST ? self->output : self->input)[i] = value(rank, i);
        size_t bytes = 4 * (collective == REDUCE_SCATTER_BLOCK ? inputs : count);
        self->problem = (struct problem){{collective, NULL, bytes, 4, .commutative = true},
                                         .rank = rank,
                                         .root = root,
                                         .own_bytes = 4 * count};
        if (collective == ALLGATHERV) {
            self->problem.output_blocks = fake->blocks;
            self->problem.shape.bytes = listed / (size_t)fake->ranks;
        }
        self->call = (struct shm_call){self->team, &self->problem, cursor_flat(self->input),
                                       cursor_flat(self->output), &fake->sum};
        self->finished = false;
        shm_begin(&self->call);
    }
}

/* A step can change a rank's state without moving data, so it takes several idle sweeps over the
 * ranks to be sure that none can move. */
void fake_node_run(struct fake_node *fake)
{
    for (int idle_sweeps = -fake->ranks; idle_sweeps < 3; idle_sweeps++) {
        int first = rand() % fake->ranks;
        for (int i = 0; i < fake->ranks; i++) {
            int acting = (first + i) % fake->ranks;
            struct fake_rank *self = &fake->by_rank[acting];
            for (int steps = 1 + rand() % 40; steps && !self->finished && !self->absent; steps--) {
                uint32_t relay_requests = self->team->relay_requests;
                enum progress progress = shm_step(&self->call);
                self->finished = progress == PROGRESS_DONE;
                note_writer(fake, acting);
                if (self->team->relay_requests != relay_requests)
                    idle_sweeps = -2 * fake->ranks;
                if (progress == PROGRESS_NONE)
                    break;
                idle_sweeps = -fake->ranks;
            }
        }
    }
}

/* A rank's thread. It repeats the call often enough to wrap round the ring of slots, with nothing
 * but the team's protocol to order the ranks. */
static void *repeat_call(void *argument)
{
    struct fake_rank *self = argument;
    for (int left = self->problem.shape.bytes > LARGE_CELL ? 3 : 2 * RING_SLOTS; left;) {
        enum progress progress = shm_step(&self->call);
        if (progress == PROGRESS_NONE)
            sched_yield();
        if (progress == PROGRESS_DONE && --left)
            shm_begin(&self->call);
    }
    self->finished = true;
    return NULL;
}

void fake_node_run_in_threads(struct fake_node *fake)
{
    pthread_t *threads = test_calloc((size_t)fake->ranks, sizeof *threads);
    for (int rank = 0; rank < fake->ranks; rank++)
        assert_false(pthread_create(&threads[rank], NULL, repeat_call, &fake->by_rank[rank]));
    for (int rank = 0; rank < fake->ranks; rank++)
        pthread_join(threads[rank], NULL);
    test_free(threads);
}

static uint32_t sum_below(int end, size_t index)
{
    uint32_t sum = 0;
    for (int rank = 0; rank < end; rank++)
        sum += value(rank, index);
    return sum;
}

static uint32_t expected(const struct fake_node *fake, const struct problem *problem, size_t i)
{
    size_t count = problem->own_bytes / 4;
    size_t own = (size_t)problem->rank * count;
    switch (problem->shape.collective) {
    case BCAST:
        return value(problem->root, i);
    case GATHER:
    case ALLGATHER:
        return value((int)(i / count), i % count);
    case ALLGATHERV:
        return 4 * (i % count) < fake->blocks[i / count].bytes ? value((int)(i / count), i % count)
                                                               : 0;
    case SCATTER:
        return value(problem->root, own + i);
    case ALLTOALL:
        return value((int)(i / count), own + i % count);
    case REDUCE_SCATTER_BLOCK:
        return sum_below(fake->ranks, own + i);
    case SCAN:
    case EXSCAN:
        return sum_below(problem->rank + (problem->shape.collective == SCAN), i);
    default:
        return sum_below(fake->ranks, i);
    }
}

void fake_node_check(const struct fake_node *fake, int rank)
{
    const struct fake_rank *self = &fake->by_rank[rank];
    const struct problem *problem = &self->problem;
    enum collective collective = problem->shape.collective;
    if (!self->finished)
        fail_msg("%s of %zu bytes hangs on rank %d of %d", collective_name(collective),
                 problem->shape.bytes, rank, fake->ranks);
    if ((collective == GATHER || collective == REDUCE) && rank != problem->root)
        return;
    size_t outputs = outputs_of(fake, collective, problem->own_bytes / 4);
    /* Check every element of a short output, and of a long one a sample that meets every
     * fragment. */
    for (size_t i = 0; i < outputs; i += i < 64 || i + 320 > outputs ? 1 : 251)
        if (self->output[i] != expected(fake, problem, i))
            fail_msg("%s of %zu bytes is wrong at %zu on rank %d of %d",
                     collective_name(collective), problem->shape.bytes, i, rank, fake->ranks);
}

void fake_node_call(struct fake_node *fake, enum collective collective, size_t count, int root)
{
    fake_node_begin(fake, collective, collective == BARRIER ? 0 : count, root);
    fake_node_run(fake);
    for (int rank = 0; rank < fake->ranks; rank++)
        fake_node_check(fake, rank);
}

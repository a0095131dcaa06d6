#include "stage.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

struct stage *stage_open(int ranks, uint64_t position)
{
    return stage_open_on(&(struct machine_model){16, 64, 64}, ranks, position);
}

struct stage *stage_open_on(const struct machine_model *machine, int ranks, uint64_t position)
{
    struct stage *stage = test_calloc(1, sizeof *stage + (size_t)ranks * sizeof(struct player));
    struct team_end *ends = test_calloc((size_t)ranks, sizeof *ends);
    kernels_select(SIMD_BEST);
    stage->ranks = ranks;
    stage->blocks = test_calloc((size_t)ranks, sizeof *stage->blocks);
    stage->tree = make_tree(machine, ranks);
    stage->sum =
        (struct reduction){.element = 4, .kernel = kernel_combine(OPERATION_SUM, ELEMENT_UINT32)};
    stage->regions = mmap(NULL, (size_t)ranks * sizeof(struct region), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(stage->regions != MAP_FAILED);
    for (int rank = 0; rank < ranks; rank++) {
        struct node *node = &stage->players[rank].node;
        assert_true(node_open(node, stage->regions, rank, ranks));
        node->cache_per_rank = 1 << 20;
        struct channel *channel = &node_region(node)->channels[0];
        channel->done = channel->pass_start = channel->readable_call = position;
        for (int slot = 0; slot < RING_SLOTS + PASS_SLOTS; slot++)
            channel->slots[slot].sequence = position;
        ends[rank] = (struct team_end){.local_rank = rank};
        team_claim_channel(node, &ends[rank], CHANNELS);
    }
    for (int rank = 0; rank < ranks; rank++) {
        struct player *player = &stage->players[rank];
        player->team = team_allocate(ranks);
        team_open(player->team, &player->node, rank, ranks, ends, stage->tree);
    }
    test_free(ends);
    return stage;
}

void stage_close(struct stage *stage)
{
    for (int rank = 0; rank < stage->ranks; rank++) {
        struct player *player = &stage->players[rank];
        free(player->input);
        free(player->output);
        free(player->team->copying.classes);
        free(player->team);
        free(player->node.migrating);
        free(player->node.mapped);
    }
    munmap(stage->regions, (size_t)stage->ranks * sizeof(struct region));
    cache_tree_destroy(stage->tree);
    free(stage->seen);
    free(stage->writers);
    test_free(stage->blocks);
    test_free(stage);
}

enum {
    PAIRS_IN_CHANNEL = sizeof(struct channel) / LINE_PAIR
};

void stage_watch_writers(struct stage *stage)
{
    stage->seen = aligned_alloc(LINE_PAIR, (size_t)stage->ranks * sizeof *stage->seen);
    stage->writers = calloc((size_t)stage->ranks * PAIRS_IN_CHANNEL, sizeof *stage->writers);
    for (int rank = 0; rank < stage->ranks; rank++)
        memcpy(&stage->seen[rank], &stage->regions[rank].channels[0], sizeof *stage->seen);
}

static void note_writer(struct stage *stage, int writer)
{
    for (int i = 0; stage->seen && i < stage->ranks * PAIRS_IN_CHANNEL; i++) {
        const char *now = (const char *)stage->regions[i / PAIRS_IN_CHANNEL].channels +
                          (ptrdiff_t)(i % PAIRS_IN_CHANNEL) * LINE_PAIR;
        char *before = (char *)stage->seen + (ptrdiff_t)i * LINE_PAIR;
        if (!memcmp(now, before, LINE_PAIR))
            continue;
        assert_true(!stage->writers[i] || stage->writers[i] == writer + 1);
        stage->writers[i] = writer + 1;
        memcpy(before, now, LINE_PAIR);
    }
}

void stage_take_cells(struct stage *stage)
{
    for (int rank = 0; rank < stage->ranks; rank++) {
        stage->players[rank].node.migrating_count = 0;
        for (int cell = 0; cell < CELLS; cell++)
            stage->players[rank].node.loans[cell] =
                (struct loan){stage->players[rank].team, (uint64_t)1 << 62, READERS_ALL};
    }
}

size_t stage_relayed(const struct stage *stage)
{
    size_t relay_requests = 0;
    for (int rank = 0; rank < stage->ranks; rank++)
        relay_requests += stage->players[rank].team->relay_requests;
    return relay_requests;
}

static uint32_t value(int rank, size_t index)
{
    return ((uint32_t)rank * 7919U + calls) * 2654435761U + (uint32_t)index * ((uint32_t)rank + 1);
}

static size_t inputs_of(const struct stage *stage, enum collective collective, size_t count)
{
    bool each =
        collective == SCATTER || collective == ALLTOALL || collective == REDUCE_SCATTER_BLOCK;
    return each ? (size_t)stage->ranks * count : count;
}

static size_t outputs_of(const struct stage *stage, enum collective collective, size_t count)
{
    bool each = collective == GATHER || collective == ALLTOALL || collective == ALLGATHER ||
                collective == ALLGATHERV;
    return each ? (size_t)stage->ranks * count : count;
}

void stage_begin(struct stage *stage, enum collective collective, size_t count, int root)
{
    size_t inputs = inputs_of(stage, collective, count);
    calls++;
    /* An allgatherv's blocks get shorter from rank to rank, and leave gaps. */
    size_t listed = 0;
    for (int rank = 0; rank < stage->ranks; rank++) {
        stage->blocks[rank] =
            (struct block){(ptrdiff_t)(4 * count) * rank, count / (size_t)(rank + 1) * 4};
        listed += stage->blocks[rank].bytes;
    }
    for (int rank = 0; rank < stage->ranks; rank++) {
        struct player *player = &stage->players[rank];
        free(player->input);
        free(player->output);
        player->input = malloc(4 * inputs + 1);
        player->output = calloc(4 * outputs_of(stage, collective, count) + 1, 1);
        for (size_t i = 0; i < inputs; i++)
            (collective == BCAST ? player->output : player->input)[i] = value(rank, i);
        size_t bytes = 4 * (collective == REDUCE_SCATTER_BLOCK ? inputs : count);
        player->problem = (struct problem){{collective, NULL, bytes, 4, .commutative = true},
                                           .rank = rank,
                                           .root = root,
                                           .own_bytes = 4 * count};
        if (collective == ALLGATHERV) {
            player->problem.output_blocks = stage->blocks;
            player->problem.shape.bytes = listed / (size_t)stage->ranks;
        }
        player->call = (struct shm_call){player->team, &player->problem, cursor_flat(player->input),
                                         cursor_flat(player->output), &stage->sum};
        player->finished = false;
        shm_begin(&player->call);
    }
}

/* A step can change a rank's state without moving data, so it takes several idle sweeps to be
 * sure. */
void stage_play(struct stage *stage)
{
    for (int idle_sweeps = -stage->ranks; idle_sweeps < 3; idle_sweeps++) {
        int first = rand() % stage->ranks;
        for (int i = 0; i < stage->ranks; i++) {
            int acting = (first + i) % stage->ranks;
            struct player *player = &stage->players[acting];
            for (int steps = 1 + rand() % 40; steps && !player->finished && !player->absent;
                 steps--) {
                uint32_t relay_requests = player->team->relay_requests;
                enum progress progress = shm_step(&player->call);
                player->finished = progress == PROGRESS_DONE;
                note_writer(stage, acting);
                if (player->team->relay_requests != relay_requests)
                    idle_sweeps = -2 * stage->ranks;
                if (progress == PROGRESS_NONE)
                    break;
                idle_sweeps = -stage->ranks;
            }
        }
    }
}

/* Often enough to come round the ring of slots, with nothing but the team to order the ranks. */
static void *repeat_call(void *argument)
{
    struct player *player = argument;
    for (int left = player->problem.shape.bytes > LARGE_CELL ? 3 : 2 * RING_SLOTS; left;) {
        enum progress progress = shm_step(&player->call);
        if (progress == PROGRESS_NONE)
            sched_yield();
        if (progress == PROGRESS_DONE && --left)
            shm_begin(&player->call);
    }
    player->finished = true;
    return NULL;
}

void stage_play_in_threads(struct stage *stage)
{
    pthread_t *threads = test_calloc((size_t)stage->ranks, sizeof *threads);
    for (int rank = 0; rank < stage->ranks; rank++)
        assert_false(pthread_create(&threads[rank], NULL, repeat_call, &stage->players[rank]));
    for (int rank = 0; rank < stage->ranks; rank++)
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

static uint32_t expected(const struct stage *stage, const struct problem *problem, size_t i)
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
        return 4 * (i % count) < stage->blocks[i / count].bytes ? value((int)(i / count), i % count)
                                                                : 0;
    case SCATTER:
        return value(problem->root, own + i);
    case ALLTOALL:
        return value((int)(i / count), own + i % count);
    case REDUCE_SCATTER_BLOCK:
        return sum_below(stage->ranks, own + i);
    case SCAN:
    case EXSCAN:
        return sum_below(problem->rank + (problem->shape.collective == SCAN), i);
    default:
        return sum_below(stage->ranks, i);
    }
}

void stage_check(const struct stage *stage, int rank)
{
    const struct player *player = &stage->players[rank];
    const struct problem *problem = &player->problem;
    enum collective collective = problem->shape.collective;
    if (!player->finished)
        fail_msg("%s of %zu bytes hangs on rank %d of %d", collective_name(collective),
                 problem->shape.bytes, rank, stage->ranks);
    if ((collective == GATHER || collective == REDUCE) && rank != problem->root)
        return;
    size_t outputs = outputs_of(stage, collective, problem->own_bytes / 4);
    /* Every element of a short output, and of a long one a sample that meets every piece. */
    for (size_t i = 0; i < outputs; i += i < 64 || i + 320 > outputs ? 1 : 251)
        if (player->output[i] != expected(stage, problem, i))
            fail_msg("%s of %zu bytes is wrong at %zu on rank %d of %d",
                     collective_name(collective), problem->shape.bytes, i, rank, stage->ranks);
}

void stage_call(struct stage *stage, enum collective collective, size_t count, int root)
{
    stage_begin(stage, collective, collective == BARRIER ? 0 : count, root);
    stage_play(stage);
    for (int rank = 0; rank < stage->ranks; rank++)
        stage_check(stage, rank);
}

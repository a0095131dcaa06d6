/* Times a cache line that ranks 0 and 1 pass back and forth, and a copy on one core. */
#include "measure/machine_limits.h"

#include "base/arithmetic.h"
#include "kernels/copy.h"
#include "kernels/kernels.h"
#include "measure/job.h"

#include <math.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

enum {
    /* A cache line's address decides how far it travels, so successive rounds use different
     * lines. */
    LINES = 61,
    PASSES = 64,
    SPINS_BEFORE_YIELD = 100000,
    SOURCE_BYTES = 8192, /* the source of the copy, which stays in the first-level cache */
    LONGEST_COPY = 16 << 20
};

static struct shared {
    struct {
        alignas(128) atomic_uint value;
    } lines[LINES];
} * shared;

static bool available;
static char *copy_buffer; /* the source, followed by the destination */
static size_t block_bytes;

void limits_open(void)
{
    if (SIMULATED || job.ranks < 2 || job.nodes > 1)
        return;
    int shm_id = job.rank == 0 ? shmget(IPC_PRIVATE, sizeof *shared, 0600) : -1;
    void *memory = shm_id < 0 ? NULL : shmat(shm_id, NULL, 0);
    /* The memory is marked for removal at once, so nothing is left however the job ends. Linux
     * still lets rank 1 attach to it. */
    if (shm_id >= 0)
        shmctl(shm_id, IPC_RMID, NULL);
    job_broadcast(&shm_id, sizeof shm_id);
    if (job.rank == 1 && shm_id >= 0)
        memory = shmat(shm_id, NULL, 0);
    shared = (intptr_t)memory == -1 ? NULL : memory;
    copy_buffer = shared ? aligned_alloc(4096, SOURCE_BYTES + LONGEST_COPY) : NULL;
    if (copy_buffer)
        memset(copy_buffer, 1, SOURCE_BYTES + LONGEST_COPY);
    kernels_select(SIMD_BEST);
    double unfit = (job.rank < 2 && !copy_buffer) || job.ranks > sysconf(_SC_NPROCESSORS_ONLN);
    job_maximum(&unfit, 1);
    available = unfit == 0;
}

void limits_close(void)
{
    if (shared)
        shmdt(shared);
    free(copy_buffer);
}

/* Waits until the line holds `turn`, and then adds 1. Rank 0 makes the value odd, and rank 1 makes
 * it even again. */
static void pass_line(atomic_uint *line, unsigned turn)
{
    for (int spins = 0; atomic_load_explicit(line, memory_order_acquire) != turn; spins++)
        if (spins > SPINS_BEFORE_YIELD)
            sched_yield();
    atomic_store_explicit(line, turn + 1, memory_order_release);
}

static struct turn time_line(void *subject, int round, int burst)
{
    (void)subject;
    (void)burst;
    atomic_uint *line = shared ? &shared->lines[round % LINES].value : NULL;
    if (line && job.rank == 0)
        atomic_store(line, 0);
    job_synchronise(&program);
    struct turn turn = {0};
    if (line) {
        unsigned own_turn = (unsigned)job.rank;
        pass_line(line, own_turn);
        double start = job_clock();
        for (unsigned passes = 2; passes <= PASSES; passes += 2)
            pass_line(line, own_turn + passes);
        turn.seconds = (job_clock() - start) / PASSES;
    }
    program.Barrier(job.control);
    return turn;
}

/* Returns the time to write one block, as the mean of `burst` times. With `streams` it is written
 * around the caches. */
static double time_writing(int burst, bool streams)
{
    size_t row = smaller(block_bytes, SOURCE_BYTES);
    struct rows rows = {copy_buffer + SOURCE_BYTES,
                        copy_buffer,
                        (ptrdiff_t)row,
                        0,
                        row,
                        block_bytes / row,
                        0,
                        0,
                        0};
    double start = job_clock();
    for (int i = 0; i < burst; i++)
        kernel_copy_rows(&rows, streams);
    kernel_fence();
    return (job_clock() - start) / burst;
}

/* Rank 1 writes the block through the caches and around them, and the faster time counts. An
 * untimed first pass warms the caches. */
static struct turn time_copy(void *subject, int round, int burst)
{
    (void)subject;
    (void)round;
    job_synchronise(&program);
    struct turn turn = {0};
    if (job.rank == 1) {
        time_writing(1, false);
        turn.seconds = time_writing(burst, false);
        turn.seconds = fmin(turn.seconds, time_writing(1, true));
    }
    program.Barrier(job.control);
    return turn;
}

bool limit_is_line(size_t bytes)
{
    return bytes <= KIB;
}

bool limit_contender(const struct work *work, struct contender *contender)
{
    bool by_line = limit_is_line(work->block);
    block_bytes = work->block;
    *contender = (struct contender){by_line ? time_line : time_copy, NULL, work->longest_burst};
    /* In a scan the first rank runs ahead, so many lines travel at once and the time of one is
     * no bound. */
    bool overlaps = work->collective == SCAN || work->collective == EXSCAN;
    return available && work->block <= LONGEST_COPY && !(by_line && overlaps);
}

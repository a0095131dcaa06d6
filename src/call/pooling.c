#include "call/pooling.h"

#include "base/clock.h"
#include "call/mismatch.h"

static struct lock lock;
static struct pooling *under_way;
static MPI_Op pool;

static void pool_words(void *theirs, void *own, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int64_t *)own)[i] = race_pool(((int64_t *)theirs)[i], ((int64_t *)own)[i]);
}

int poolings_open(void)
{
    return host.Op_create(pool_words, true, &pool);
}

static void list(struct pooling *pooling)
{
    lock_take(&lock);
    if ((pooling->next = under_way))
        under_way->link = &pooling->next;
    pooling->link = &under_way;
    under_way = pooling;
    lock_give(&lock);
}

static void unlist(struct pooling *pooling)
{
    lock_take(&lock);
    if ((*pooling->link = pooling->next))
        pooling->next->link = pooling->link;
    pooling->link = NULL;
    lock_give(&lock);
}

/* Only while no other thread can call MPI. MPICH keeps a communicator whose free we did not see
 * until its requests are gone, so the test that ends a pooling may end its owner too. */
static void collect_finished(void)
{
    for (struct pooling *pooling = under_way, *next; pooling; pooling = next) {
        MPI_Request request = pooling->request;
        int done = false;
        next = pooling->next;
        unlist(pooling);
        if (!host.Test(&request, &done, MPI_STATUS_IGNORE) && !done)
            list(pooling);
    }
}

int pooling_start(struct pooling *pooling, struct turn_times *turns, MPI_Comm comm)
{
    if (!job.threads)
        collect_finished();
    int error = host.Iallreduce(MPI_IN_PLACE, turns, MOST_TURNS * (sizeof *turns / sizeof(int64_t)),
                                MPI_INT64_T, pool, comm, &pooling->request);
    if (!error)
        list(pooling);
    return error;
}

int pooling_wait(struct pooling *pooling, struct context *context)
{
    lock_take(&lock);
    bool is_under_way = pooling->link;
    lock_give(&lock);
    if (!is_under_way)
        return MPI_SUCCESS;
    int error = context->error, done = false;
#ifdef CHOIR_SIMULATED
    error = host.Wait(&pooling->request, MPI_STATUS_IGNORE);
    done = true;
#endif
    /* Calls that are queued watch for themselves. Otherwise this counts as a new wait in the last.
     */
    bool watches = !atomic_load_explicit(&context->queued, memory_order_acquire);
    if (watches)
        atomic_store_explicit(&context->watched, 0, memory_order_relaxed);
    for (unsigned turns = 0; !error && !done;) {
        error = host.Test(&pooling->request, &done, MPI_STATUS_IGNORE);
        watches = !atomic_load_explicit(&context->queued, memory_order_acquire);
        if (!error && !done && progress_idle(&turns) && watches)
            error = mismatch_watch(context, context->history->calls, NULL, NULL);
    }
    if (watches)
        status_leave(context->status);
    unlist(pooling);
    return error;
}

/* After calls that did not match, some ranks may never have started one. */
void poolings_close(void)
{
    const double deadline = clock_seconds() + 2;
    for (unsigned turns = 0; under_way && clock_seconds() < deadline; progress_idle(&turns))
        collect_finished();
    host.Op_free(&pool);
}

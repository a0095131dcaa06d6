#include "call/context.h"

#include "host/message.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAGS_PER_NAME = STREAMS + 1, /* the last is for the lane's letters */
    MOST_NAMES = 1 << 18
};
_Static_assert((int)TAGS_PER_NAME >= (int)FIRST_FREE_TAG, "name 0 covers the housekeeping tags");

static struct lock names_lock;
static uint64_t names_taken[MOST_NAMES / 64] = {1};
static uint32_t contexts_made;

/* A name is free again as soon as its context is: by then every message to it has been received. */
static void introduce(struct greeting *greeting)
{
    lock_take(&names_lock);
    size_t word = 0;
    while (word < MOST_NAMES / 64 && names_taken[word] == UINT64_MAX)
        word++;
    int name = word < MOST_NAMES / 64 ? (int)word * 64 + __builtin_ctzll(~names_taken[word]) : 0;
    if (name && name * TAGS_PER_NAME + STREAMS <= job.highest_tag) {
        names_taken[word] |= (uint64_t)1 << name % 64;
        greeting->end.tag = name * TAGS_PER_NAME;
    }
    greeting->identity = (uint64_t)(job.rank + 1) << 32 | contexts_made++;
    lock_give(&names_lock);
}

static void return_name(int tag)
{
    int name = tag / TAGS_PER_NAME;
    lock_take(&names_lock);
    names_taken[name / 64] &= ~((uint64_t)1 << name % 64);
    lock_give(&names_lock);
}

struct context *context_create(int rank, int size)
{
    struct context *context = calloc(1, sizeof *context + (size_t)size * sizeof(struct route));
    struct greeting *greetings = malloc((size_t)size * sizeof *greetings);
    if (!context || !greetings) {
        free(context);
        free(greetings);
        return NULL;
    }
    context->rank = rank;
    context->size = size;
    context->greetings = greetings;
    context->own.end = (struct lane_end){
        .seat = job.places[job.rank].seat, .channel = NO_CHANNEL, .peer = job.rank};
    introduce(&context->own);
    /* Allocated now, so that a rank without memory can still say that it has no channel. */
    if (job.node && size <= job.seats && (context->lane = lane_allocate(size)))
        lane_claim_channel(job.node, &context->own.end);
    return context;
}

static void drop_unopened_lane(struct context *context)
{
    if (context->own.end.channel != NO_CHANNEL)
        lane_return_channel(job.node, context->own.end.channel);
    free(context->lane);
    context->lane = NULL;
}

void context_open(struct context *context, const struct layout *layout,
                  const struct cache_tree *tree)
{
    struct greeting *greetings = context->greetings;
    context->identity = greetings[0].identity;
    context->usable = true;
    bool shared = layout->nodes == 1;
    /* The ends are shorter than the greetings, so they can close up in the same memory. */
    struct lane_end *ends = &greetings[0].end;
    for (int rank = 0; rank < context->size; rank++) {
        struct lane_end end = greetings[rank].end;
        bool near = job.node && layout->node_of[rank] == layout->node_of[context->rank];
        context->routes[rank] = (struct route){end.peer, end.tag, near ? end.seat : NOBODY};
        context->usable &= end.tag != 0;
        shared &= end.channel != NO_CHANNEL;
        end.tag += STREAMS;
        memcpy(&ends[rank], &end, sizeof end);
    }
    if (shared && context->usable)
        lane_open(context->lane, job.node, context->rank, ends, tree);
    else
        drop_unopened_lane(context);
    free(greetings);
    context->greetings = NULL;
}

void context_destroy(struct context *context)
{
    if (!context)
        return;
    if (context->greetings)
        drop_unopened_lane(context);
    else if (context->lane)
        lane_close(context->lane);
    if (context->own.end.tag)
        return_name(context->own.end.tag);
    for (int i = 0; i < KEPT_RUNS; i++)
        run_destroy(context->runs[i]);
    free(context->greetings);
    free(context);
}

struct run *context_run(struct context *context, const struct algorithm *algorithm,
                        const struct problem *problem, bool keeps)
{
    struct run **runs = context->runs;
    size_t at = 0;
    while (at + 1 < KEPT_RUNS && runs[at] && !run_fits(runs[at], algorithm, problem))
        at++;
    struct run *run = runs[at];
    if (!run || !run_fits(run, algorithm, problem)) {
        run = run_create(algorithm, problem, keeps);
        if (!run)
            return NULL;
        run_destroy(runs[at]);
    }
    memmove(runs + 1, runs, at * sizeof(struct run *));
    runs[0] = run;
    return run;
}

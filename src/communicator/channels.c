/* The protocol of a channel request. The ranks gather what channel each could claim. If one has
 * none, it proposes a victim, and a second allgather finds out whether all ranks of the victim
 * agree. After an eviction the ranks start again. */
#include "communicator/channels.h"

#include "call/serve.h"

#include <stdlib.h>

enum {
    /* A request costs as much as a few calls. Where more communicators take turns than there are
     * channels, they would take the channels from each other for ever. So each waits twice as long
     * for its next request as for its last, up to this limit. */
    MOST_CALLS_BETWEEN_REQUESTS = 1024,
    /* One request may need several evictions, since each rank may have to free the channel of a
     * different communicator. */
    MOST_EVICTIONS = 4
};

/* The communicator that holds each of this rank's channels. With threads the table stays empty,
 * since another thread may be using any communicator. */
static struct holder {
    struct communicator *communicator;
    /* Its count of calls when it got the channel, and when choose_victim() last looked at it. */
    uint64_t calls_at_start, calls_when_seen;
} holders[CHANNELS];

/* What each rank contributes to the allgathers of a request. */
struct channel_request {
    struct team_endpoint end; /* has NO_CHANNEL if the rank could claim none */
    /* If the rank has no channel: the identity of the context that it would evict, and how many
     * calls that has made. */
    uint64_t victim, victim_calls;
    int victim_size; /* the victim's number of ranks; 0 if there is no victim */
    /* In the second allgather: this rank belongs to the victim, and agrees to the eviction. */
    int yields;
};

static uint64_t calls_of(const struct context *context)
{
    return atomic_load_explicit(&context->history->calls, memory_order_relaxed);
}

static struct holder *holder_of(const struct communicator *communicator)
{
    return &holders[communicator->context->own.end.channel];
}

void channels_note_holder(struct communicator *communicator)
{
    uint64_t calls = calls_of(communicator->context);
    if (!job.threads)
        *holder_of(communicator) = (struct holder){communicator, calls, calls};
}

void channels_forget_holder(const struct communicator *communicator)
{
    if (!job.threads && communicator->context && communicator->context->team &&
        holder_of(communicator)->communicator == communicator)
        holder_of(communicator)->communicator = NULL;
}

static bool is_idle(const struct context *context)
{
    return !context->error && !atomic_load_explicit(&context->queued, memory_order_acquire);
}

/* Whether all ranks of the context are marked in `among`, which is indexed by rank on the node. */
static bool lies_among(const struct context *context, const bool *among)
{
    for (int rank = 0; rank < context->size; rank++)
        if (!among[job.local_ranks[context->routes.peers[rank]]])
            return false;
    return true;
}

/* Picks a victim by the clock algorithm: the first holder that has made no call since the hand last
 * came by, is idle, and has all its ranks among the requester's. Returns NULL if there is none. */
static const struct context *choose_victim(const struct context *requester)
{
    static unsigned hand;
    bool *among = calloc((size_t)job.local_size, sizeof *among);
    for (int rank = 0; among && rank < requester->size; rank++)
        among[job.local_ranks[requester->routes.peers[rank]]] = true;
    const struct context *victim = NULL;
    for (int visits = 0; among && !victim && visits < 2 * CHANNELS; visits++) {
        struct holder *holder = &holders[hand++ % CHANNELS];
        const struct context *context = holder->communicator ? holder->communicator->context : NULL;
        if (!context)
            continue;
        if (calls_of(context) == holder->calls_when_seen && is_idle(context) &&
            lies_among(context, among))
            victim = context;
        holder->calls_when_seen = calls_of(context);
    }
    free(among);
    return victim;
}

/* Returns this rank's entry for the proposed victim, if the victim is idle here and has made as
 * many calls as on the rank that proposed it. Otherwise returns NULL. */
static struct holder *find_victim(const struct channel_request *request)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        const struct communicator *communicator = holders[channel].communicator;
        if (communicator && communicator->context->identity == request->victim)
            return is_idle(communicator->context) &&
                           calls_of(communicator->context) == request->victim_calls
                       ? &holders[channel]
                       : NULL;
    }
    return NULL;
}

/* Sets the number of calls until the context's next request: the shortest interval if `sooner`, and
 * otherwise twice the last. */
static void schedule_request(struct context *context, bool sooner)
{
    context->request_interval = sooner ? CALLS_BEFORE_FIRST_REQUEST
                                       : (unsigned)smaller(2 * (size_t)context->request_interval,
                                                           MOST_CALLS_BETWEEN_REQUESTS);
    context->calls_until_request = context->request_interval;
}

/* Takes a communicator's channel away. If it has made good use of the channel, it may ask again
 * soon. */
static void evict(struct holder *holder)
{
    struct communicator *communicator = holder->communicator;
    struct context *context = communicator->context;
    schedule_request(context,
                     calls_of(context) - holder->calls_at_start > 4 * context->request_interval);
    holder->communicator = NULL;
    context_close_team(context);
    cache_clear(&communicator->plans);
}

static int gather_requests(struct communicator *communicator, const struct channel_request *own,
                           struct channel_request *gathered)
{
    return serve_allgather(own, sizeof *own, gathered, communicator, NULL);
}

/* Holds the vote on a proposed victim. If all of the victim's ranks agree, they evict it, and
 * `*evicted` becomes true on all ranks of the requester. */
static int try_eviction(struct communicator *communicator, struct channel_request proposal,
                        struct channel_request *gathered, bool *evicted)
{
    struct holder *victim = find_victim(&proposal);
    proposal.yields = victim != NULL;
    int error = gather_requests(communicator, &proposal, gathered);
    int yielding = 0;
    for (int rank = 0; !error && rank < communicator->size; rank++)
        yielding += gathered[rank].yields;
    *evicted = yielding == proposal.victim_size;
    if (*evicted && victim)
        evict(victim);
    return error;
}

/* Claims a free channel if this rank has none yet, or else proposes a victim. `has_team` is false
 * if there was no memory for a team, and then it does neither. */
static struct channel_request make_request(struct context *context, bool has_team)
{
    if (has_team && context->own.end.channel == NO_CHANNEL)
        team_claim_channel(job.node, &context->own.end, CHANNELS);
    struct channel_request request = {.end = context->own.end};
    const struct context *victim =
        has_team && request.end.channel == NO_CHANNEL ? choose_victim(context) : NULL;
    if (victim)
        request = (struct channel_request){request.end, victim->identity, calls_of(victim),
                                           victim->size, 0};
    return request;
}

/* Gathers requests and evicts victims until all ranks have a channel, or no more can be done. In
 * the first case it sets `*granted`, and `gathered` holds every rank's end of the team. */
static int request_until_settled(struct communicator *communicator, bool has_team,
                                 struct channel_request *gathered, bool *granted)
{
    int error = MPI_SUCCESS;
    bool evicted = true;
    for (int evictions = 0; evicted && !error; evictions++) {
        struct channel_request own = make_request(communicator->context, has_team);
        if ((error = gather_requests(communicator, &own, gathered)))
            break;
        int first_without = 0;
        while (first_without < communicator->size &&
               gathered[first_without].end.channel != NO_CHANNEL)
            first_without++;
        *granted = first_without == communicator->size;
        if (*granted || !gathered[first_without].victim_size || evictions == MOST_EVICTIONS)
            break;
        error = try_eviction(communicator, gathered[first_without], gathered, &evicted);
    }
    return error;
}

int channels_request(struct communicator *communicator)
{
    struct context *context = communicator->context;
    size_t size = (size_t)communicator->size;
    struct channel_request *gathered =
        malloc(size * (sizeof *gathered + sizeof(struct team_endpoint)));
    if (!gathered)
        return MPI_ERR_NO_MEM;
    struct team *team = team_allocate(communicator->size);
    bool granted = false;
    int error = request_until_settled(communicator, team, gathered, &granted);
    if (granted) {
        struct team_endpoint *ends = (struct team_endpoint *)(gathered + size);
        for (size_t rank = 0; rank < size; rank++)
            ends[rank] = gathered[rank].end;
        context_open_team(context, team, ends);
        channels_note_holder(communicator);
        cache_clear(&communicator->plans);
    } else {
        context_drop_unopened_team(context, team);
        schedule_request(context, false);
    }
    free(gathered);
    return error;
}

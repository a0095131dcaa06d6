/* Creates a context, opens it from the endpoints of all ranks, and frees it. */
#include "communicator/context.h"

#include "communicator/tags.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A new context cannot claim the last channels. They are kept for communicators that prove to
     * be in use, and request one (channels.h). */
    CHANNELS_KEPT_FOR_REQUESTS = 16
};

static _Atomic uint32_t contexts_made;

struct context *context_create(int rank, int size)
{
    struct context *context = calloc(1, sizeof *context);
    struct endpoint *endpoints = malloc((size_t)size * sizeof *endpoints);
    struct context_record *record = calloc(1, sizeof *record);
    if (!context || !endpoints || !record) {
        free(record);
        free(context);
        free(endpoints);
        return NULL;
    }
    context->rank = rank;
    context->size = size;
    context->endpoints = endpoints;
    context->record = record;
    context->status = status_claim();
    context->awaited = NOBODY;
    context->history = &record->own;
    context->own.end = (struct team_endpoint){job.local_ranks[job.rank], NO_CHANNEL, 0};
    context->own.peer = job.rank;
    context->own.tag = tags_claim();
    context->own.identity = (uint64_t)(job.rank + 1) << 32 | contexts_made++;
    /* The team is allocated before the endpoints are exchanged, so that a rank without memory for
     * it can still tell the others that it has no channel. */
    if (job.node && (context->team = team_allocate(size < job.local_size ? size : job.local_size)))
        team_claim_channel(job.node, &context->own.end, CHANNELS - CHANNELS_KEPT_FOR_REQUESTS);
    return context;
}

void context_drop_unopened_team(struct context *context, struct team *team)
{
    if (context->own.end.channel != NO_CHANNEL)
        team_return_channel(job.node, context->own.end.channel);
    context->own.end.channel = NO_CHANNEL;
    free(team);
    context->team = NULL;
}

void context_open_team(struct context *context, struct team *team, const struct team_endpoint *ends)
{
    const struct layout *layout = context->membership->layout;
    int size = layout_ranks_on(layout, layout->node_of[context->rank]);
    team_open(team, job.node, layout_local_rank(layout, context->rank), size, ends,
              context->membership->tree);
    context->team = team;
    if (context_whole_team(context))
        query_move_history(context, &team->own->history);
}

void context_close_team(struct context *context)
{
    if (context_whole_team(context))
        query_move_history(context, &context->record->own);
    team_close(context->team);
    context->team = NULL;
    context->own.end.channel = NO_CHANNEL;
}

/* Stores every rank's tag range in the routes, with a table only if they differ. The lowest range
 * is also the shortest. Returns false if memory runs out. */
static bool note_tags(struct context *context)
{
    struct routes *routes = &context->routes;
    int lowest = context->own.tag, highest = lowest;
    for (int rank = 0; rank < context->size; rank++) {
        int tag = context->endpoints[rank].tag;
        lowest = tag < lowest ? tag : lowest;
        highest = tag > highest ? tag : highest;
    }
    context->usable = lowest != 0;
    routes->tag = highest;
    routes->range = tags_length(lowest);
    if (lowest == highest)
        return true;
    tags_go_on_from(highest);
    routes->tags = malloc((size_t)context->size * sizeof *routes->tags);
    for (int rank = 0; routes->tags && rank < context->size; rank++)
        routes->tags[rank] = context->endpoints[rank].tag;
    return routes->tags;
}

static bool find_routes(struct context *context)
{
    struct membership *membership = membership_allocate(context->size);
    for (int rank = 0; membership && rank < context->size; rank++)
        membership->peers[rank] = context->endpoints[rank].peer;
    if (!membership || !(context->membership = membership_share(membership)))
        return false;
    context->routes.peers = context->membership->peers;
    context->routes.eager_split = job.eager_split;
    context->routes.unacknowledged = job.unacknowledged;
    return note_tags(context);
}

bool context_open(struct context *context)
{
    if (!find_routes(context))
        return false;
    struct endpoint *endpoints = context->endpoints;
    const struct layout *layout = context->membership->layout;
    context->digest = context->identity = endpoints[0].identity;
    status_label(context->status, context->identity, context->size);
    int node = layout->node_of[context->rank], ranks_on_node = layout_ranks_on(layout, node);
    bool shared = context->usable && ranks_on_node > 1;
    /* Collect the team ends of this node's ranks into an array. An end is smaller than an endpoint,
     * so the array can overwrite the endpoints that have been read. */
    struct team_endpoint *ends = &endpoints[0].end;
    for (int i = 0; i < ranks_on_node; i++) {
        struct team_endpoint end = endpoints[layout->members[layout->first[node] + i]].end;
        shared &= end.channel != NO_CHANNEL;
        memcpy(&ends[i], &end, sizeof end);
    }
    if (shared)
        context_open_team(context, context->team, ends);
    else
        context_drop_unopened_team(context, context->team);
    if (job.node && layout->nodes == 1 && context->usable)
        context->calls_until_request = context->request_interval = CALLS_BEFORE_FIRST_REQUEST;
    free(endpoints);
    context->endpoints = NULL;
    query_open_context(context);
    return true;
}

void context_belongs_to(struct context *context, MPI_Comm comm)
{
    context->record->comm = comm;
    context->status.row->is_world = comm == host.world;
}

void context_fail(struct context *context, int error)
{
    context->error = error;
    if (context->team)
        team_fail(context->team, error);
}

void context_destroy(struct context *context)
{
    if (!context)
        return;
    if (context->endpoints) {
        context_drop_unopened_team(context, context->team);
        free(context->record);
    } else {
        if (context->team)
            context_close_team(context);
        query_close_context(context);
    }
    /* The tag range of a failed context is never reused, since messages to it may still be on their
     * way. */
    if (context->own.tag && !context->error)
        tags_return(context->own.tag);
    status_release(context->status);
    membership_release(context->membership);
    free(context->routes.tags);
    free(context->endpoints);
    free(context);
}

/* Posts one host message for each edge of a preposted call, and tests them until all are complete.
 * In the allgather, a rank has an edge to and from every rank. */
#include "call/preposted.h"

#include "host/message.h"

#include <stdlib.h>

struct preposted {
    struct task task;
    /* How many requests fit, how many there are, and how many are known to be complete. */
    int room, count, finished;
    MPI_Request requests[]; /* the receives come first */
};

/* Describes one block of the program's buffer as the address, count and datatype of a message. */
static struct message_data block_of(const struct arguments *given, const struct view *view,
                                    const struct side *side, int block)
{
    bool listed = view->spread == LISTED_BLOCKS, typed = collective_is_typed(given->collective);
    size_t count = listed ? (size_t)side_count(given, side, block) : view->count;
    if (!count)
        return (struct message_data){.type = host.byte};
    const struct datatype *type =
        typed ? handle_find(&datatypes, (uintptr_t)side->types[block]) : view->type;
    ptrdiff_t displacement = listed                         ? side_displacement(given, side, block)
                             : view->spread == EQUAL_BLOCKS ? block * (ptrdiff_t)count
                                                            : 0;
    return (struct message_data){
        displace(side->buffer, typed ? displacement : displacement * type->extent), count,
        type->handle, (size_t)type->extent};
}

static int edge_count(const struct plan *plan, enum direction direction)
{
    const struct neighbourhood *neighbourhood = plan->problem.neighbourhood;
    return neighbourhood ? neighbourhood->of[direction].count : plan->communicator->size;
}

/* Makes a request for each edge in one direction. Several edges between two ranks share a tag, and
 * match correctly because both ends list them in the same order. */
static int add_edges(struct preposted *messages, const struct arguments *given,
                     enum direction direction)
{
    const struct plan *plan = messages->task.calls->plan;
    const struct routes *routes = &plan->context->routes;
    const struct neighbourhood *neighbourhood = plan->problem.neighbourhood;
    bool sends = direction == OUTWARD;
    int error = MPI_SUCCESS;
    for (int i = 0; i < edge_count(plan, direction) && !error; i++) {
        struct edge edge =
            neighbourhood ? neighbourhood->of[direction].edges[i] : (struct edge){i, i, 0};
        int tag =
            routes_tag(routes, sends ? edge.peer : plan->context->rank) + TAG_OFFSET_PREPOSTED;
        struct message_data data = block_of(given, sends ? &plan->send : &plan->receive,
                                            sends ? &given->send : &given->receive, edge.block);
        error = message_post(data, sends, plan->form == PERSISTENT, routes->peers[edge.peer], tag,
                             &messages->requests[messages->count]);
        messages->count += !error;
    }
    return error;
}

static enum progress advance(struct task *task, enum driver driver)
{
    (void)driver;
    struct preposted *messages = (struct preposted *)task;
    struct call *call = messages->task.calls;
    for (; messages->finished < messages->count; messages->finished++) {
        int done = false;
        int error = host.Test(&messages->requests[messages->finished], &done, MPI_STATUS_IGNORE);
        if (!error && !done)
            return PROGRESS_NONE;
        call->error = call->error ? call->error : error;
    }
    call_end(call);
    call->completed(call); /* may free the call and its messages */
    return PROGRESS_DONE;
}

int preposted_prepare(struct preposted **kept, struct call *call, const struct arguments *given)
{
    int count = edge_count(call->plan, INWARD) + edge_count(call->plan, OUTWARD);
    int room = *kept ? (*kept)->room : 0;
    if (!*kept || room < count) {
        free(*kept);
        room = count;
        if (!(*kept = malloc(sizeof **kept + (size_t)room * sizeof(MPI_Request))))
            return MPI_ERR_NO_MEM;
    }
    call->next = NULL;
    **kept = (struct preposted){.task = {.advance = advance, .calls = call}, .room = room};
    int error = add_edges(*kept, given, INWARD);
    return error ? error : add_edges(*kept, given, OUTWARD);
}

void preposted_start(struct preposted *messages)
{
    struct call *call = messages->task.calls;
    messages->finished = 0;
    /* One by one, since MPI_Startall may take them in any order. */
    for (int i = 0; call->plan->form == PERSISTENT && i < messages->count && !call->error; i++)
        call->error = host.Start(&messages->requests[i]);
    progress_lock();
    progress_add(&messages->task);
    progress_unlock();
}

void preposted_release(struct preposted *messages)
{
    for (; messages->count; messages->count--)
        if (messages->requests[messages->count - 1] != host.request_null)
            host.Request_free(&messages->requests[messages->count - 1]);
}

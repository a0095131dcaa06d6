#include "call/at_once.h"

#include "host/message.h"

#include <stdlib.h>

struct at_once {
    struct task task;
    struct call *call;
    int count, finished;
    MPI_Request requests[]; /* the receives come first */
};

static struct message_data block_of(const struct arguments *given, const struct view *view,
                                    int block)
{
    const struct side *side = view->side;
    bool listed = view->spread == LISTED_BLOCKS, typed = collective_is_typed(given->collective);
    size_t count = listed ? (size_t)side_count(given, side, block) : view->count;
    if (!count)
        return (struct message_data){.type = host.byte};
    const struct datatype *type =
        typed ? handle_find(&datatypes, (uintptr_t)side->types[block]) : view->type;
    ptrdiff_t place = listed                         ? side_place(given, side, block)
                      : view->spread == EQUAL_BLOCKS ? block * (ptrdiff_t)count
                                                     : 0;
    return (struct message_data){displace(view->buffer, typed ? place : place * type->extent),
                                 count, type->handle, type->size, (size_t)type->extent};
}

static int edge_count(const struct call *call, enum direction way)
{
    const struct neighbourhood *neighbourhood = call->problem.neighbourhood;
    return neighbourhood ? neighbourhood->of[way].count : call->communicator->size;
}

/* Both ends have the edges between them in the same order. */
static int add_edges(struct call *call, const struct arguments *given, enum direction way)
{
    struct at_once *messages = call->held.messages;
    const struct routes *routes = &call->context->routes;
    const struct neighbourhood *neighbourhood = call->problem.neighbourhood;
    bool sends = way == OUTWARD;
    int error = MPI_SUCCESS;
    for (int i = 0; i < edge_count(call, way) && !error; i++) {
        struct edge edge = neighbourhood ? neighbourhood->of[way].edges[i] : (struct edge){i, i, 0};
        int tag = routes_tag(routes, sends ? edge.peer : call->context->rank) + TAG_OFFSET_AT_ONCE;
        error = message_post(block_of(given, sends ? &call->send : &call->receive, edge.block),
                             sends, call->form == PERSISTENT, routes->peers[edge.peer], tag,
                             &messages->requests[messages->count]);
        messages->count += !error;
    }
    return error;
}

static enum progress advance(struct task *task)
{
    struct at_once *messages = (struct at_once *)task;
    struct call *call = messages->call;
    for (; messages->finished < messages->count; messages->finished++) {
        int done = false;
        int error = host.Test(&messages->requests[messages->finished], &done, MPI_STATUS_IGNORE);
        if (!error && !done)
            return PROGRESS_NONE;
        call->error = call->error ? call->error : error;
    }
    call_end(call);
    call->completed(call); /* may free all this */
    return PROGRESS_DONE;
}

int at_once_prepare(struct call *call, const struct arguments *given)
{
    size_t count = (size_t)edge_count(call, INWARD) + (size_t)edge_count(call, OUTWARD);
    struct at_once *messages = malloc(sizeof *messages + count * sizeof(MPI_Request));
    if (!(call->held.messages = messages))
        return MPI_ERR_NO_MEM;
    *messages = (struct at_once){.task.advance = advance, .call = call};
    int error = add_edges(call, given, INWARD);
    return error ? error : add_edges(call, given, OUTWARD);
}

void at_once_start(struct call *call)
{
    struct at_once *messages = call->held.messages;
    messages->finished = 0;
    /* One by one, since MPI_Startall may take them in any order. */
    for (int i = 0; call->form == PERSISTENT && i < messages->count && !call->error; i++)
        call->error = host.Start(&messages->requests[i]);
    lock_take(&progress_lock);
    progress_add(&messages->task);
    lock_give(&progress_lock);
}

void at_once_free(struct at_once *messages)
{
    for (int i = 0; i < messages->count; i++)
        if (messages->requests[i] != host.request_null)
            host.Request_free(&messages->requests[i]);
    free(messages);
}

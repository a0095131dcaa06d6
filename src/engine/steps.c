/* What each kind of step does. */
#include "engine/state.h"
#include "host/message.h"
#include "node/direct.h"
#include "node/mailbox.h"

#include <stdlib.h>
#include <string.h>

static char *address(const struct run *run, struct span span)
{
    switch (span.buffer) {
    case BUFFER_INPUT:
        return displace(run->binding.input, span.offset);
    case BUFFER_OUTPUT:
        return displace(run->binding.output, span.offset);
    case BUFFER_SCRATCH:
        return scratch_at(&run->scratch, (size_t)span.offset);
    default:
        return (char *)run->schedule.notes + span.offset;
    }
}

/* Long mail leaves only a notice in the inbox. It still goes that way, so that its receive is
 * posted in order with the mail before it. */
enum outcome step_transfer(struct run *run, const struct step_record *record)
{
    const struct route *routes = run->binding.routes;
    bool sends = record->kind == STEP_SEND;
    struct span span = sends ? record->from : record->to;
    char *data = address(run, span);
    int tag = routes[sends ? record->peer : run->problem.rank].tag + record->stream;

    int seat = record->stream == STREAM_ANY ? NOBODY : routes[record->peer].seat;
    if (seat != NOBODY) {
        enum delivery delivery =
            sends ? mailbox_send(run->binding.node, seat, tag, data, span.bytes)
                  : mailbox_receive(run->binding.node, seat, tag, data, span.bytes);
        if (delivery != DELIVERY_BY_MESSAGE)
            return delivery == DELIVERY_DONE ? FINISHED : NOT_YET;
    }
    int peer = record->peer == ANY_PEER ? MPI_ANY_SOURCE : routes[record->peer].peer;
    MPI_Request *request = &run->requests[run->outstanding];
    run->error = sends ? message_send(data, span.bytes, peer, tag, record->synchronous, request)
                       : message_receive(data, span.bytes, peer, tag, request);
    return run->error ? NOT_YET : IN_FLIGHT;
}

static void fold(struct run *run, const struct step_record *record)
{
    size_t ranks = (size_t)run->problem.shape.layout->ranks;
    size_t own = (size_t)run->problem.rank;
    size_t bytes = record->from.bytes;
    if (!run->fold_inputs && !(run->fold_inputs = malloc(ranks * sizeof *run->fold_inputs))) {
        run->error = MPI_ERR_NO_MEM;
        return;
    }
    const char *others = address(run, record->with);
    for (size_t rank = 0; rank < ranks; rank++)
        run->fold_inputs[rank] =
            rank == own ? address(run, record->from) : others + (rank - (rank > own)) * bytes;
    struct reduction *reduction = &run->binding.combiner->reduction;
    char *to = address(run, record->to);
    if (run->binding.fold_tree)
        direct_fold_as_tree(run->binding.fold_tree, reduction, to, run->fold_inputs, bytes);
    else
        reduction_fold(reduction, to, run->fold_inputs, ranks, bytes);
}

void step_compute(struct run *run, const struct step_record *record)
{
    size_t bytes = record->to.bytes;
    if (!bytes)
        return;
    char *to = address(run, record->to);
    struct combiner *combiner = run->binding.combiner;
    if (record->kind == STEP_FOLD)
        fold(run, record);
    else if (record->kind == STEP_OFFLOAD)
        run->error = combiner_allreduce(combiner, to, bytes, run->binding.leaders);
    else if (record->kind == STEP_REDUCE)
        reduction_combine(&combiner->reduction, to, address(run, record->from),
                          address(run, record->with), bytes);
    else if (to != address(run, record->from))
        memcpy(to, address(run, record->from), bytes);
}

/* Gives shared-memory channels to the communicators that are in use. A rank needs one channel for
 * each team that it is in (shm/team.h), and has only CHANNELS of them. So a communicator may get
 * none when it is made. If it lies on one node, it makes a channel request in a later blocking
 * call. All its ranks count those calls, and so request at the same time.
 *
 * If a rank has no free channel by then, the request evicts an idle communicator, the victim. All
 * of the victim's ranks must be among those of the requester: since they are all in this call, none
 * of them can be about to use the victim. */
#ifndef CHOIR_COMMUNICATOR_CHANNELS_H
#define CHOIR_COMMUNICATOR_CHANNELS_H

#include "communicator/communicator.h"

/* Notes that a communicator has just got a team of all its ranks, which makes it a possible
 * victim. */
void channels_note_holder(struct communicator *communicator);
/* Removes a communicator that is about to be freed from the possible victims. */
void channels_forget_holder(const struct communicator *communicator);

/* Tries to get a channel on every rank, and opens the communicator's team if that succeeds. This is
 * collective. Returns an MPI error code, which is MPI_SUCCESS even if no channel was to be had. */
int channels_request(struct communicator *communicator);

/* Whether the context lacks a team, and counts its blocking calls until its next channel
 * request. */
static inline bool channels_counts_calls(const struct context *context)
{
    return !context->team && context->calls_until_request;
}

/* Counts one blocking call, and returns whether the context is to request a channel in it. */
static inline bool channels_request_is_due(struct context *context)
{
    return channels_counts_calls(context) && !--context->calls_until_request;
}

#endif

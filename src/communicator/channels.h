/* A rank has few shared-memory channels, and they go to the communicators that are in use. One that
 * was made when none was free asks again in its blocking calls, at counts that all its ranks know.
 * If none is free then either, it takes that of an idle communicator whose ranks are all among its
 * own: since they are all in this call, none can be about to use the other. */
#ifndef CHOIR_COMMUNICATOR_CHANNELS_H
#define CHOIR_COMMUNICATOR_CHANNELS_H

#include "communicator/communicator.h"

/* For a communicator that has just got a team, and for one that is about to go. */
void channels_note_holder(struct communicator *communicator);
void channels_forget_holder(const struct communicator *communicator);

/* Collective. Returns an MPI error code, which is no error if there is no channel to be had. */
int channels_request(struct communicator *communicator);

/* Whether the context must count its blocking calls towards a bid. */
static inline bool channels_counts_calls(const struct context *context)
{
    return !context->team && context->calls_until_request;
}

/* Counts one. */
static inline bool channels_request_is_due(struct context *context)
{
    return channels_counts_calls(context) && !--context->calls_until_request;
}

#endif

/* What one send or receive needs beside its step, while the host carries it. */
#ifndef CHOIR_ENGINE_STAGING_H
#define CHOIR_ENGINE_STAGING_H

#include "base/signature.h"
#include "host/host.h"

enum {
    /* Up to here two copies cost less than one more message. */
    ENVELOPE_ROOM = 16384,
    /* Longer data goes as several messages, so that a rank whose buffer is scattered never has to
     * hold more than two of them. Only it knows that, so all ranks cut alike. */
    FRAGMENT = 1 << 20,
    FEW_FRAGMENTS = 2
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the envelope starts a cache line
struct carrier {
    struct carrier *next;
    bool envelope_is_out;
    bool synchronous;
    size_t bytes;                     /* of the data that goes outside the envelope */
    size_t posted, done, most_posted; /* in fragments */
    MPI_Request *requests;            /* a ring of `most_posted` */
    MPI_Request few_requests[FEW_FRAGMENTS];
    char *bounce; /* for the fragments of a scattered buffer */
    size_t bounce_room;
    /* The envelope. All have the same room, so that the host never finds one too short. */
    _Alignas(64) struct header header;
    char payload[ENVELOPE_ROOM];
};

/* Takes one from a run's unused ones, with no data to carry. NULL without memory. */
struct carrier *carrier_take(struct carrier **unused);

/* Readies it for `bytes`. False without memory. */
bool carrier_load(struct carrier *carrier, size_t bytes, bool scattered);

void carrier_put_back(struct carrier **unused, struct carrier *carrier);

/* Between calls the process keeps a few, for whoever runs next. */
void carriers_return(struct carrier **unused);

#endif

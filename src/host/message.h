/* choir's own point-to-point messages. They travel on a private duplicate of MPI_COMM_WORLD, so no
 * receive of the program's can match them. Peers are world ranks, and lengths are not limited to an
 * int. All functions return an MPI error code. */
#ifndef CHOIR_HOST_MESSAGE_H
#define CHOIR_HOST_MESSAGE_H

#include "host/host.h"

/* The tags below FIRST_FREE_TAG have fixed uses. The others are divided into the contexts' tag
 * ranges. */
enum {
    /* Gathers the report and the learnt rules at the end of the job. */
    TAG_REPORT = 0,
    /* For operations that must never match a message. */
    TAG_NEVER_SENT = 1,
    /* Creates communicators of node leaders. */
    TAG_LEADERS = 2,
    /* The diagnosis's queries and replies. */
    TAG_QUERY = 3,
    TAG_REPLY = 4,
    /* Measures the network at start-up. */
    TAG_MEASURE = 5,
    FIRST_FREE_TAG = 64
};

/* Private duplicates of MPI_COMM_WORLD and MPI_COMM_SELF, with MPI_ERRORS_RETURN. */
extern HIDDEN MPI_Comm message_world, message_self;

/* Creates those two communicators. Collective over the world. */
int message_open(void);

/* Starts a send of contiguous bytes, by MPI_Issend if it is `synchronous`. */
int message_send(const void *data, size_t bytes, int peer, int tag, bool synchronous,
                 MPI_Request *request);

/* Starts a receive of contiguous bytes. */
int message_receive(void *data, size_t bytes, int peer, int tag, MPI_Request *request);

/* A buffer as MPI describes it: `count` elements of `type`, whose extent is `extent`. */
struct message_data {
    void *start;
    size_t count;
    MPI_Datatype type;
    size_t extent;
};

/* Starts a send or receive of typed data. With `persists`, it only creates a persistent request. */
int message_post(struct message_data data, bool sends, bool persists, int peer, int tag,
                 MPI_Request *request);

/* Has the host copy typed data within this process, by a message to itself. It only tests and never
 * blocks in the host, so it may be called from the host's callbacks. */
int message_copy(struct message_data to, struct message_data from);

/* Creates a committed datatype of `count` elements, for a count that does not fit an int. The
 * caller frees it. */
int message_long_type(size_t count, MPI_Datatype element, size_t extent, MPI_Datatype *type);

#endif

/* choir's own messages: bytes of any length between world ranks, on a private copy of the world,
 * where no receive of the program's can see them. Functions return an MPI error code. */
#ifndef CHOIR_HOST_MESSAGE_H
#define CHOIR_HOST_MESSAGE_H

#include "host/host.h"

/* Tags below FIRST_FREE_TAG are for choir's own housekeeping. */
enum {
    TAG_REPORT = 0, /* also for gathering the learnt rules */
    TAG_NEVER_SENT = 1,
    TAG_LEADERS = 2,
    TAG_QUESTION = 3,
    TAG_ANSWER = 4,
    TAG_MEASURE = 5,
    FIRST_FREE_TAG = 64
};

/* Private copies of MPI_COMM_WORLD and MPI_COMM_SELF, whose errors return. */
extern HIDDEN MPI_Comm message_world, message_self;

/* Makes them. Collective. */
int message_open(void);

int message_send(const void *data, size_t bytes, int peer, int tag, bool synchronous,
                 MPI_Request *request);
int message_receive(void *data, size_t bytes, int peer, int tag, MPI_Request *request);

/* Elements of a datatype, where they lie. */
struct message_data {
    void *start;
    size_t count;
    MPI_Datatype type;
    size_t extent;
};

/* Starts a send or receive or, if it `persists`, only makes its request. */
int message_post(struct message_data data, bool sends, bool persists, int peer, int tag,
                 MPI_Request *request);

/* Has the host copy within this process, by a message to itself. It never blocks in the host, so
 * the host's callbacks may use it. */
int message_copy(struct message_data to, struct message_data from);

/* A committed datatype of `count` elements, for counts beyond an int. The caller frees it. */
int message_long_type(size_t count, MPI_Datatype element, size_t extent, MPI_Datatype *type);

#endif

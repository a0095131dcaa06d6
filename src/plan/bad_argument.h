/* A call with an argument that MPI forbids. Often only one rank can see that. If it passed the call
 * to a host that does not check it, the host would wait for ranks that are waiting in choir. So the
 * host gets such a call only where it is sure to refuse it, with its own error class and words. */
#ifndef CHOIR_PLAN_BAD_ARGUMENT_H
#define CHOIR_PLAN_BAD_ARGUMENT_H

#include "plan/arguments.h"

enum bad_argument {
    BAD_NOTHING,
    BAD_ROOT,
    BAD_REQUEST,
    BAD_TOPOLOGY,
    BAD_COUNT,
    BAD_DATATYPE,
    BAD_OPERATION,
    BAD_LIST,
    BAD_IN_PLACE,
    BAD_BUFFER
};

/* MPI_SUCCESS if the host may have the call. Otherwise prints the cause and returns its class. */
int bad_argument_refuse(enum bad_argument bad, const struct arguments *given);

#endif

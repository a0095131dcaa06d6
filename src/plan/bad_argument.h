/* Decides who reports a call with an argument that MPI forbids.
 *
 * Often only one rank can see the mistake. If that rank passed the call to a host that does not
 * check the argument, the host would wait for the other ranks, which are waiting in choir. So the
 * host gets such a call only where it is sure to refuse it, with its own error class and message.
 * Otherwise choir refuses the call. */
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

/* Returns MPI_SUCCESS if the call may be passed to the host. Otherwise prints the cause and returns
 * its MPI error class. */
int bad_argument_refuse(enum bad_argument bad, const struct arguments *given);

#endif

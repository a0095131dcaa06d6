/* Knows which bad arguments each host detects, and has choir's error messages for the others. */
#include "plan/bad_argument.h"

#include "communicator/job.h"
#include "host/message.h"

/* A host may be built or told not to check arguments. This finds out by a send with an invalid tag.
 * It goes to MPI_PROC_NULL, so it does nothing if the host lets it pass. */
static bool host_checks_arguments(void)
{
    return host.Send(NULL, 0, host.byte, MPI_PROC_NULL, INT32_MIN, message_self);
}

/* Whether the host is sure to refuse the call. Even a host that checks arguments overlooks some. */
static bool host_refuses(enum bad_argument bad, enum collective collective)
{
    bool overlooks =
        bad == BAD_BUFFER || bad == BAD_LIST || bad == BAD_IN_PLACE ||
        (HOST_IS_OPEN_MPI ? bad == BAD_DATATYPE && collective_family(collective) == FAMILY_SCATTER
                          : bad == BAD_COUNT && collective_reduces(collective));
    return !overlooks && host_checks_arguments();
}

int bad_argument_refuse(enum bad_argument bad, const struct arguments *given)
{
    const struct {
        int class;
        const char *text;
    } causes[] = {
        [BAD_ROOT] = {MPI_ERR_ROOT, "a root that is no rank of the communicator"},
        [BAD_REQUEST] = {MPI_ERR_ARG, "a null pointer for its request"},
        [BAD_TOPOLOGY] = {MPI_ERR_TOPOLOGY, "a communicator without a topology"},
        [BAD_COUNT] = {MPI_ERR_COUNT, "a negative count"},
        [BAD_DATATYPE] = {MPI_ERR_TYPE, "a datatype that is null or not committed"},
        [BAD_OPERATION] = {MPI_ERR_OP, "an operation that is null or does not reduce"},
        [BAD_LIST] = {MPI_ERR_ARG, "a null pointer for its counts, displacements or datatypes"},
        [BAD_IN_PLACE] = {HOST_IS_OPEN_MPI ? MPI_ERR_ARG : MPI_ERR_BUFFER,
                          "MPI_IN_PLACE where MPI does not allow it"},
        [BAD_BUFFER] = {MPI_ERR_BUFFER, "a null pointer for a buffer that is not empty"}};
    if (bad == BAD_NOTHING || host_refuses(bad, given->collective))
        return MPI_SUCCESS;
    notice("rank %d of the world called %s with %s", job.rank,
           call_name(given->collective, given->form), causes[bad].text);
    return causes[bad].class;
}

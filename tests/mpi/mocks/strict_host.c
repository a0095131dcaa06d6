/* Preloaded, this is the host that choir finds: the real one, with no more than MPI promises.
 *
 *   TEST_TAG_UB        MPI_TAG_UB; a higher tag in a send, receive or probe ends the job
 *   TEST_UNBUFFERED    if set, every send is synchronous
 *   TEST_EAGER_LIMIT   if set, choir's fine clock moves only with its sends: by 1 us for each, and
 *                      by 10 for one of more bytes, which `strict_host_handshakes` counts
 *
 * MPI_Finalize ends the job too if choir has sent and received nothing through here. */
#include "caller.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(PMPI_##name) *)dlsym(real_host(), "PMPI_" #name))

static int highest_tag; /* This is 0 where the real host's bound holds. */
static bool unbuffered;
static atomic_bool used;
static long eager_limit;
static atomic_long microseconds;
atomic_long strict_host_handshakes;

__attribute__((constructor)) static void read_settings(void)
{
    const char *text = getenv("TEST_TAG_UB");
    highest_tag = text ? (int)strtol(text, NULL, 10) : 0;
    unbuffered = getenv("TEST_UNBUFFERED");
    text = getenv("TEST_EAGER_LIMIT");
    eager_limit = text ? strtol(text, NULL, 10) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!eager_limit || clock != CLOCK_MONOTONIC || !is_choir(__builtin_return_address(0)))
        return (int)syscall(SYS_clock_gettime, clock, now);
    *now = (struct timespec){1 + microseconds / 1000000, microseconds % 1000000 * 1000};
    return 0;
}

/* Advances the fake clock for a send. choir sends bytes, so the count is the message's size. */
static void charge_send(int count)
{
    strict_host_handshakes += count > eager_limit;
    microseconds += count > eager_limit ? 10 : 1;
}

/* The next definition of a name may be choir's, so the real host is found by one that choir lacks.
 */
static void *real_host(void)
{
    static void *_Atomic library;
    Dl_info place;
    if (!library && dladdr(dlsym(RTLD_NEXT, "PMPI_Comm_rank"), &place))
        library = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return library;
}

/* choir takes the first library that defines this name for the host. */
int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    return REAL(Comm_rank)(comm, rank);
}

int PMPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    int error = REAL(Comm_get_attr)(comm, key, value, found);
    if (!error && key == MPI_TAG_UB && *found && highest_tag)
        *(int **)value = &highest_tag;
    return error;
}

int PMPI_Finalize(void)
{
    int error = REAL(Finalize)();
    if (!used) {
        fprintf(stderr, "FAILED: no message went through the mock host\n");
        _exit(1);
    }
    return error;
}

/* An error code could be swallowed, so a bad tag ends the process. */
static int checked(int tag)
{
    used = true;
    if (highest_tag && tag > highest_tag) {
        fprintf(stderr, "FAILED: the tag %d is above MPI_TAG_UB, which is %d\n", tag, highest_tag);
        _exit(1);
    }
    return tag;
}

#define MESSAGE void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define CHECKED_MESSAGE data, count, type, peer, checked(tag), comm
#define MOCK(name, parameters, real) \
    int PMPI_##name parameters       \
    {                                \
        return real;                 \
    }

// clang-format off
MOCK(Send, (const MESSAGE), (unbuffered ? REAL(Ssend) : REAL(Send))(CHECKED_MESSAGE))
MOCK(Ssend, (const MESSAGE), REAL(Ssend)(CHECKED_MESSAGE))
MOCK(Isend, (const MESSAGE, MPI_Request *request),
     (charge_send(count), unbuffered ? REAL(Issend) : REAL(Isend))(CHECKED_MESSAGE, request))
MOCK(Issend, (const MESSAGE, MPI_Request *request), REAL(Issend)(CHECKED_MESSAGE, request))
MOCK(Send_init, (const MESSAGE, MPI_Request *request),
     (unbuffered ? REAL(Ssend_init) : REAL(Send_init))(CHECKED_MESSAGE, request))
MOCK(Ssend_init, (const MESSAGE, MPI_Request *request), REAL(Ssend_init)(CHECKED_MESSAGE, request))
MOCK(Recv, (MESSAGE, MPI_Status *status), REAL(Recv)(CHECKED_MESSAGE, status))
MOCK(Irecv, (MESSAGE, MPI_Request *request), REAL(Irecv)(CHECKED_MESSAGE, request))
MOCK(Recv_init, (MESSAGE, MPI_Request *request), REAL(Recv_init)(CHECKED_MESSAGE, request))
MOCK(Sendrecv,
     (const void *sent, int sent_count, MPI_Datatype sent_type, int to, int sent_tag, MESSAGE,
      MPI_Status *status),
     REAL(Sendrecv)(sent, sent_count, sent_type, to, checked(sent_tag), CHECKED_MESSAGE, status))
MOCK(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status *status),
     REAL(Probe)(peer, checked(tag), comm, status))
MOCK(Iprobe, (int peer, int tag, MPI_Comm comm, int *found, MPI_Status *status),
     REAL(Iprobe)(peer, checked(tag), comm, found, status))
MOCK(Mprobe, (int peer, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status),
     REAL(Mprobe)(peer, checked(tag), comm, message, status))
MOCK(Improbe,
     (int peer, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status),
     REAL(Improbe)(peer, checked(tag), comm, found, message, status))
// clang-format on

#include "host/message.h"

#include <limits.h>

#ifdef CHOIR_SIMULATED
#include <xbt/config.h>
#endif

MPI_Comm message_world;

int message_open(void)
{
    int error = host.Comm_dup(host.world, &message_world);
    return error ? error : host.Comm_set_errhandler(message_world, MPI_ERRORS_RETURN);
}

int message_long_type(size_t count, MPI_Datatype element, size_t extent, MPI_Datatype *type)
{
    const size_t block = (size_t)1 << 30;
    int lengths[] = {(int)(count / block), (int)(count % block)};
    MPI_Aint places[] = {0, (MPI_Aint)(count / block * block * extent)};
    MPI_Datatype parts[] = {host.datatype_null, element};
    int error = host.Type_contiguous((int)block, element, &parts[0]);
    if (error)
        return error;
    error = host.Type_create_struct(2, lengths, places, parts, type);
    host.Type_free(&parts[0]);
    return error ? error : host.Type_commit(type);
}

/* A count and a type that make `bytes`. */
struct measure {
    int count, error;
    MPI_Datatype type;
};

static struct measure measure(size_t bytes)
{
    struct measure m = {(int)bytes, MPI_SUCCESS, host.byte};
    if (bytes > INT_MAX) {
        m.count = 1;
        m.error = message_long_type(bytes, host.byte, 1, &m.type);
    }
    return m;
}

static int posted(struct measure *m, int error)
{
    if (m->type != host.byte)
        host.Type_free(&m->type);
    return error;
}

/* SimGrid queues eager and longer messages apart, so that one can overtake another of its tag. A
 * receive is as long as its message, so there the tag can tell the two kinds apart. */
static int host_tag(int tag, size_t bytes)
{
#ifdef CHOIR_SIMULATED
    static size_t eager_limit;
    if (!eager_limit)
        eager_limit = (size_t)sg_cfg_get_int("smpi/async-small-thresh");
    return HOST_TAGS_PER_TAG * tag + (bytes >= eager_limit);
#else
    (void)bytes;
    return tag;
#endif
}

int message_send(const void *data, size_t bytes, int peer, int tag, bool synchronous,
                 MPI_Request *request)
{
    struct measure m = measure(bytes);
    return m.error ? m.error
                   : posted(&m, (synchronous ? host.Issend : host.Isend)(data, m.count, m.type,
                                                                         peer, host_tag(tag, bytes),
                                                                         message_world, request));
}

int message_receive(void *data, size_t bytes, int peer, int tag, MPI_Request *request)
{
    struct measure m = measure(bytes);
    return m.error ? m.error
                   : posted(&m, host.Irecv(data, m.count, m.type, peer, host_tag(tag, bytes),
                                           message_world, request));
}

bool message_probe(int tag, int *peer)
{
    int found = false;
    MPI_Status status;
    host.Iprobe(MPI_ANY_SOURCE, host_tag(tag, 0), message_world, &found, &status);
    *peer = found ? status.MPI_SOURCE : MPI_PROC_NULL;
    return found;
}

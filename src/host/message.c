/* Posts choir's own messages. A count that does not fit an int is sent as one element of a
 * temporary datatype, so the host needs no large-count functions. */
#include "host/message.h"

#include <limits.h>
#include <stdatomic.h>

MPI_Comm message_world, message_self;

static int copy_privately(MPI_Comm comm, MPI_Comm *copy)
{
    int error = host.Comm_dup(comm, copy);
    return error ? error : host.Comm_set_errhandler(*copy, MPI_ERRORS_RETURN);
}

int message_open(void)
{
    int error = copy_privately(host.world, &message_world);
    return error ? error : copy_privately(host.self, &message_self);
}

int message_long_type(size_t count, MPI_Datatype element, size_t extent, MPI_Datatype *type)
{
    const size_t block = (size_t)1 << 30;
    int lengths[] = {(int)(count / block), (int)(count % block)};
    MPI_Aint displacements[] = {0, (MPI_Aint)(count / block * block * extent)};
    MPI_Datatype types[] = {host.datatype_null, element};
    int error = host.Type_contiguous((int)block, element, &types[0]);
    if (error)
        return error;
    error = host.Type_create_struct(2, lengths, displacements, types, type);
    host.Type_free(&types[0]);
    return error ? error : host.Type_commit(type);
}

/* An int count and a datatype that together describe any number of `element`s. `type` is a
 * temporary datatype if it differs from `element`. */
struct int_count {
    int count, error;
    MPI_Datatype type, element;
};

static struct int_count make_int_count(size_t count, MPI_Datatype element, size_t extent)
{
    struct int_count m = {(int)count, MPI_SUCCESS, element, element};
    if (count > INT_MAX) {
        m.count = 1;
        m.error = message_long_type(count, element, extent, &m.type);
    }
    return m;
}

/* Frees the temporary datatype, if there is one, once its message is posted. Returns `error`. */
static int free_long_type(struct int_count *m, int error)
{
    if (m->type != m->element)
        host.Type_free(&m->type);
    return error;
}

int message_send(const void *data, size_t bytes, int peer, int tag, bool synchronous,
                 MPI_Request *request)
{
    struct int_count m = make_int_count(bytes, host.byte, 1);
    return m.error
               ? m.error
               : free_long_type(&m, (synchronous ? host.Issend : host.Isend)(
                                        data, m.count, m.type, peer, tag, message_world, request));
}

int message_receive(void *data, size_t bytes, int peer, int tag, MPI_Request *request)
{
    struct int_count m = make_int_count(bytes, host.byte, 1);
    return m.error ? m.error
                   : free_long_type(
                         &m, host.Irecv(data, m.count, m.type, peer, tag, message_world, request));
}

int message_post(struct message_data data, bool sends, bool persists, int peer, int tag,
                 MPI_Request *request)
{
    struct int_count m = make_int_count(data.count, data.type, data.extent);
    if (m.error)
        return m.error;
    return free_long_type(
        &m, sends ? (persists ? host.Send_init : host.Isend)(data.start, m.count, m.type, peer, tag,
                                                             message_world, request)
                  : (persists ? host.Recv_init : host.Irecv)(data.start, m.count, m.type, peer, tag,
                                                             message_world, request));
}

static int copy_by_tests(void *to, struct int_count in, const void *from, struct int_count out,
                         int tag)
{
    MPI_Request requests[2];
    int error = host.Irecv(to, in.count, in.type, 0, tag, message_self, &requests[0]);
    if (!error &&
        (error = host.Isend(from, out.count, out.type, 0, tag, message_self, &requests[1]))) {
        host.Cancel(&requests[0]);
        host.Request_free(&requests[0]);
    }
    for (int finished = 0, done = false; !error && finished < 2; finished += done)
        error = host.Test(&requests[finished], &done, MPI_STATUS_IGNORE);
    return error;
}

/* Each copy has a tag of its own, since the host's callbacks and other threads may make another
 * copy while this one is in flight. */
int message_copy(struct message_data to, struct message_data from)
{
    enum {
        TAGS = 32768
    };
    static atomic_uint copies;
    int tag = (int)(atomic_fetch_add_explicit(&copies, 1, memory_order_relaxed) % TAGS);
    struct int_count in = make_int_count(to.count, to.type, to.extent);
    struct int_count out = make_int_count(from.count, from.type, from.extent);
    int error = in.error ? in.error : out.error;
    error = error ? error : copy_by_tests(to.start, in, from.start, out, tag);
    return free_long_type(&in, free_long_type(&out, error));
}

/* Tests messages on both sides of each size at which a host, or choir, changes how it sends them.
 * These cases are for two ranks on two nodes, where a block is a message.
 *
 * Options: below=N, to try every size from N below each limit; most=N, the highest limit to try;
 * only=N, the one limit to try; blocking=1, to make the calls that match in the blocking form
 * alone; form=N, the form of the calls that do not match. */
#include "harness/halo.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    FRAGMENT = 1 << 20, /* choir cuts longer messages into fragments of this size. */
    FRAGMENT_OF_UNKNOWN_LENGTH = 2 * FRAGMENT + 4096,
    GUARD = 4096,
    UNTOUCHED = 0xa5
};

static const int limits[] = {92,
                             128,
                             8192,
                             8256, /* UCX's short and buffered messages */
                             256,
                             4096,
                             32768, /* Open MPI's shared memory: inline, eager, one fragment */
                             65536, /* Open MPI's TCP */
                             FRAGMENT,
                             2 * FRAGMENT,
                             FRAGMENT_OF_UNKNOWN_LENGTH,
                             2 * FRAGMENT_OF_UNKNOWN_LENGTH};

/* Some limits include the host's own header: UCX's tag, or one of Open MPI's. */
static const int headers[] = {0, 8, 14, 32, 56};

/* A parameter `strided` names the rank whose datatype has gaps, or is NOBODY. */
enum {
    NOBODY = -1
};

/* Bytes of a call, each `step` after the last, with a guard at both ends. */
struct buffer {
    unsigned char *memory, *start;
    int bytes, step;
    MPI_Datatype type;
};

static bool is_chosen(int limit)
{
    return limit <= option("most", limit) && limit == option("only", limit);
}

static size_t span_of(const struct buffer *buffer)
{
    return (size_t)buffer->bytes * (size_t)buffer->step + 2 * (size_t)GUARD;
}

static struct buffer buffer_create(int bytes, bool strided)
{
    struct buffer buffer = {.bytes = bytes, .step = strided ? 2 : 1, .type = MPI_BYTE};
    buffer.memory = memset(allocate(span_of(&buffer), 1), UNTOUCHED, span_of(&buffer));
    buffer.start = buffer.memory + GUARD;
    if (strided) {
        MPI_Type_create_resized(MPI_BYTE, 0, buffer.step, &buffer.type);
        MPI_Type_commit(&buffer.type);
    }
    return buffer;
}

static void buffer_destroy(struct buffer *buffer)
{
    if (buffer->type != MPI_BYTE)
        MPI_Type_free(&buffer->type);
    free(buffer->memory);
}

/* Writes what a rank sends, from the byte `first` on. No byte of it looks untouched. */
static void buffer_fill(const struct buffer *buffer, int first, int bytes, int rank)
{
    uint64_t stream = mix((uint64_t)rank, (uint64_t)bytes);
    for (ptrdiff_t i = 0; i < bytes; i++)
        buffer->start[(first + i) * buffer->step] = value_at(BYTES, stream, i) & 0x7f;
}

static void expect_guards_and_gaps_untouched(const struct buffer *buffer)
{
    ptrdiff_t end = (ptrdiff_t)buffer->bytes * buffer->step;
    for (ptrdiff_t i = 0; i < GUARD; i++)
        expect(buffer->start[-1 - i] == UNTOUCHED && buffer->start[end + i] == UNTOUCHED,
               "a byte %td beyond an end of the buffer was overwritten", i);
    for (ptrdiff_t i = 1; i < end && buffer->step == 2; i += 2)
        expect(buffer->start[i] == UNTOUCHED, "byte %td, in a gap, was overwritten", i);
}

static void gather_into_room(int bytes, int room, int strided)
{
    describe("gatherv of %d bytes into %d, with gaps on rank %d", bytes, room, strided);
    struct buffer in = buffer_create(bytes, world_rank == strided);
    struct buffer out = buffer_create(world_rank ? 0 : 2 * room, world_rank == strided);
    buffer_fill(&in, 0, bytes, world_rank);
    made(GATHERV, BLOCKING);
    MPI_Gatherv(in.start, bytes, in.type, out.start, (int[]){room, room}, (int[]){0, room},
                out.type, 0, MPI_COMM_WORLD);
    if (world_rank == 0) {
        struct buffer right = buffer_create(2 * room, world_rank == strided);
        buffer_fill(&right, 0, bytes, 0);
        buffer_fill(&right, room, bytes, 1);
        expect(memcmp(out.memory, right.memory, span_of(&out)) == 0, "the result is wrong");
        buffer_destroy(&right);
    }
    buffer_destroy(&in);
    buffer_destroy(&out);
}

static void reduce_bytes(int bytes, enum form form, int strided)
{
    struct call_spec spec = {MPI_COMM_WORLD, ALLREDUCE, form,
                             BYTES,          bytes,     .seed = (uint64_t)bytes};
    if (strided == 1) {
        /* An algorithm may send half of the data at a time. */
        spec.amount *= 2;
    } else if (strided == 0) {
        /* MPI wants one datatype on all ranks, and a user's operation for one with gaps. */
        spec.values = SUMMED;
        spec.amount = (bytes + values_size(SUMMED) - 1) / values_size(SUMMED);
        spec.receive_layout = LAYOUT_RESIZED;
    }
    trial_run(&spec);
}

static void try_size(int bytes, int limit, MPI_Comm ring)
{
    for (int strided = NOBODY; strided < 2; strided++) {
        enum layout_kind layout = world_rank == strided ? LAYOUT_RESIZED : LAYOUT_PLAIN;
        /* Over three sizes in a row, each layout meets each form. */
        enum form form = (enum form)((bytes + strided + 1) % FORMS);
        struct call_spec spec = {MPI_COMM_WORLD,
                                 BCAST,
                                 form,
                                 BYTES,
                                 bytes,
                                 .seed = (uint64_t)bytes,
                                 .send_layout = layout,
                                 .receive_layout = layout};
        if (option("blocking", 0))
            spec.form = BLOCKING;
        trial_run(&spec);
        spec.collective = ALLTOALL;
        trial_run(&spec);
        spec.collective = NEIGHBOR_ALLTOALL;
        spec.comm = ring;
        halo_run(&spec);
        reduce_bytes(bytes, spec.form, strided);
        gather_into_room(bytes, bytes, strided);
        gather_into_room(bytes, limit + 2, strided);
        gather_into_room(bytes, limit + (limit < FRAGMENT ? 70000 : 2 * FRAGMENT_OF_UNKNOWN_LENGTH),
                         strided);
    }
}

static bool is_worth_trying(int bytes, int limit)
{
    if (limit >= FRAGMENT)
        return bytes >= limit - 1;
    bool near = bytes >= limit - option("below", 0);
    for (size_t i = 0; i < LENGTH(headers); i++)
        near |= abs(bytes + headers[i] - limit) <= 1;
    return near;
}

static void sizes_that_match(void)
{
    expect_equal(world_size, 2);
    MPI_Comm ring = halo_ring();
    for (size_t i = 0; i < LENGTH(limits); i++)
        for (int bytes = limits[i] + 1; bytes > 0 && bytes > limits[i] - 256; bytes--)
            if (is_chosen(limits[i]) && is_worth_trying(bytes, limits[i]))
                try_size(bytes, limits[i], ring);
    MPI_Comm_free(&ring);
}

/* Tests the eager split. It needs mocks/strict_host.c with TEST_EAGER_LIMIT=12000. The first size
 * beyond that limit that choir probes at start-up is 16 KiB, so messages of 16 to 32 KiB must go as
 * fragments that need no handshake. */
static void cut_into_eager_fragments(void)
{
    static const int sizes[] = {16383, 16384, 16385, 24577, 32768, 32769};
    const atomic_long *handshakes = dlsym(RTLD_DEFAULT, "strict_host_handshakes");
    expect(handshakes, "strict_host.so is not loaded");
    for (size_t i = 0; i < LENGTH(sizes) * FORMS * 2; i++) {
        int bytes = sizes[i % LENGTH(sizes)];
        enum form form = (enum form)(i / LENGTH(sizes) % FORMS);
        bool is_scattered = i >= LENGTH(sizes) * FORMS && world_rank == (int)i % 2;
        enum layout_kind layout = is_scattered ? LAYOUT_RESIZED : LAYOUT_PLAIN;
        long before = *handshakes;
        trial_run(&(struct call_spec){MPI_COMM_WORLD, ALLGATHER, form, BYTES, bytes, .even = true,
                                      .seed = i, .send_layout = layout, .receive_layout = layout});
        describe("%d bytes", bytes);
        expect_equal(*handshakes > before, bytes < 16384 || bytes > 32768);
    }
}

/* A call in which rank 0 has blocks of one size and rank 1 of another, on a ring of its own. Data
 * goes to rank 0, or both ways. */
struct mismatch {
    enum collective collective;
    int sizes[2], counts[2], places[2];
    struct buffer in, out;
    MPI_Comm comm;
    MPI_Request request;
    int error;
};

static void describe_mismatch(const struct mismatch *m)
{
    describe("%s of %d bytes into %d, step %d", collective_name(m->collective), m->sizes[1],
             m->sizes[0], m->out.step);
}

static void create_mismatch(struct mismatch *m, enum collective c, int room, int sent, bool strided)
{
    int own = world_rank == 0 ? room : sent;
    int blocks = c == BCAST || c == ALLREDUCE ? 1 : 2;
    *m = (struct mismatch){c, {room, sent}, {own, own}, {0, own}, .request = MPI_REQUEST_NULL};
    m->in = buffer_create(blocks * own, false);
    m->out = buffer_create(blocks * own, strided && world_rank == 0 && c != ALLREDUCE);
    buffer_fill(c == BCAST && world_rank == 1 ? &m->out : &m->in, 0, blocks * own, world_rank);
    m->comm = halo_ring();
    MPI_Comm_set_errhandler(m->comm, MPI_ERRORS_RETURN);
}

#define IN_FORM(Name, name, ...)                         \
    (form == BLOCKING ? MPI_##Name(__VA_ARGS__, m->comm) \
                      : MPI_I##name(__VA_ARGS__, m->comm, &m->request))

static int call_mismatch(struct mismatch *m, enum form form)
{
    void *in = m->in.start, *out = m->out.start;
    int own = m->sizes[world_rank];
    MPI_Datatype type = m->out.type;
    describe_mismatch(m);
    switch (m->collective) {
    case BCAST:
        return IN_FORM(Bcast, bcast, out, own, type, 1);
    case ALLREDUCE:
        return IN_FORM(Allreduce, allreduce, in, out, own, MPI_BYTE, MPI_BXOR);
    case ALLTOALL:
        return IN_FORM(Alltoall, alltoall, in, own, MPI_BYTE, out, own, type);
    case GATHERV:
        return IN_FORM(Gatherv, gatherv, in, own, MPI_BYTE, out, m->counts, m->places, type, 0);
    default:
        return IN_FORM(Neighbor_alltoall, neighbor_alltoall, in, own, MPI_BYTE, out, own, type);
    }
}

/* Tests all requests in turn, so that the delays before choir diagnoses their mismatches
 * overlap. */
static void test_until_done(struct mismatch *all, size_t count)
{
    for (bool pending = true; pending;) {
        pending = false;
        for (struct mismatch *m = all; m < all + count; m++) {
            int done = true;
            if (m->error || m->request == MPI_REQUEST_NULL)
                continue;
            describe_mismatch(m);
            m->error = MPI_Test(&m->request, &done, MPI_STATUS_IGNORE);
            pending |= !done;
        }
    }
}

/* The buffers stay, since after an error the host may still be sending from them. */
static void check_mismatch(struct mismatch *m)
{
    int class;
    describe_mismatch(m);
    MPI_Error_class(m->error, &class);
    expect(class == MPI_ERR_TRUNCATE || (world_rank == 1 && class == MPI_SUCCESS),
           "the error's class is %d", class);
    expect_guards_and_gaps_untouched(&m->out);
    MPI_Comm_free(&m->comm);
}

/* For each limit, sends a message that is just above it into a buffer that ends at the limit, and
 * into one that ends below the limit less any header. For a broadcast a buffer that is too long is
 * a mistake as well, so that is tried too. */
static void try_mismatches(const enum collective *collectives, size_t kinds, enum form form)
{
    expect_equal(world_size, 2);
    struct mismatch *all = allocate(3 * kinds * LENGTH(limits), sizeof *all), *end = all;
    for (size_t i = 0; i < LENGTH(limits); i++)
        for (size_t k = 0; k < kinds && is_chosen(limits[i]); k++) {
            bool strided = (i + k) % 2;
            create_mismatch(end++, collectives[k], limits[i], limits[i] + 1, strided);
            create_mismatch(end++, collectives[k], limits[i] - 64, limits[i] + 1, !strided);
            if (collectives[k] == BCAST)
                create_mismatch(end++, BCAST, limits[i] + 1, limits[i] - 64 * strided, false);
        }
    for (struct mismatch *m = all; m < end; m++) {
        m->error = call_mismatch(m, form);
        if (form == BLOCKING)
            check_world();
    }
    test_until_done(all, (size_t)(end - all));
    check_world();
    for (struct mismatch *m = all; m < end; m++)
        check_mismatch(m);
    free(all);
}

/* The ranks of these calls must agree on the size. */
static void sizes_that_differ(void)
{
    static const enum collective collectives[] = {BCAST, ALLREDUCE, ALLTOALL};
    try_mismatches(collectives, LENGTH(collectives), (enum form)option("form", NONBLOCKING));
}

/* In these, only the length of a message can tell its receiver of the mistake. */
static void blocks_that_are_too_long(void)
{
    static const enum collective collectives[] = {GATHERV, NEIGHBOR_ALLTOALL};
    try_mismatches(collectives, LENGTH(collectives), (enum form)option("form", NONBLOCKING));
}

HARNESS_MAIN(CASE(sizes_that_match), CASE(cut_into_eager_fragments), CASE(sizes_that_differ),
             CASE(blocks_that_are_too_long))

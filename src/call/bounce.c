/* Decides which data of a call goes through bounce buffers, and has the host copy it. */
#include "call/bounce.h"

#include "call/blocking.h"
#include "host/message.h"

#include <limits.h>
#include <stdlib.h>

/* Up to these sizes the hosts bring GPU data through host memory themselves. See the section on
 * GPUs in docs/settings.md. */
enum {
    LONGEST_BLOCK = 4 * KIB,
    LONGEST_BUFFER = 64 * KIB
};

enum {
    COPY_SENT,
    COPY_READ,
    COPY_WRITTEN,
    COPIES
};

struct bounce {
    struct copy {
        struct message_data user, ours; /* the program's buffer, and the bounce buffer */
        bool owns_type;                 /* choir has made user.type, and must free it */
    } copies[COPIES];
    _Alignas(max_align_t) char buffers[]; /* the send buffer, and then the receive buffer */
};

/* choir takes the short calls, which the host would stage through host memory too. It also takes
 * exact and 16-bit sums of any length: only choir can round a sum once, and hosts stage reductions
 * of any length. With one rank the host is better, since its copy can stay on the GPU. */
bool bounce_is_worthwhile(const struct plan *draft)
{
    const struct shape *shape = &draft->problem.shape;
    enum collective collective = shape->collective;
    size_t blocks = collective_reduces(collective) || collective == BCAST
                        ? 1
                        : (size_t)draft->communicator->size;
    if (collective_hides_sizes(collective))
        return false;
    return !shape->bytes || shape->rounds_once ||
           (!draft->alone && shape->bytes <= LONGEST_BLOCK &&
            blocks * shape->bytes <= LONGEST_BUFFER);
}

/* Whether the receive blocks of an allgatherv follow each other from displacement 0, in rank order
 * and without gaps. */
static bool lists_packed_blocks(const struct arguments *given, int blocks)
{
    MPI_Aint next = 0;
    for (int block = 0; block < blocks; block++) {
        MPI_Count count = side_count(given, &given->receive, block);
        if (count && side_displacement(given, &given->receive, block) != next)
            return false;
        next += (MPI_Aint)count;
    }
    return true;
}

static struct bounced_data data_of(const struct plan *plan, const struct view *view,
                                   MPI_Datatype handle, bool has_list)
{
    size_t blocks = view->spread == EQUAL_BLOCKS ? (size_t)view->blocks : 1;
    if (view->spread == ABSENT || !view->bytes)
        return (struct bounced_data){.is_packed = true};
    const struct datatype *type = view->type;
    bool is_packed =
        !has_list && datatype_is_flat(type, blocks * view->count) && !type->one_element.offset;
    bool may_be_freed = !type->predefined && (plan->form != BLOCKING || job.threads);
    return (struct bounced_data){blocks * view->count, blocks * view->bytes, handle, is_packed,
                                 !is_packed && (has_list || may_be_freed)};
}

/* Whether the receive buffer must be copied in before the call. That is so if it holds input, and
 * also if the call may leave some of it unwritten, since all of it is copied back. */
static bool reads_receive_buffer(const struct plan *plan)
{
    const struct problem *problem = &plan->problem;
    if (problem->shape.collective == BCAST)
        return problem->root == problem->rank;
    return plan->in_place || plan->takes_shorter || plan->short_bytes ||
           (collective_pairs_ranks(problem->shape.collective) &&
            plan->receive.bytes != problem->shape.bytes);
}

static int run_blocking(struct plan *plan, const void *send, void *receive, const void *site)
{
    return LIKELY(bounce_is_needless(plan->bounce, send, receive))
               ? plan->bounce->run_unbounced(plan, send, receive, site)
               : blocking_any(plan, send, receive, site);
}

bool bounce_prepare(struct plan *plan, const struct arguments *given)
{
    enum collective collective = given->collective;
    bool has_list = collective == ALLGATHERV && !lists_packed_blocks(given, plan->receive.blocks);
    size_t blocks = has_list ? (size_t)plan->receive.blocks : 0;
    struct bounce_plan *bounce = plan->bounce =
        malloc(sizeof *bounce + blocks * (sizeof(MPI_Aint) + sizeof(int)));
    if (!bounce)
        return false;
    const struct bounced_data none = {.is_packed = true},
                              input = data_of(plan, &plan->send, given->send.type, false),
                              output = data_of(plan, &plan->receive, given->receive.type, has_list);
    bool reduces_in_place = plan->in_place && collective_reduces(collective);
    *bounce = (struct bounce_plan){
        .sent = plan->in_place && collective != SCATTER ? none : input,
        .read = reduces_in_place             ? input
                : reads_receive_buffer(plan) ? output
                                             : none,
        .written = collective == BCAST && given->root == plan->problem.rank ? none : output,
        .run_unbounced = plan->run_blocking,
        .blocks = (int)blocks,
        .lengths = (int *)(bounce->displacements + blocks)};
    for (int block = 0; block < bounce->blocks; block++) {
        bounce->lengths[block] = (int)side_count(given, &given->receive, block);
        bounce->displacements[block] =
            side_displacement(given, &given->receive, block) * plan->receive.type->extent;
    }
    plan->run_blocking = run_blocking;
    return true;
}

/* Sets up one copy between the program's buffer and a bounce buffer, and makes a datatype for it if
 * it needs one. Data with gaps is short, so its count fits an int. */
static int describe(struct copy *copy, const struct bounced_data *data,
                    const struct bounce_plan *list, const void *user, void *ours)
{
    copy->ours = (struct message_data){ours, data->bytes, host.byte, 1};
    copy->user = (struct message_data){(void *)user, data->bytes, host.byte, 1};
    if (data->is_packed)
        return MPI_SUCCESS;
    copy->user.count = data->needs_own_type ? 1 : data->count;
    copy->user.type = data->type;
    if (!data->needs_own_type)
        return MPI_SUCCESS;
    MPI_Datatype *type = &copy->user.type;
    int error = list && list->blocks
                    ? host.Type_create_hindexed(list->blocks, list->lengths, list->displacements,
                                                data->type, type)
                    : host.Type_contiguous((int)data->count, data->type, type);
    copy->owns_type = !error;
    return error ? error : host.Type_commit(type);
}

int bounce_open(struct bounce **opened, const struct bounce_plan *plan, const void **send,
                void **receive)
{
    size_t first = divide_up(plan->sent.bytes, sizeof(max_align_t)) * sizeof(max_align_t);
    struct bounce *bounce = *opened =
        malloc(sizeof *bounce + first + larger(plan->read.bytes, plan->written.bytes));
    if (!bounce)
        return MPI_ERR_NO_MEM;
    *bounce = (struct bounce){0};
    char *second = bounce->buffers + first;
    int error = MPI_SUCCESS;
    if (!bounce_can_send_from(plan, *send)) {
        error = describe(&bounce->copies[COPY_SENT], &plan->sent, NULL, *send, bounce->buffers);
        *send = bounce->buffers;
    }
    if (error || bounce_can_receive_into(plan, *receive))
        return error;
    void *user = *receive;
    *receive = second;
    error = describe(&bounce->copies[COPY_READ], &plan->read, plan, user, second);
    return error ? error
                 : describe(&bounce->copies[COPY_WRITTEN], &plan->written, plan, user, second);
}

/* Copies by MPI_Pack, if `inward`, or else by MPI_Unpack. Only packed data can be longer than an
 * int counts, so only that takes several turns of the loop. */
static int pack(const struct copy *copy, bool inward)
{
    const struct message_data *user = &copy->user;
    int error = MPI_SUCCESS;
    for (size_t done = 0; done < copy->ours.count && !error; done += INT_MAX) {
        char *in_user = displace(user->start, (ptrdiff_t)done);
        char *ours = displace(copy->ours.start, (ptrdiff_t)done);
        int count = (int)smaller(user->count - done, INT_MAX);
        int bytes = (int)smaller(copy->ours.count - done, INT_MAX), at = 0;
        error = inward ? host.Pack(in_user, count, user->type, ours, bytes, &at, message_self)
                       : host.Unpack(ours, bytes, &at, in_user, count, user->type, message_self);
    }
    return error;
}

/* Has the host make one copy, into the bounce buffer if `inward`. The usual way is a message from
 * this rank to itself, since every host that takes GPU memory takes it in a message. But Open MPI
 * 5.0 moves such a message of over 1 KiB by memcpy(), even into a GPU. Its MPI_Pack knows GPUs, and
 * is quicker too. */
static int run_copy(const struct copy *copy, bool inward)
{
    if (job.host_packs_gpu_memory || !copy->ours.count)
        return pack(copy, inward);
    return inward ? message_copy(copy->ours, copy->user) : message_copy(copy->user, copy->ours);
}

int bounce_in(struct bounce *bounce)
{
    int error = run_copy(&bounce->copies[COPY_SENT], true);
    return error ? error : run_copy(&bounce->copies[COPY_READ], true);
}

int bounce_out(struct bounce *bounce)
{
    return run_copy(&bounce->copies[COPY_WRITTEN], false);
}

void bounce_close(struct bounce *bounce)
{
    for (struct copy *copy = bounce->copies; copy < bounce->copies + COPIES; copy++)
        if (copy->owns_type)
            host.Type_free(&copy->user.type);
    free(bounce);
}

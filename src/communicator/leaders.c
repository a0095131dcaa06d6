/* Keeps this process's communicators of node leaders, and makes a new one when all ranks agree
 * to. */
#include "communicator/leaders.h"

#include "call/serve.h"
#include "host/message.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LEADER_SETS = 16
};

/* The sets of leaders that this rank belongs to. None is ever dropped, so the members of a set all
 * have it or all lack it. */
static struct leader_set {
    int count;
    int *world_ranks;
    MPI_Comm comm;
} sets[MOST_LEADER_SETS];

static atomic_bool makes_no_more;

void leaders_make_no_more(void)
{
    makes_no_more = true;
}

/* Returns the set with these ranks, or else an unused entry, or NULL if the table is full. */
static struct leader_set *find_set(const int *world_ranks, int count)
{
    for (struct leader_set *set = sets; set < sets + MOST_LEADER_SETS; set++)
        if (!set->count || (set->count == count && memcmp(set->world_ranks, world_ranks,
                                                          (size_t)count * sizeof(int)) == 0))
            return set;
    return NULL;
}

static int make_comm(const int *world_ranks, int count, MPI_Comm *comm)
{
    MPI_Group world;
    MPI_Group group;
    int error = host.Comm_group(message_world, &world);
    if (error)
        return error;
    error = host.Group_incl(world, count, world_ranks, &group);
    host.Group_free(&world);
    if (error)
        return error;
    error = host.Comm_create_group(message_world, group, TAG_LEADERS, comm);
    host.Group_free(&group);
    return error ? error : host.Comm_set_errhandler(*comm, MPI_ERRORS_RETURN);
}

/* Replaces `*able` by its logical AND over all ranks of the communicator. */
static int all_are_able(struct communicator *communicator, bool *able)
{
    bool own = *able, *all = malloc((size_t)communicator->size * sizeof *all);
    int error = all ? serve_allgather(&own, sizeof own, all, communicator, NULL) : MPI_ERR_NO_MEM;
    for (int rank = 0; !error && rank < communicator->size; rank++)
        *able &= all[rank];
    free(all);
    return error;
}

int leaders_agree(struct communicator *communicator, bool was_asked_for)
{
    const struct layout *layout = communicator->layout;
    bool leads =
        communicator->rank == layout_lowest_rank(layout, layout->node_of[communicator->rank]);
    int *world_ranks = leads ? malloc((size_t)layout->nodes * sizeof *world_ranks) : NULL;
    for (int node = 0; world_ranks && node < layout->nodes; node++)
        world_ranks[node] = communicator->context->routes.peers[layout_lowest_rank(layout, node)];
    struct leader_set *set = world_ranks ? find_set(world_ranks, layout->nodes) : NULL;

    bool able = !leads || (set && (set->count || was_asked_for || !makes_no_more));
    int error = all_are_able(communicator, &able);
    if (!error && able && set && !set->count &&
        !(error = make_comm(world_ranks, layout->nodes, &set->comm))) {
        set->count = layout->nodes;
        set->world_ranks = world_ranks;
        world_ranks = NULL;
    }
    free(world_ranks);
    communicator->offload = !error && able ? LEADERS_READY : LEADERS_REFUSED;
    communicator->leaders = set && set->count ? set->comm : host.comm_null;
    return error;
}

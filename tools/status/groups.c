/* Sorts the snapshots of ranks into groups that are in the same call at the same place in the
 * program, and orders the groups. show.c prints them. */
#include "status/groups.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static int compare_calls(const struct snapshot *a, const struct snapshot *b)
{
    const uint64_t keys[][8] = {{a->user, a->job, a->identity, a->number, a->where, a->has_call,
                                 a->call.call, a->call.bytes},
                                {b->user, b->job, b->identity, b->number, b->where, b->has_call,
                                 b->call.call, b->call.bytes}};
    int order = compare_keys(keys[0], keys[1], 8);
    order = order ? order : a->stack.error - b->stack.error;
    order = order ? order : a->stack.is_incomplete - b->stack.is_incomplete;
    order = order ? order : strcmp(a->stack.mpi_call, b->stack.mpi_call);
    return order ? order : strcmp(a->stack.place, b->stack.place);
}

static int compare_snapshots(const void *first, const void *second)
{
    const struct snapshot *a = first, *b = second;
    int order = compare_calls(a, b);
    return order ? order : a->rank - b->rank;
}

/* Orders a job's groups so that the ranks most likely to hold up the others come first. Smaller
 * groups come first. Among groups of one size, those in no collective come before those in one, and
 * then those outside MPI before those inside. */
static int compare_groups(const void *first, const void *second)
{
    const struct group *groups[] = {first, second};
    uint64_t keys[2][7];
    for (int i = 0; i < 2; i++) {
        const struct snapshot *member = groups[i]->members;
        const uint64_t key[] = {member->user,
                                member->job,
                                groups[i]->count,
                                member->where <= IN_HOST,
                                *member->stack.mpi_call != 0,
                                member->number,
                                (uint64_t)member->rank};
        memcpy(keys[i], key, sizeof key);
    }
    return compare_keys(keys[0], keys[1], 7);
}

/* Copies a communicator's name to all snapshots on that communicator, since only a rank that has
 * waited long shows the name. */
static void share_names(struct snapshot *all, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct snapshot named = all[first];
        for (; end < count && snapshots_share_job(&all[end], &named) &&
               all[end].identity == named.identity;
             end++)
            named = *named.name ? named : all[end];
        for (size_t i = first; named.identity && i < end; i++)
            memcpy(all[i].name, named.name, sizeof named.name);
    }
}

size_t groups_make(struct snapshots *snapshots, struct group *groups)
{
    struct snapshot *all = snapshots->all;
    size_t count = 0;
    if (!snapshots->count)
        return 0;
    qsort(all, snapshots->count, sizeof *all, compare_snapshots);
    share_names(all, snapshots->count);
    for (size_t i = 0; i < snapshots->count; i++)
        if (i && compare_calls(&all[i - 1], &all[i]) == 0)
            groups[count - 1].count++;
        else
            groups[count++] = (struct group){&all[i], 1};
    qsort(groups, count, sizeof *groups, compare_groups);
    return count;
}

size_t groups_of_job(const struct group *groups, size_t count)
{
    size_t same = 0;
    while (same < count && snapshots_share_job(groups[same].members, groups->members))
        same++;
    return same;
}

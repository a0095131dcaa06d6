/* Swing allreduce (De Sensi, Bonato, Saam and Hoefler 2024), as a reduce-scatter and an allgather.
 * In each round an even member pairs with the one rho places ahead, and an odd member with the one
 * rho places behind, for rho = 1, -1, 3, -5, 11, ... Swinging to and fro takes shorter hops than
 * doubling does.
 *
 * On a box whose extents are powers of two, every colour (see patterns/colours.h) swings along the
 * dimensions in turn, and the mirrored colours swing in the opposite direction. Otherwise the ranks
 * form one ring, and each rank beyond the largest power of two sends its data to a proxy in the
 * ring and gets the result back.
 *
 * Costs 2 lg p alpha + 2 n beta / colours, and 2 (alpha + n beta) more where there are proxies. The
 * operation must be commutative. */
#include "algorithms/builders.h"
#include "patterns/stages.h"

static long rho(int swing)
{
    long power = 2L << swing;
    return (1 + (swing % 2 ? -power : power)) / 3;
}

/* Returns the two members that pair in round `swing`, first the one that keeps the lower half of
 * the data.
 *
 * Members that pair in later rounds must have kept the same half. Every later rho is the same
 * modulo 2^(swing + 2). So the even member of the next pair, modulo that, is common to all of them,
 * and its top bit differs between the two members that pair in this round. */
static struct group pair_at(const struct group *line, int swing, int direction)
{
    long self = (long)line->self * direction;
    bool odd = self % 2 != 0;
    int peer = group_shift(line, (odd ? -rho(swing) : rho(swing)) * direction);
    bool last = 2L << swing == line->size;
    bool upper =
        last ? odd : ((unsigned long)(odd ? self - rho(swing + 1) : self) >> swing & 2) != 0;
    return upper ? group_subset(line, peer, line->self - peer, 2, 1)
                 : group_subset(line, line->self, peer - line->self, 2, 0);
}

static void plan_swings(struct stages *stages, const struct group *lines, int count, int direction)
{
    *stages = (struct stages){.radix = 2};
    for (int swing = 0; swing < MOST_STAGES; swing++)
        for (int i = 0; i < count; i++)
            if (1L << swing < lines[i].size)
                stages->line[stages->count++] = pair_at(&lines[i], swing, direction);
}

static void swing_in_ring(struct schedule *s)
{
    struct group all = group_all(s);
    struct span from = schedule_input(s, s->problem->shape.bytes);
    struct span to = schedule_output(s, from.bytes);
    int size = 1;
    while (size <= all.size / 2)
        size *= 2;
    if (all.self >= size) {
        int proxy = group_rank(&all, all.self - size);
        receive_data(s, proxy, to, send_data(s, proxy, from, AT_START));
        return;
    }
    int extra = all.self < all.size - size ? group_rank(&all, all.self + size) : NOBODY;
    struct inbox inbox;
    inbox_open(s, &inbox, from.bytes, 0);
    step done = AT_START;
    if (extra != NOBODY) {
        done = inbox_combine(s, &inbox, extra, from, to, done);
        from = to;
    }
    struct group ring = group_subset(&all, 0, 1, size, all.self);
    struct stages stages;
    plan_swings(&stages, &ring, 1, 1);
    done = stages_allreduce(s, &stages, from, to, &inbox, done);
    if (extra != NOBODY)
        send_data(s, extra, to, done);
}

void allreduce_swing(struct schedule *s)
{
    const struct layout *layout = s->problem->shape.layout;
    if (layout->box.dimensions > 0 && (layout->nodes & (layout->nodes - 1)) == 0)
        stages_build_call_in_colours(s, plan_swings);
    else
        swing_in_ring(s);
}

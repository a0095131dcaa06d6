/* Allgather and allreduce by recursive doubling, generalised to any radix and size of group.
 *
 * The group is divided into up to `radix` subgroups of nearly equal size, and each subgroup again
 * (see rounds.h). Each round merges sibling subgroups. Before it, all members of a subgroup hold
 * the same data, and in it each member receives from one member of every sibling. Where a subgroup
 * is smaller than a sibling, one of its members sends to two members there. So a group of any size
 * takes as many rounds as the next power of the radix would. */
#include "patterns/exchange.h"

#include "patterns/rounds.h"

/* Returns the rank in that subgroup from which this rank receives. */
static int source_in(const struct group *g, struct round round, int subgroup)
{
    struct interval theirs = round_subgroup(round, subgroup);
    return group_rank(g, theirs.first +
                             (g->self - round_subgroup(round, round.own).first) % theirs.count);
}

/* Sends `data` to those members of the sibling subgroups that receive from this rank. Each subgroup
 * starts with the sibling after it, so that no rank is the first target of all the others.
 *
 * If the output is forwarded to the node as it arrives, long messages go one at a time, so that the
 * receiver passes one on while the next is on its way. That is not done between subgroups of
 * unequal sizes, where the senders' turns would collide. */
static step send_to_siblings(struct schedule *s, const struct group *g, struct round round,
                             struct span data, step have)
{
    struct interval own = round_subgroup(round, round.own);
    bool in_turns = s->problem->is_forwarded && data.bytes >= 8 * latency_bytes(s) &&
                    round.whole.count % round.subgroups == 0;
    step sent = AT_START;
    for (int i = 1; i < round.subgroups; i++) {
        struct interval theirs = round_subgroup(round, (round.own + i) % round.subgroups);
        for (int place = g->self - own.first; place < theirs.count; place += own.count) {
            int peer = group_rank(g, theirs.first + place);
            sent = in_turns ? send_in_turn(s, peer, data, &have, sent)
                            : schedule_join(s, sent, send_data(s, peer, data, have));
        }
    }
    return sent;
}

step doubling_allgather(struct schedule *s, const struct group *g, struct blocks blocks, int radix,
                        step after)
{
    struct round rounds[MOST_ROUNDS];
    step have = after;
    step sent = AT_START;
    for (int i = rounds_list(g, radix, false, rounds) - 1; i >= 0; i--) {
        struct round round = rounds[i];
        step had = have;
        for (int back = 1; back < round.subgroups; back++) {
            int subgroup = (round.own + round.subgroups - back) % round.subgroups;
            have = schedule_join(s, have,
                                 receive_data(s, source_in(g, round, subgroup),
                                              blocks_run(blocks, round_subgroup(round, subgroup)),
                                              after));
        }
        struct span held = blocks_run(blocks, round_subgroup(round, round.own));
        sent = schedule_join(s, sent, send_to_siblings(s, g, round, held, had));
    }
    return schedule_join(s, have, sent);
}

/* Receives an operand from each sibling subgroup, and combines them and `own` into `to`. */
static step fold_siblings(struct schedule *s, const struct group *g, struct round round,
                          struct span own, struct span to, struct inbox *inbox, step after)
{
    int ranks[MOST_RADIX];
    for (int subgroup = 0; subgroup < round.subgroups; subgroup++)
        ranks[subgroup] = source_in(g, round, subgroup);
    return inbox_fold(s, inbox, ranks, round.subgroups, own, to, after);
}

step doubling_allreduce(struct schedule *s, const struct group *g, struct span from, struct span to,
                        struct inbox *inbox, int radix, step after)
{
    struct round rounds[MOST_ROUNDS];
    int count = from.bytes ? rounds_list(g, radix, true, rounds) : 0;
    /* A sum cannot overwrite what is still being sent, so two buffers take turns. */
    bool in_place = from.buffer == to.buffer;
    struct span spare = schedule_scratch(s, count > 1 || in_place ? from.bytes : 0);
    bool into_spare = in_place || count % 2 == 0;
    step have = after;
    step sent = AT_START;
    for (int i = count - 1; i >= 0; i--, into_spare = !into_spare) {
        struct span sum = into_spare ? spare : to;
        step free = schedule_join(s, have, sent);
        sent = send_to_siblings(s, g, rounds[i], from, have);
        have = fold_siblings(s, g, rounds[i], from, sum, inbox, free);
        from = sum;
    }
    return copy_data(s, from, to, schedule_join(s, have, sent));
}

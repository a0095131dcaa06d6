/* Binomial trees, or k-nomial ones with a radix (Thakur, Rabenseifner and Gropp 2005). A broadcast
 * doubles the number of ranks that hold the data in each round. A reduce goes up such a tree and
 * combines by repeated halving (see patterns/rounds.h), and an allreduce then broadcasts the
 * result.
 *
 * Each pass costs ceil(log_k p) (alpha + (k - 1) n beta). Works for any p and any operation. */
#include "algorithms/builders.h"
#include "patterns/inbox.h"
#include "patterns/pipeline.h"
#include "patterns/rounds.h"

void bcast_binomial(struct schedule *s)
{
    struct group all = group_all(s);
    struct tree tree;
    tree_knomial(&tree, &all, chosen_radix(s, 2));
    pipeline_broadcast(s, &tree, schedule_output(s, s->problem->shape.bytes), UNSEGMENTED,
                       AT_START);
}

/* Reduces the input to the group's root. A rank without an output buffer keeps its partial results
 * in scratch space. */
static step reduce_in_halves(struct schedule *s, const struct group *g, int radix, bool has_output)
{
    struct span from = schedule_input(s, s->problem->shape.bytes);
    struct span to = schedule_output(s, from.bytes);
    struct round rounds[MOST_ROUNDS];
    struct inbox inbox;
    step done = AT_START;
    for (int count = rounds_list(g, radix, true, rounds), i = count - 1; i >= 0; i--, from = to) {
        int head = round_head(g, rounds[i].whole), ranks[MOST_RADIX];
        if (head != g->self)
            return send_data(s, group_rank(g, head), from, done);
        if (i == count - 1) {
            to = has_output ? to : schedule_scratch(s, from.bytes);
            size_t room = (size_t)(radix - 1) * from.bytes;
            inbox_open(s, &inbox, room, (size_t)count * room);
        }
        for (int subgroup = 0; subgroup < rounds[i].subgroups; subgroup++)
            ranks[subgroup] = group_rank(g, round_head(g, round_subgroup(rounds[i], subgroup)));
        done = inbox_fold(s, &inbox, ranks, rounds[i].subgroups, from, to, done);
    }
    return copy_data(s, from, to, done);
}

void reduce_binomial(struct schedule *s)
{
    struct group all = group_all(s);
    reduce_in_halves(s, &all, halving_radix(chosen_radix(s, 2), s->problem->shape.bytes),
                     all.self == all.root);
}

void allreduce_binomial(struct schedule *s)
{
    size_t bytes = s->problem->shape.bytes;
    struct group all = group_all(s);
    int radix = halving_radix(chosen_radix(s, 2), bytes);
    struct tree tree;
    tree_knomial(&tree, &all, radix);
    pipeline_broadcast(s, &tree, schedule_output(s, bytes), UNSEGMENTED,
                       reduce_in_halves(s, &all, radix, true));
}

/* Rabenseifner's allreduce and reduce (Rabenseifner 2004): a reduce-scatter, and then an allgather
 * or gather that retraces its steps. The reduce-scatter cuts the vector smaller as the distance
 * grows, so that the longest messages go to the nearest ranks.
 *
 * The ranks are halved into runs of consecutive ranks until no run has more members than the radix.
 * The first round is inside each run. The later rounds are among the ranks that have the same
 * position in their runs. Runs may differ in length by one member, which owns no block and only
 * contributes its input. The order of combining is that of patterns/rounds.h.
 *
 * Costs 2 ceil(lg p) alpha + 2 n beta (p - 1) / p, and 2 n beta / s more if runs of about s ranks
 * differ in length. Works for any p and any operation. */
#include "algorithms/builders.h"
#include "patterns/exchange.h"
#include "patterns/rounds.h"
#include "patterns/tree.h"

/* For each round, the line of ranks with which this rank exchanges. */
struct lines {
    int count;
    struct group of[MOST_ROUNDS];
    struct blocks sums[MOST_ROUNDS]; /* this rank's range of the result, as each round divides it */
};

/* Fills in the groups of `lines`. Returns how many members of each run own a block. */
static int plan_lines(struct schedule *s, struct lines *lines, int radix)
{
    struct group all = group_all(s);
    struct interval whole = {0, all.size};
    int runs = (int)power_of_two_above(divide_up((size_t)all.size, (size_t)radix));
    struct round cut = round_of(whole, runs, true, all.self);
    struct interval run = round_subgroup(cut, cut.own);
    int owners = all.size / runs, number = all.self - run.first;
    lines->count = 1;
    lines->of[0] = group_subset(&all, run.first, 1, run.count, number);
    lines->of[0].root = round_head(&all, run) - run.first;
    int *ranks = number < owners ? schedule_memory(s, (size_t)runs * sizeof *ranks) : NULL;
    if (!ranks)
        return owners;
    for (int i = 0; i < runs; i++)
        ranks[i] = round_subgroup(cut, i).first + number;
    struct group lane = group_listed(ranks, runs, cut.own);
    lane.root = round_of(whole, runs, true, all.root).own;
    int fan = halving_radix(radix, 1);
    for (int stride = 1; stride < runs; stride *= lines->of[lines->count++].size)
        lines->of[lines->count] =
            group_line(&lane, stride, fan < runs / stride ? fan : runs / stride);
    return owners;
}

/* Adds one round: sends every other member its block of `inputs`, and reduces all members' inputs
 * for this rank's block into `to`. */
static step scatter_in_line(struct schedule *s, const struct group *line, struct blocks inputs,
                            struct span to, struct inbox *inbox, step after)
{
    int ranks[MOST_RADIX];
    step sent = after;
    for (int i = 0; i < line->size; i++) {
        int member = group_shift(line, i);
        ranks[member] = group_rank(line, member);
        if (i)
            sent = schedule_join(s, sent,
                                 send_data(s, ranks[member], block_at(inputs, member), after));
    }
    struct span own = block_at(inputs, line->self);
    return schedule_join(s, sent, inbox_fold(s, inbox, ranks, line->size, own, to, after));
}

static step reduce_scatter(struct schedule *s, struct lines *lines, struct span to)
{
    size_t element = s->problem->shape.element;
    size_t ranks = (size_t)s->problem->shape.layout->ranks;
    int radix = chosen_radix(s, power_of_two_above(ranks) == ranks ? 2 : 8);
    radix = halving_radix(radix, element) > radix / 2 ? radix : halving_radix(radix, element);
    int owners = plan_lines(s, lines, radix);
    struct span from = schedule_input(s, to.bytes);
    struct inbox inbox;
    inbox_open(s, &inbox, to.bytes + (radix > 2 ? (size_t)radix * element : 0), 2 * to.bytes);
    step done = AT_START;
    for (int i = 0; i < lines->count; i++) {
        const struct group *line = &lines->of[i];
        struct blocks inputs = blocks_split(from, i ? line->size : owners, element);
        lines->sums[i] = blocks_split(to, inputs.count, element);
        from = to = block_at(lines->sums[i], line->self);
        done = scatter_in_line(s, line, inputs, to, &inbox, done);
    }
    return done;
}

void allreduce_rabenseifner(struct schedule *s)
{
    struct lines lines;
    step done = reduce_scatter(s, &lines, schedule_output(s, s->problem->shape.bytes));
    for (int i = lines.count - 1; i >= 0; i--)
        done = circulant_allgather(s, &lines.of[i], lines.sums[i], MOST_RADIX, done);
}

void reduce_rabenseifner(struct schedule *s)
{
    struct group all = group_all(s);
    size_t bytes = s->problem->shape.bytes;
    struct lines lines;
    step done = reduce_scatter(
        s, &lines, all.self == all.root ? schedule_output(s, bytes) : schedule_scratch(s, bytes));
    for (int i = lines.count - 1; i >= 0; i--) {
        const struct group *line = &lines.of[i];
        done = knomial_gather(s, line, MOST_RADIX, lines.sums[i], done);
        if (line->self != line->root)
            break;
    }
}

/* Draws pseudo-random calls, placements of ranks and networks. Sizes cluster around the boundaries
 * at which algorithms tend to go wrong, such as multiples of the segment or of the number of
 * ranks. */
#include "verify/test_case.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

#define PICK(state, choices) ((choices)[draw_below(state, (int)LENGTH(choices))])

static bool one_in(uint64_t *state, int odds)
{
    return draw_below(state, odds) == 0;
}

static int draw_divisor(uint64_t *state, int number)
{
    int divisor = 2 + draw_below(state, 7);
    while (divisor < number && number % divisor != 0)
        divisor++;
    return divisor < number ? divisor : number;
}

static void draw_nodes(struct test_case *test, uint64_t *state)
{
    int ranks = test->ranks;
    if (test->placement == PLACE_APART)
        test->nodes = ranks;
    else if (test->placement == PLACE_TOGETHER)
        test->nodes = 1;
    else if (test->placement <= PLACE_ROUND_ROBIN && !one_in(state, 4))
        test->nodes = ranks / draw_divisor(state, ranks);
    else
        test->nodes = 1 + draw_below(state, ranks);
    test->network = (enum network_kind)draw_below(state, 4);
}

/* Returns a multiple of `unit`, or one more or less than that, and at least 1. */
static size_t draw_around(uint64_t *state, size_t unit, int most_units)
{
    size_t units = 1 + (size_t)draw_below(state, most_units);
    return larger(unit * units + (size_t)draw_below(state, 3) - 1, 1);
}

/* Draws the count and the segment size. With many ranks, long calls get long segments, which keeps
 * the number of steps down. */
static void draw_size(struct test_case *test, uint64_t *state)
{
    size_t element = test->element;
    size_t ranks = (size_t)test->ranks;
    size_t *segment = &test->parameters.segment;
    int most_segments = ranks <= 16 ? 24 : ranks <= 256 ? 5 : 1;
    switch (draw_below(state, 8)) {
    case 0:
        test->count = 1 + (size_t)draw_below(state, 3);
        break;
    case 1:
        test->count = 1 + (size_t)draw_below(state, test->ranks);
        break;
    case 2:
        test->count = draw_around(state, ranks, 3);
        break;
    case 3: /* a segment that need not hold a whole number of elements, or even one */
        *segment = 1 + (size_t)draw_below(state, 100);
        test->count = draw_around(state, divide_up(*segment, element), most_segments);
        break;
    case 4:
        *segment = 4 * KIB;
        test->count = draw_around(state, divide_up(*segment, element), most_segments);
        break;
    case 5:
        test->count = draw_around(state, divide_up(KIB << draw_below(state, 7), element), 2);
        break;
    case 6:
        test->count = draw_around(state, 4 * MIB / element, 2);
        *segment = ranks <= 6 ? 0 : 4 * MIB;
        break;
    default:
        test->count = draw_around(state, 2049 * MIB / element, 2);
        *segment = ranks <= 3 && one_in(state, 2) ? (size_t)draw_below(state, 2) : 1500 * MIB;
    }
}

struct test_case test_case_draw(enum collective collective, int ranks, int number)
{
    static const size_t elements[] = {1, 2, 4, 8, 8, 12, 16, 40, 100000};
    static const size_t summed_elements[] = {2, 4, 8, 16};
    static const int radices[] = {0, 0, 0, 2, 3, 4, 5, 8, 16, 100};
    uint64_t state = scramble(scramble((uint64_t)ranks) + (uint64_t)number) + collective;
    struct test_case test = {.collective = collective,
                             .ranks = ranks,
                             .placement = (enum placement)((number + ranks) % PLACEMENTS),
                             .element = 1,
                             .commutative = true};
    draw_nodes(&test, &state);
    if (collective_has_root(collective) && !one_in(&state, 6))
        test.root = one_in(&state, 6) ? ranks - 1 : draw_below(&state, ranks);
    if (collective_reduces(collective)) {
        test.commutative = one_in(&state, 2);
        test.rounds_once =
            test.commutative && collective_can_round_once(collective) && one_in(&state, 2);
        test.element = test.rounds_once ? PICK(&state, summed_elements) : PICK(&state, elements);
    }
    if (collective != BARRIER)
        draw_size(&test, &state);
    if (collective_has_lists(collective) && !one_in(&state, 2))
        test.spread = SPREAD_RANDOM;
    else if (collective_has_lists(collective))
        test.spread = (enum count_spread)draw_below(
            &state, collective_hides_sizes(collective) ? SPREADS : SPREAD_EMPTY);
    test.in_place = one_in(&state, 2);
    test.parameters.radix = PICK(&state, radices);
    /* Choose the size of a part so that even the longest call has only a few. */
    size_t bytes = test.count * test.element;
    bytes *= collective_sends(collective, true) > ONE_BLOCK ||
                     collective_receives(collective, true) > ONE_BLOCK
                 ? (size_t)ranks
                 : 1;
    if (bytes > PART_BYTES || one_in(&state, 3))
        test.part_bytes = bytes / (1 + (size_t)draw_below(&state, 3)) + 1;
    test.seed = scramble(state);
    return test;
}

static int node_count(const struct test_case *test)
{
    if (test->placement == PLACE_TOGETHER)
        return 1;
    return test->placement == PLACE_APART ? test->ranks : test->nodes;
}

static void shuffle(int *numbers, int count, uint64_t *state)
{
    for (int i = 1; i < count; i++) {
        int other = draw_below(state, i + 1);
        int kept = numbers[i];
        numbers[i] = numbers[other];
        numbers[other] = kept;
    }
}

static void place_ranks(const struct test_case *test, int *node_of, uint64_t *state)
{
    int ranks = test->ranks;
    int nodes = node_count(test);
    bool uneven = test->placement == PLACE_UNEVEN_BLOCK || test->placement == PLACE_AT_RANDOM;
    for (int rank = 0, node = 0; rank < ranks; rank++) {
        if (uneven) {
            node_of[rank] = node;
            node += draw_below(state, ranks - 1 - rank) < nodes - 1 - node;
        } else {
            node_of[rank] =
                test->placement == PLACE_ROUND_ROBIN ? rank % nodes : rank * nodes / ranks;
        }
    }
    if (test->placement == PLACE_AT_RANDOM)
        shuffle(node_of, ranks, state);
}

/* Places the nodes as a box in a mesh or torus that may be larger. On a torus the box may wrap
 * around. */
static void draw_box(struct network *network, int nodes, uint64_t *state)
{
    int most_dimensions = 1 + draw_below(state, 4);
    bool whole = one_in(state, 2);
    for (int left = nodes, below = 1, stride = 1; left > 1 || network->dimensions == 0;) {
        bool last = network->dimensions == most_dimensions - 1;
        int side = last ? left : draw_divisor(state, left);
        int extent = whole ? side : side + draw_below(state, 3);
        int corner = draw_below(
            state, network->kind == NETWORK_TORUS && !whole ? extent : extent - side + 1);
        for (int node = 0; node < nodes; node++)
            network->place_of[node] += (corner + node / below % side) % extent * stride;
        network->extent[network->dimensions++] = extent;
        left /= side;
        below *= side;
        stride *= extent;
    }
    if (one_in(state, 4))
        shuffle(network->place_of, nodes, state);
}

/* Places the nodes under two levels of switches, with any number of nodes under each. */
static void draw_tree(struct network *network, int nodes, uint64_t *state)
{
    network->dimensions = 2;
    for (int i = 0; i < 2 * nodes; i++)
        network->place_of[i] = draw_below(state, 3);
}

struct layout *test_case_layout(const struct test_case *test)
{
    int *node_of = calloc(3 * (size_t)test->ranks, sizeof *node_of);
    if (!node_of)
        return NULL;
    uint64_t state = test->seed;
    place_ranks(test, node_of, &state);
    struct network network = {.kind = test->network};
    if (network.kind != NETWORK_SWITCHED) {
        network.place_of = node_of + test->ranks;
        (network.kind == NETWORK_TREE ? draw_tree : draw_box)(&network, node_count(test), &state);
    }
    struct layout *layout = layout_create(test->ranks, node_of, &network);
    free(node_of);
    return layout;
}

size_t test_case_block_bytes(const struct test_case *test, int from, int to)
{
    if (test->spread == SPREAD_EQUAL)
        return test->count * test->element;
    /* In allgatherv a block's size depends only on its sender, and in reduce_scatter only on its
     * receiver. */
    to = test->collective == ALLGATHERV ? 0 : to;
    from = test->collective == REDUCE_SCATTER ? 0 : from;
    if (test->swaps && from > to)
        return test_case_block_bytes(test, to, from);
    uint64_t state = test->seed + ((uint64_t)from << 32) + (uint64_t)to;
    /* If all ranks know that no data moves, no schedule is built. So where they know the sizes, one
     * block is kept from being empty. */
    bool needed = !collective_hides_sizes(test->collective) &&
                  from + to == (int)(test->seed % (uint64_t)test->ranks);
    size_t count = 0;
    if (needed)
        count = test->count;
    else if (test->spread == SPREAD_RANDOM && !one_in(&state, 4))
        count = scramble(state) % (2 * test->count + 1);
    else if (test->spread == SPREAD_SPARSE)
        count = one_in(&state, 8) ? test->count : 0;
    else if (test->spread == SPREAD_SKEWED)
        count = one_in(&state, 8) ? test->count : 1 + (size_t)draw_below(&state, 2);
    return count * test->element;
}

struct shape test_case_shape(const struct test_case *test, const struct layout *layout)
{
    enum collective collective = test->collective;
    struct shape shape = {.collective = collective,
                          .layout = layout,
                          .element = test->element,
                          .commutative = test->commutative,
                          .rounds_once = test->rounds_once,
                          .may_offload = true,
                          .partial_bytes = (unsigned short)test->element,
                          .partial_word = (unsigned short)test->element};
    if (collective == ALLGATHERV) {
        for (int rank = 0; rank < test->ranks; rank++)
            shape.bytes += test_case_block_bytes(test, rank, 0);
        shape.bytes = divide_up(shape.bytes, (size_t)test->ranks);
    } else if (collective == REDUCE_SCATTER || collective == REDUCE_SCATTER_BLOCK) {
        for (int rank = 0; rank < test->ranks; rank++)
            shape.bytes += test_case_block_bytes(test, 0, rank);
    } else if (!collective_hides_sizes(collective)) {
        shape.bytes = test->count * test->element;
    }
    return shape;
}

struct test_case_text test_case_describe(const struct test_case *test)
{
    static const char *const placements[] = {"one each",      "block",  "round-robin",
                                             "uneven blocks", "random", "together"};
    static const char *const networks[] = {"", " of a mesh", " of a torus", " under switches"};
    static const char *const spreads[] = {"", ", random counts", ", sparse counts",
                                          ", skewed counts", ", all counts zero"};
    struct test_case_text result;
    snprintf(result.text, sizeof result.text,
             "%d ranks on %d nodes%s (%s), root %d, %zu elements of %zu B%s%s%s%s, segment %zu, "
             "radix %d, parts of %zu B",
             test->ranks, node_count(test), networks[test->network], placements[test->placement],
             test->root, test->count, test->element, spreads[test->spread],
             test->in_place ? ", in place" : "", test->commutative ? "" : ", not commutative",
             test->rounds_once ? ", rounded once" : "", test->parameters.segment,
             test->parameters.radix, test->part_bytes ? test->part_bytes : PART_BYTES);
    return result;
}

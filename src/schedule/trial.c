#include "schedule/trial.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>

#define PICK(state, choices) ((choices)[draw_below(state, (int)LENGTH(choices))])

static bool has_counts(enum collective collective)
{
    return collective_hides_sizes(collective) || collective == ALLGATHERV ||
           collective == REDUCE_SCATTER;
}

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

static void draw_nodes(struct trial *trial, uint64_t *state)
{
    int ranks = trial->ranks;
    if (trial->placement == PLACE_APART)
        trial->nodes = ranks;
    else if (trial->placement == PLACE_TOGETHER)
        trial->nodes = 1;
    else if (trial->placement <= PLACE_ROUND_ROBIN && !one_in(state, 4))
        trial->nodes = ranks / draw_divisor(state, ranks);
    else
        trial->nodes = 1 + draw_below(state, ranks);
    trial->network = (enum network_kind)draw_below(state, 3);
}

/* One element either side of a multiple of `unit`, or on it. */
static size_t draw_around(uint64_t *state, size_t unit, int most_units)
{
    size_t units = 1 + (size_t)draw_below(state, most_units);
    return larger(unit * units + (size_t)draw_below(state, 3) - 1, 1);
}

/* Long calls get long segments where ranks are many, which keeps the number of steps down. */
static void draw_size(struct trial *trial, uint64_t *state)
{
    size_t element = trial->element;
    size_t ranks = (size_t)trial->ranks;
    size_t *segment = &trial->parameters.segment;
    int most_segments = ranks <= 16 ? 24 : ranks <= 256 ? 5 : 1;
    switch (draw_below(state, 8)) {
    case 0:
        trial->count = 1 + (size_t)draw_below(state, 3);
        break;
    case 1:
        trial->count = 1 + (size_t)draw_below(state, trial->ranks);
        break;
    case 2:
        trial->count = draw_around(state, ranks, 3);
        break;
    case 3: /* a segment that need not hold a whole number of elements, or even one */
        *segment = 1 + (size_t)draw_below(state, 100);
        trial->count = draw_around(state, divide_up(*segment, element), most_segments);
        break;
    case 4:
        *segment = 4 * KIB;
        trial->count = draw_around(state, divide_up(*segment, element), most_segments);
        break;
    case 5:
        trial->count = draw_around(state, divide_up(KIB << draw_below(state, 7), element), 2);
        break;
    case 6:
        trial->count = draw_around(state, 4 * MIB / element, 2);
        *segment = ranks <= 6 ? 0 : 4 * MIB;
        break;
    default:
        trial->count = draw_around(state, 2049 * MIB / element, 2);
        *segment = ranks <= 3 && one_in(state, 2) ? (size_t)draw_below(state, 2) : 1500 * MIB;
    }
}

struct trial trial_draw(enum collective collective, int ranks, int number)
{
    static const size_t elements[] = {1, 2, 4, 8, 8, 12, 16, 40, 100000};
    static const size_t summed_elements[] = {2, 4, 8, 16};
    static const int radices[] = {0, 0, 0, 2, 3, 4, 5, 8, 16, 100};
    uint64_t state = scramble(scramble((uint64_t)ranks) + (uint64_t)number) + collective;
    struct trial trial = {.collective = collective,
                          .ranks = ranks,
                          .placement = (enum placement)((number + ranks) % PLACEMENTS),
                          .element = 1,
                          .commutative = true};
    draw_nodes(&trial, &state);
    if (collective_has_root(collective) && !one_in(&state, 6))
        trial.root = one_in(&state, 6) ? ranks - 1 : draw_below(&state, ranks);
    if (collective_reduces(collective)) {
        trial.commutative = one_in(&state, 2);
        trial.rounds_once =
            trial.commutative && collective_can_round_once(collective) && one_in(&state, 2);
        trial.element = trial.rounds_once ? PICK(&state, summed_elements) : PICK(&state, elements);
    }
    if (collective != BARRIER)
        draw_size(&trial, &state);
    if (has_counts(collective) && !one_in(&state, 2))
        trial.spread = SPREAD_RANDOM;
    else if (has_counts(collective))
        trial.spread = (enum spread)draw_below(
            &state, collective_hides_sizes(collective) ? SPREADS : SPREAD_EMPTY);
    trial.in_place = one_in(&state, 2);
    trial.parameters.radix = PICK(&state, radices);
    trial.seed = scramble(state);
    return trial;
}

static int node_count(const struct trial *trial)
{
    if (trial->placement == PLACE_TOGETHER)
        return 1;
    return trial->placement == PLACE_APART ? trial->ranks : trial->nodes;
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

static void place_ranks(const struct trial *trial, int *node_of, uint64_t *state)
{
    int ranks = trial->ranks;
    int nodes = node_count(trial);
    bool uneven = trial->placement == PLACE_UNEVEN_BLOCK || trial->placement == PLACE_AT_RANDOM;
    for (int rank = 0, node = 0; rank < ranks; rank++) {
        if (uneven) {
            node_of[rank] = node;
            node += draw_below(state, ranks - 1 - rank) < nodes - 1 - node;
        } else {
            node_of[rank] =
                trial->placement == PLACE_ROUND_ROBIN ? rank % nodes : rank * nodes / ranks;
        }
    }
    if (trial->placement == PLACE_AT_RANDOM)
        shuffle(node_of, ranks, state);
}

/* A box of `nodes` in a network that may be larger. On a torus it may lie across the seam. */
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

struct layout *trial_layout(const struct trial *trial)
{
    int *node_of = calloc(2 * (size_t)trial->ranks, sizeof *node_of);
    if (!node_of)
        return NULL;
    uint64_t state = trial->seed;
    place_ranks(trial, node_of, &state);
    struct network network = {.kind = trial->network};
    if (network.kind != NETWORK_SWITCHED) {
        network.place_of = node_of + trial->ranks;
        draw_box(&network, node_count(trial), &state);
    }
    struct layout *layout = layout_create(trial->ranks, node_of, &network);
    free(node_of);
    return layout;
}

size_t trial_block_bytes(const struct trial *trial, int from, int to)
{
    if (trial->spread == SPREAD_EQUAL)
        return trial->count * trial->element;
    /* A rank gives everybody the same block, or everybody gives a rank a block of one size. */
    to = trial->collective == ALLGATHERV ? 0 : to;
    from = trial->collective == REDUCE_SCATTER ? 0 : from;
    uint64_t state = trial->seed + ((uint64_t)from << 32) + (uint64_t)to;
    /* Where all ranks know that nothing moves, no schedule is built. */
    bool needed = !collective_hides_sizes(trial->collective) &&
                  from + to == (int)(trial->seed % (uint64_t)trial->ranks);
    size_t count = 0;
    if (needed)
        count = trial->count;
    else if (trial->spread == SPREAD_RANDOM && !one_in(&state, 4))
        count = scramble(state) % (2 * trial->count + 1);
    else if (trial->spread == SPREAD_SPARSE)
        count = one_in(&state, 8) ? trial->count : 0;
    else if (trial->spread == SPREAD_SKEWED)
        count = one_in(&state, 8) ? trial->count : 1 + (size_t)draw_below(&state, 2);
    return count * trial->element;
}

struct shape trial_shape(const struct trial *trial, const struct layout *layout)
{
    enum collective collective = trial->collective;
    struct shape shape = {.collective = collective,
                          .layout = layout,
                          .element = trial->element,
                          .commutative = trial->commutative,
                          .rounds_once = trial->rounds_once,
                          .may_offload = true};
    if (collective == ALLGATHERV) {
        for (int rank = 0; rank < trial->ranks; rank++)
            shape.bytes += trial_block_bytes(trial, rank, 0);
        shape.bytes = divide_up(shape.bytes, (size_t)trial->ranks);
    } else if (collective == REDUCE_SCATTER || collective == REDUCE_SCATTER_BLOCK) {
        for (int rank = 0; rank < trial->ranks; rank++)
            shape.bytes += trial_block_bytes(trial, 0, rank);
    } else if (!collective_hides_sizes(collective)) {
        shape.bytes = trial->count * trial->element;
    }
    return shape;
}

struct trial_text trial_describe(const struct trial *trial)
{
    static const char *const placements[] = {"one each",      "block",  "round-robin",
                                             "uneven blocks", "random", "together"};
    static const char *const networks[] = {"", " of a mesh", " of a torus"};
    static const char *const spreads[] = {"", ", random counts", ", sparse counts",
                                          ", skewed counts", ", all counts zero"};
    struct trial_text result;
    snprintf(result.text, sizeof result.text,
             "%d ranks on %d nodes%s (%s), root %d, %zu elements of %zu B%s%s%s%s, segment %zu, "
             "radix %d",
             trial->ranks, node_count(trial), networks[trial->network],
             placements[trial->placement], trial->root, trial->count, trial->element,
             spreads[trial->spread], trial->in_place ? ", in place" : "",
             trial->commutative ? "" : ", not commutative",
             trial->rounds_once ? ", rounded once" : "", trial->parameters.segment,
             trial->parameters.radix);
    return result;
}

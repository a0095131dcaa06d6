/* Arrival-aware broadcast (Patarasuk and Yuan 2008). Each rank sends the root a notice when it
 * arrives. The root takes all ranks that have arrived as a batch, sends their list down a chain of
 * just those ranks, and pipelines the data along it. It repeats that until all are served. So only
 * the root waits for a late rank. A batch that is too long for a chain gets a double tree.
 *
 * A batch costs the root about alpha + n beta. Works for any p.
 *
 * The root posts a separate receive for each rank's notice. That can match only the rank's first
 * notice, so one for a later call is never taken for this call. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "patterns/pipeline.h"

enum {
    STREAM_NOTICE = 2, /* the data takes streams 0 and 1 */
    STREAM_LIST = 3,
    /* A double tree starts to flow only once all its ranks have the list, so the list goes down a
     * flatter tree of this radix. */
    LIST_RADIX = 4
};

/* The first message that a rank gets, from ANY_PEER since it cannot know who will serve it. It says
 * which rank will send the batch's list, and how long that is. */
struct header {
    int sender;
    int count;
};

struct notes {
    struct header heard, told;
    int served;  /* at the root, how many other ranks it has served */
    int ranks[]; /* the batch, the root first; then, at the root, a flag for each rank served */
};

static struct span note(size_t offset, size_t bytes)
{
    return (struct span){BUFFER_NOTES, (ptrdiff_t)offset, bytes};
}

static struct span list_of(int count)
{
    return note(offsetof(struct notes, ranks), (size_t)count * sizeof(int));
}

/* Whether a chain of `count` ranks beats a double tree. Both move the data at the full rate, so the
 * time to fill the pipeline decides. Each hop in the trees sends two segments. */
static bool chain_is_faster(const struct schedule *s, int count)
{
    size_t bytes = s->problem->shape.bytes;
    size_t segment = smaller(bytes, chosen_segment(s, bytes, count));
    size_t chain = (size_t)(count - 1) * (latency_bytes(s) + segment);
    size_t trees = (size_t)tree_depth(count, 2) * (latency_bytes(s) + 2 * segment);
    return chain <= trees;
}

/* Sends the header and the batch's list to this rank's children. */
static step pass_list(struct schedule *s, const struct tree *tree, int count)
{
    struct notes *notes = s->notes;
    notes->told = (struct header){s->problem->rank, count};
    struct span header = note(offsetof(struct notes, told), sizeof notes->told);
    step sent = AT_START;
    for (int i = 0; i < tree->children; i++) {
        s->stream = STREAM_ANY;
        sent = schedule_join(s, sent, schedule_send(s, tree->child[i], header, AT_START));
        s->stream = STREAM_LIST;
        sent = schedule_join(s, sent, schedule_send(s, tree->child[i], list_of(count), AT_START));
    }
    return sent;
}

/* Adds this rank's steps for the batch that is listed in its notes: it passes on the list, and
 * takes part in the broadcast. */
static step serve(struct schedule *s, int count)
{
    const struct notes *notes = s->notes;
    int self = 0;
    while (notes->ranks[self] != s->problem->rank)
        self++;
    struct group batch = group_listed(notes->ranks, count, self);
    struct span data = schedule_output(s, s->problem->shape.bytes);
    struct tree tree;
    if (!chain_is_faster(s, count)) {
        tree_knomial(&tree, &batch, LIST_RADIX);
        step told = pass_list(s, &tree, count);
        return schedule_join(s, told, pipeline_broadcast_double(s, &batch, data, AT_START));
    }
    tree_kary(&tree, &batch, 1);
    step told = pass_list(s, &tree, count);
    s->stream = 0;
    size_t segment = chosen_segment(s, data.bytes, count);
    return schedule_join(s, told, pipeline_broadcast(s, &tree, data, segment, AT_START));
}

/* At the root, serves all ranks whose notices have arrived as one batch. Step i is the receive of
 * the notice from the rank i + 1 positions on in node order, so a batch keeps each node's ranks
 * together. */
static void serve_arrivals(struct schedule *s, const bool *finished)
{
    struct notes *notes = s->notes;
    struct group positions = group_by_node(s);
    int others = positions.size - 1;
    int *is_served = notes->ranks + positions.size;
    int count = 0;
    notes->ranks[count++] = s->problem->rank;
    for (int i = 0; i < others; i++) {
        if (finished[i] && !is_served[i]) {
            is_served[i] = true;
            notes->ranks[count++] = group_peer(&positions, i + 1);
        }
    }
    notes->served += count - 1;
    step done = serve(s, count);
    if (notes->served < others)
        schedule_extend(s, serve_arrivals, 0, others, notes->served + 1, done);
}

static void join_batch(struct schedule *s, const bool *finished)
{
    (void)finished;
    const struct notes *notes = s->notes;
    serve(s, notes->heard.count);
}

static void fetch_list(struct schedule *s, const bool *finished)
{
    (void)finished;
    const struct notes *notes = s->notes;
    s->stream = STREAM_LIST;
    step listed = schedule_receive(s, notes->heard.sender, list_of(notes->heard.count), AT_START);
    schedule_extend(s, join_batch, listed, 1, 1, AT_START);
}

void bcast_arrival_chain(struct schedule *s)
{
    struct group positions = group_by_node(s);
    bool is_root = positions.self == positions.root;
    if (positions.size == 1)
        return;
    schedule_notes(s, sizeof(struct notes) + (is_root ? 2 : 1) * list_of(positions.size).bytes);
    s->stream = STREAM_NOTICE;
    if (is_root) {
        for (int i = 1; i < positions.size; i++)
            schedule_receive(s, group_peer(&positions, i), note(0, 0), AT_START);
        schedule_extend(s, serve_arrivals, 0, positions.size - 1, 1, AT_START);
        return;
    }
    schedule_send(s, s->problem->root, note(0, 0), AT_START);
    s->stream = STREAM_ANY;
    struct span header = note(offsetof(struct notes, heard), sizeof(struct header));
    schedule_extend(s, fetch_list, schedule_receive(s, ANY_PEER, header, AT_START), 1, 1, AT_START);
}

/* What the parts of the verifier share. Every function here that returns bool returns false once
 * it has recorded a fault. */
#ifndef CHOIR_VERIFY_STATE_H
#define CHOIR_VERIFY_STATE_H

#include "schedule/compile.h"
#include "verify/verify.h"

enum {
    NO_STEP = -1,
    OUT_OF_ORDER = -2,
    TRACKED_RANKS = 64 /* the ranks whose arrival at a barrier one run follows, a bit each */
};

/* The values of `tree` that are no fingerprints. */
enum {
    TREE_GAP,
    TREE_UNSET,
    TREE_FOLD,
    TREE_WIDE /* exact partial sums */
};

/* What an interval holds: the byte at x combines the bytes at x + shift of some ranks' inputs. */
struct value {
    uint64_t tree;    /* a fingerprint of the expression, with the order of its operands */
    uint64_t members; /* the sum of those ranks' fingerprints */
    ptrdiff_t shift;
    int first, last; /* the ranks, if consecutive and in rank order; else OUT_OF_ORDER */
};

/* It begins where the piece before it ends. */
struct byte_range {
    ptrdiff_t end;
    struct value value;
    step writer;
    int readers; /* since that write: a list in the rank's `readings`, or -1 */
};

/* A buffer, over all addresses; or the contents of a span, from 0 to its size. */
struct contents {
    struct byte_range *ranges;
    int count, capacity;
    int tail;  /* in a buffer, so many of the pieces lie at the far end of the array */
    int found; /* where the last search ended */
};

struct reading {
    step reader;
    int next;
};

/* Two steps that touched the same bytes, in the order in which they did. */
struct conflict {
    step earlier, later;
    int next;
};

/* A link names a step and which of its three predecessors it waits for: 3 * step + which. */
struct step_progress {
    int waits;
    int on_start, on_finish; /* lists of links, or -1 */
    int next[3];
    int still_needed; /* by an extension, of the steps that it watches */
    int known_from;   /* the steps from this one on were added after it had finished */
    bool is_due;      /* the compiled list has come to it */
    bool started;
    uint64_t known_arrivals; /* the witnesses known by now to have arrived */
};

struct rank_state {
    struct problem problem;
    struct schedule schedule;
    struct neighbourhood *neighbourhood;
    struct block *blocks;                  /* of the input, then of the output */
    struct contents buffers[BUFFER_NOTES]; /* notes are real bytes */
    struct contents notes;                 /* only who read and wrote them */
    /* Where one buffer is a block of the other, the bytes that it stands for; else empty. */
    enum buffer aliased;
    struct span alias;
    bool output_is_read_only;

    struct instructions *list; /* NULL unless the schedule compiles */
    int position;              /* in it */

    struct step_progress *progress;
    bool *finished;
    int registered, progress_capacity, finished_capacity;
    step *watchers; /* the extensions that still wait for watched steps */
    int watcher_count, watcher_capacity;
    size_t *reserved; /* the size of the scratch space before each extension */
    int reserved_count, reserved_capacity;
    step offload, last_offload;
    step node_step;      /* in which it waits for the other ranks of its node */
    int waiting_on_node; /* these two at each node's lowest rank */
    struct cache_tree *tree;

    struct reading *readings;
    int reading_count, reading_capacity;
    struct conflict *conflicts;
    int conflict_count, conflict_capacity;
};

struct verifier {
    const struct test_case *test;
    struct shape shape;
    struct rank_state *rank_states;
    size_t data_bytes; /* what the bound on scratch space is measured by */
    struct contents operands[3];

    uint64_t random;
    bool shuffled; /* else events come in an order that is kind to the cache */
    bool buffered;
    int first_tracked;
    bool depends_on_arrival;

    enum fault fault;
    struct error_message *error;
};

/* verify.c */

/* Records a fault at a step, or at NO_STEP. */
bool verifier_fail(struct verifier *v, enum fault fault, int rank, step at, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

bool verifier_out_of_memory(struct verifier *v);

/* Makes room for `needed` items of `size` bytes. Returns the array, or NULL and leaves it be. */
void *verifier_grow(struct verifier *v, void *array, int *capacity, int needed, size_t size);

/* call.c: what MPI says of each collective. */

/* Fills each actor's problem and buffers. */
bool call_prepare(struct verifier *v);

/* Checks the outputs. `digest` gets a fingerprint of how they were combined. */
bool call_check(struct verifier *v, uint64_t *fingerprint);

bool call_check_block(struct verifier *v, int rank, struct block block, struct value expected,
                      uint64_t *fingerprint);

/* graph.c: the same for the neighbourhood collectives, once the rest is prepared. */

bool graph_prepare(struct verifier *v);
bool graph_check(struct verifier *v, int rank, uint64_t *fingerprint);

/* run.c: the order of events. */

bool run_schedules(struct verifier *v);

/* list.c: gives the rank its compiled list, if it has one, and checks that against its steps. */
bool list_compile(struct verifier *v, int rank);

/* steps.c: what each kind of step may do, and does. */

bool step_check(struct verifier *v, int rank, step at);
bool verifier_compute(struct verifier *v, int rank, step at);
bool step_offload(struct verifier *v);

/* operands[0] = operands[0] op operands[1]. */
bool operands_combine(struct verifier *v, int rank, step at);
bool spans_coincide(const struct rank_state *self, struct span a, struct span b);

/* node.c: once all ranks of a node are in their `node_step`. */
bool step_on_node(struct verifier *v, int node);

/* memory.c: the buffers. */

static inline struct value value_of_input(int rank, ptrdiff_t shift)
{
    uint64_t fingerprint = scramble((uint64_t)rank);
    return (struct value){fingerprint, fingerprint, shift, rank, rank};
}

/* Adds a piece at the end, or lengthens the last one if it holds the same. */
bool contents_append(struct verifier *v, struct contents *contents, ptrdiff_t end,
                     struct value value);

/* Sets part of a buffer before the run. */
bool memory_initialise(struct verifier *v, struct contents *buffer, struct block block,
                       struct value value);

/* The span's true place, where the call is in place. */
struct span memory_resolve(const struct rank_state *self, struct span span);

/* A read by NO_STEP only looks, and finds unset bytes too. */
bool memory_read(struct verifier *v, int rank, step at, struct span span, struct contents *into);
bool memory_write(struct verifier *v, int rank, step at, struct span span,
                  const struct contents *from);

/* races.c */

/* Notes that `later` must not start before `earlier` has finished. */
bool races_note(struct verifier *v, int rank, step earlier, step later);
bool races_check(struct verifier *v, int rank);

#endif

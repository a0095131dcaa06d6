/* The state and functions that the verifier's files share.
 *
 * The verifier simulates every rank. In place of data, each buffer holds symbolic values that say
 * which ranks' inputs a byte comes from and how they were combined. Every function here that
 * returns bool, except spans_coincide(), returns false once it has recorded a fault.
 *
 * schedule/schedule.h defines steps and notes. An extension is a STEP_EXTEND, which adds steps to a
 * running schedule once enough of the steps that it watches have finished. An offload is a
 * STEP_OFFLOAD. A schedule's list is its compiled form (schedule/compile.h). */
#ifndef CHOIR_VERIFY_STATE_H
#define CHOIR_VERIFY_STATE_H

#include "schedule/compile.h"
#include "verify/verify.h"

enum {
    NO_STEP = -1,
    OUT_OF_ORDER = -2,
    /* To check a barrier, each step records which ranks it knows to have arrived, with a bit for
     * each. So one run tracks this many ranks, and a larger barrier takes several runs. */
    TRACKED_RANKS = 64
};

/* Special values of `tree` in struct value, which are not fingerprints. */
enum {
    TREE_GAP,   /* outside the buffer, or between its blocks */
    TREE_UNSET, /* not yet written */
    TREE_FOLD,  /* rounded only once: the result of a STEP_FOLD or a STEP_ROUND */
    TREE_WIDE   /* exact partial sums */
};

/* The symbolic contents of a range of bytes: the byte at address x combines the bytes at x + shift
 * of some ranks' inputs. A fingerprint is a 64-bit hash. */
struct value {
    uint64_t tree;    /* a fingerprint of the expression, with the order of its operands */
    uint64_t members; /* the sum of those ranks' fingerprints */
    ptrdiff_t shift;
    int first, last; /* the ranks, if consecutive and in rank order; else OUT_OF_ORDER */
};

/* A range of bytes with one value. It begins where the range before it ends. */
struct byte_range {
    ptrdiff_t end;
    struct value value;
    step writer; /* the step that wrote it last, or NO_STEP */
    int readers; /* the steps that have read it since: a list in the rank's `readings`, or -1 */
};

/* A sorted array of ranges. It describes either a buffer, and then covers all addresses, or the
 * data of one span, from 0 to its size. */
struct contents {
    struct byte_range *ranges;
    int count, capacity;
    int tail;  /* in a buffer, this many of the ranges lie at the far end of the array */
    int found; /* where the last search ended */
};

/* An entry in the list of the steps that have read a range. */
struct reading {
    step reader;
    int next;
};

/* Two steps that touched the same bytes, in the order in which they did. At least one of them
 * wrote. */
struct conflict {
    step earlier, later;
    int next;
};

/* The state of one step in a run. The steps that wait for it form linked lists. A link has the
 * value 3 * step + which, where `which` says why that step waits: 0 or 1 for its `after`, and 2 for
 * its `behind`. */
struct step_progress {
    int waits;               /* how many conditions must still be met before it can start */
    int on_start, on_finish; /* the first link of those that wait for either event, or -1 */
    int next[3];             /* for each of this step's own links, the next in its list */
    int still_needed;        /* for an extension: how many more watched steps must finish */
    int known_from;          /* the steps from this one on were added after it had finished */
    bool is_due;             /* the compiled list has come to it */
    bool started;
    uint64_t known_arrivals; /* the tracked ranks that are known by now to have entered the call */
};

/* One simulated rank. */
struct rank_state {
    struct problem problem;
    struct schedule schedule;
    struct neighbourhood *neighbourhood;
    struct block *blocks;                  /* of the input, then of the output */
    struct contents buffers[BUFFER_NOTES]; /* input, output and scratch space */
    /* Notes are real bytes in the schedule, so this only tracks which steps read and wrote them. */
    struct contents notes;
    /* In a call in place, the buffer `aliased` is really the bytes `alias` of the other buffer.
     * Otherwise `alias` is empty. */
    enum buffer aliased;
    struct span alias;
    bool output_is_read_only;

    struct instructions *list; /* NULL unless the schedule compiles */
    int position;              /* the next instruction of `list` */

    /* These two have an entry for each of the `registered` steps. */
    struct step_progress *progress;
    bool *finished;
    int registered, progress_capacity, finished_capacity;
    step *watchers; /* the extensions that still wait for watched steps */
    int watcher_count, watcher_capacity;
    size_t *reserved; /* the size of the scratch space before each extension */
    int reserved_count, reserved_capacity;
    step offload, last_offload; /* the offload that it is in or NO_STEP, and its latest */
    step node_step;             /* the step in which it waits for the other ranks of its node */
    /* Only a node's lowest rank has these: how many of the node's ranks wait in their `node_step`,
     * and the node's cache tree. */
    int waiting_on_node;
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
    size_t data_bytes;           /* the most data that a rank has, which bounds the scratch space */
    struct contents operands[3]; /* working space for the step that runs */

    uint64_t random;   /* the state for draw_below() */
    bool shuffled;     /* events come in random order, and not in one that is kind to the cache */
    bool buffered;     /* a send that is not synchronous finishes without waiting for its receive */
    int first_tracked; /* the first of the TRACKED_RANKS */
    bool depends_on_arrival; /* some schedule extends itself or receives from ANY_PEER */

    enum fault fault;
    struct error_message *error;
};

/* verify.c */

/* Records a fault at a step, or at NO_STEP, unless one is recorded already. Always returns
 * false. */
bool verifier_fail(struct verifier *v, enum fault fault, int rank, step at, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

bool verifier_out_of_memory(struct verifier *v);

/* Makes room for `needed` items of `size` bytes, and returns the array, which may have moved. If
 * memory runs out, records that fault, leaves the array as it was and returns NULL. */
void *verifier_grow(struct verifier *v, void *array, int *capacity, int needed, size_t size);

/* call.c: the buffers and results that MPI defines for each collective. */

/* Fills in each rank's problem and the initial contents of its buffers. */
bool call_prepare(struct verifier *v);

/* Checks all ranks' outputs, and sets `fingerprint` to a hash of how they were combined. */
bool call_check(struct verifier *v, uint64_t *fingerprint);

/* Checks that a block of a rank's output holds `expected`, and adds the block to `fingerprint`. */
bool call_check_block(struct verifier *v, int rank, struct block block, struct value expected,
                      uint64_t *fingerprint);

/* graph.c: the buffers and results of the neighbourhood collectives. call.c calls these,
 * graph_prepare() once it has prepared everything else. */

bool graph_prepare(struct verifier *v);
bool graph_check(struct verifier *v, int rank, uint64_t *fingerprint);

/* run.c: the order of events. */

/* Runs all ranks' schedules to their end, and checks that every step has finished. */
bool run_schedules(struct verifier *v);

/* list.c: compiles the rank's schedule, if it can be compiled, and checks the list against the
 * schedule's steps. */
bool list_compile(struct verifier *v, int rank);

/* steps.c: what each kind of step may do, and does. */

/* Checks, before it runs, that a step keeps the contract of schedule.h. */
bool step_check(struct verifier *v, int rank, step at);
/* Runs a local step, such as a copy or a reduction. */
bool verifier_compute(struct verifier *v, int rank, step at);
/* Runs the host's allreduce, once the leaders of all nodes are in their `offload` step. */
bool step_offload(struct verifier *v);

/* operands[0] = operands[0] op operands[1]. */
bool operands_combine(struct verifier *v, int rank, step at);
/* Returns whether two spans are the same bytes, allowing for a call in place. */
bool spans_coincide(const struct rank_state *self, struct span a, struct span b);

/* node.c: runs a node's collective, once all ranks of the node are in their `node_step`. */
bool step_on_node(struct verifier *v, int node);

/* memory.c: the buffers. */

static inline struct value value_of_input(int rank, ptrdiff_t shift)
{
    uint64_t fingerprint = scramble((uint64_t)rank);
    return (struct value){fingerprint, fingerprint, shift, rank, rank};
}

/* Adds a range at the end, or lengthens the last one if it holds the same value. */
bool contents_append(struct verifier *v, struct contents *contents, ptrdiff_t end,
                     struct value value);

/* Sets a block of a buffer to `value` before the run. */
bool memory_initialise(struct verifier *v, struct contents *buffer, struct block block,
                       struct value value);

/* Returns where a span really lies: in a call in place, that may be in the other buffer. */
struct span memory_resolve(const struct rank_state *self, struct span span);

/* These read and write a span for the step `at`. They check its bounds and record its conflicts
 * with other steps. A read by NO_STEP is not recorded, and may return bytes that are unset. */
bool memory_read(struct verifier *v, int rank, step at, struct span span, struct contents *into);
bool memory_write(struct verifier *v, int rank, step at, struct span span,
                  const struct contents *from);

/* races.c: data races between the steps of one rank. */

/* Notes that `later` must not start before `earlier` has finished. */
bool races_note(struct verifier *v, int rank, step earlier, step later);
/* After the run, checks that the rank's dependencies enforce every order that was noted. */
bool races_check(struct verifier *v, int rank);

#endif

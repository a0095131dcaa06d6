/* One collective call on its way through choir, in any form:
 *
 *   call_examine   checks the arguments and finds the shape    (examine.c)
 *   call_choose    picks the algorithm                         (call.c)
 *   call_bind      turns the buffers into cursors              (bind.c)
 *   call_start, call_step, call_end   once for each run        (call.c)
 *   call_release
 */
#ifndef CHOIR_CALL_CALL_H
#define CHOIR_CALL_CALL_H

#include "call/bad_argument.h"
#include "communicator/communicator.h"
#include "shm/path.h"

#include <string.h>

enum {
    FEW_RANKS = 8
};

/* One side of the arguments, checked. */
struct view {
    enum spread spread;
    const struct side *side;
    int blocks; /* where it has several: the ranks, or the neighbours */
    char *buffer;
    size_t count;          /* of one block; of all, where they are listed */
    size_t bytes;          /* the same */
    struct datatype *type; /* NULL where each block has its own */
};

/* The map of one side of an alltoallw on few ranks. */
struct short_list {
    struct typemap map;
    struct map_entry entries[FEW_RANKS + 1];
    const struct typemap *maps[FEW_RANKS];
};

/* What a bound call has to give back. */
struct holdings {
    struct map_store maps;
    char *stand_in; /* for the input of an alltoall in place, in a schedule that needs it apart */
    struct at_once *messages;
    struct block *blocks;
    struct datatype **types; /* whose maps the cursors use */
    size_t type_count;
    struct datatype *few_types[FEW_RANKS];
    struct block few_blocks[2 * FEW_RANKS];
    struct short_list short_lists[2];
};

struct call {
    struct problem problem;
    struct communicator *communicator;
    struct context *context;
    enum form form;
    enum runner runner;
    const struct algorithm *algorithm; /* NULL for RUN_LOCAL, and for an allgather at once */
    enum reason reason;
    enum bad_argument bad; /* if that is the reason */
    int error;
    struct race *race; /* that wants this call timed, or NULL */
    int pooling_calls; /* how far its race has come in pooling times; 0 if it is not doing so */

    struct view send, receive; /* until call_bind() */
    bool in_place;
    bool alone;         /* no other rank takes part with this one */
    bool takes_shorter; /* a block may be shorter than the room for it */
    bool holds_combiner;
    bool counted;          /* in the report ... */
    struct data_kind kind; /* ... as this */
    const void *site;
    struct combiner combiner;

    struct cursor short_input; /* of an allgather whose own block does not fill its place */
    size_t short_bytes;

    struct header header;
    bool running;
    bool may_block;      /* a queued call, in the host */
    struct shm_call shm; /* its `input` and `output` serve every runner */
    struct run *run;
    double entered;
    uint64_t sequence;

    struct call *next;
    void (*completed)(struct call *call); /* for a queued call, under the progress lock */
    struct holdings held;
};

/* False if the call is not ours to run: then `error` is set, or else `reason` is why the host gets
 * it. Allocates nothing that needs releasing. */
bool call_examine(struct call *call, const struct arguments *given,
                  struct communicator *communicator);

/* For the report, of a call that was examined and is not yet bound. */
struct data_kind call_data_kind(const struct call *call, const struct arguments *given);

/* The size that the report files an examined call under. Where no rank knows all sizes, that is
 * this rank's own mean block. */
size_t call_own_bytes(const struct call *call);

/* False as above. It reads call->context, and may wait for the others in a blocking call. */
bool call_choose(struct call *call, const struct arguments *given);

/* Moves a call that is not yet bound. */
static inline void call_copy(struct call *to, const struct call *from)
{
    memcpy(to, from, offsetof(struct call, short_input));
}

/* After this, whether it fails or not, the call must be released. */
int call_bind(struct call *call, const struct arguments *given);
void call_release(struct call *call);

/* Tells the context of a call that was examined and goes to the host. */
void call_note_handed_over(const struct call *call);

/* From here on the buffers are the call's. */
void call_start(struct call *call);

/* Only for the first unfinished call of its context. */
enum progress call_step(struct call *call, bool may_block);

/* For a call whose last step found nothing to do. If it never will, its next step ends it. */
void call_watch(struct call *call);

/* Gives the buffers back and counts the call. */
void call_end(struct call *call);

/* Puts a started call in its context's queue, and works on it as far as that needs no waiting. */
void call_enqueue(struct call *call);

/* What a wait is for: all of a context's calls, or those behind some handles. */
struct awaited {
    const struct context *context;
    const MPI_Request *handles;
    int count;
};

void queue_enforce_limit(struct awaited awaited, double *since);

/* For each turn of such a wait, which CHOIR_TIMEOUT may end. `since` starts at 0. */
static inline void queue_watch(struct awaited awaited, double *since)
{
    if (UNLIKELY(job.settings.timeout > 0))
        queue_enforce_limit(awaited, since);
}

#endif

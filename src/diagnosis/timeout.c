/* Finds out which ranks are missing from a call that has timed out, and reports them by node. */
#include "diagnosis/timeout.h"

#include "collective/phrases.h"
#include "diagnosis/diagnosis.h"
#include "host/message.h"
#include "os/clock.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_ROOM = 64,
    NODES_NAMED = 6, /* the most nodes that the message names */
    QUERIES_AT_ONCE = 64,
    EXIT_TIMED_OUT = 110 /* Linux's ETIMEDOUT */
};

/* Ranks that began to wait together would all query the whole job at once. So a rank waits this
 * many seconds longer for each doubling of its number. */
static const double stagger = 0.03;
static const double time_to_reply = 1, time_to_print = 0.1;

/* What the rank that has timed out knows of one of its context's ranks. */
struct attendance {
    enum {
        SILENT, /* it has not replied */
        BEHIND, /* it has not made the call */
        PRESENT /* it has made the call */
    } state;
    bool is_awaited; /* some rank waits for it */
};

/* The replies so far to the timeout queries about one call of one context. */
struct survey {
    uint64_t number;
    const int *ranks;               /* the context's rank for each of the world's, or NOBODY */
    struct attendance *attendances; /* by the context's rank */
    int replied;                    /* how many ranks of the world have, counting this one */
};

static char (*node_names)[NAME_ROOM];
static void (*on_timeout)(const char *message);
/* The lowest world rank that is known to have timed out. That one prints the message. */
static atomic_int lowest_timed_out = INT_MAX;

bool timeout_open(void (*callback)(const char *message))
{
    on_timeout = callback;
    int *counts = calloc(2 * (size_t)job.ranks, sizeof *counts), *places = counts + job.ranks;
    int nodes = 0;
    for (int rank = 0; counts && rank < job.ranks; rank++)
        if (job.places[rank].node == nodes) {
            counts[rank] = NAME_ROOM;
            places[rank] = NAME_ROOM * nodes++;
        }
    char own[512] = "";
    int length;
    host.Get_processor_name(own, &length);
    own[NAME_ROOM - 1] = '\0';
    if ((node_names = nodes ? calloc((size_t)nodes, NAME_ROOM) : NULL))
        host.Allgatherv(own, counts[job.rank], host.byte, node_names, counts, places, host.byte,
                        message_world);
    free(counts);
    return node_names;
}

bool timeout_has_passed(double since)
{
    double beyond = clock_running_seconds() - since - job.settings.timeout;
    return beyond >= 0 && beyond >= stagger * log2(job.rank + 1);
}

void timeout_note_peer(int peer)
{
    int lowest = lowest_timed_out;
    while (peer < lowest && !atomic_compare_exchange_weak(&lowest_timed_out, &lowest, peer))
        continue;
    on_timeout(NULL);
}

static void note_rank(struct attendance *attendances, int rank, bool has_called, int awaited)
{
    attendances[rank].state = has_called ? PRESENT : BEHIND;
    if (awaited >= 0)
        attendances[awaited].is_awaited = true;
}

static void note_reply(void *state, int peer, const struct reply *reply)
{
    struct survey *survey = state;
    survey->replied++;
    bool has_called = reply->state != REPLY_UNKNOWN && reply->history.last >= survey->number;
    if (survey->ranks[peer] != NOBODY)
        note_rank(survey->attendances, survey->ranks[peer], has_called, reply->awaited);
}

/* Sends a timeout query to every rank of the job, and collects the replies. It returns when all
 * have replied, when the last has had its time to reply, or when a lower rank turns out to have
 * timed out too. */
static void query_all_ranks(const struct context *context, struct survey *survey)
{
    int asked = 0;
    double last_asked = clock_running_seconds();
    while (lowest_timed_out == job.rank && survey->replied < job.ranks &&
           clock_running_seconds() < last_asked + time_to_reply) {
        /* Each turn tests all open queries. So where many ranks are silent, it asks more of them at
         * once, and the total work stays linear in the ranks. */
        int batch = QUERIES_AT_ONCE + (asked - survey->replied) / 4;
        for (; batch > 0 && asked < job.ranks; batch--, asked++) {
            if (asked != job.rank)
                query_send_timeout(context->record, asked, survey->number);
            last_asked = clock_running_seconds();
        }
        query_poll();
        query_take_timeout_replies(note_reply, survey);
        usleep(1000);
    }
}

/* If all of the context's ranks are on this node, their histories in shared memory tell who has
 * made the call, whether or not they have replied. */
static void read_team_histories(const struct context *context, uint64_t number,
                                struct attendance *attendances)
{
    for (int rank = 0; context_whole_team(context) && rank < context->size; rank++)
        attendances[rank].state =
            context->team->members[rank].channel->history.calls >= number ? PRESENT : BEHIND;
}

/* Returns whether no rank can finish the call before all have entered it. A rank that does not
 * reply is then missing. In other calls it may have finished, and be where it does not poll. */
static bool nobody_leaves_early(const struct context *context, uint64_t number)
{
    struct history_copy own;
    history_read(context->history, &own);
    enum collective collective = signature_collective(history_at(&own, number));
    return number >= own.first && !collective_has_root(collective) &&
           !collective_has_lists(collective) && !collective_follows_edges(collective) &&
           collective_family(collective) != FAMILY_SCAN;
}

/* Lists the world ranks that are missing from the call, in ascending order, and returns their
 * number. A rank that has not replied counts if some rank waits for it, or if `if_silent` is
 * set. */
static size_t find_missing(const int *ranks, const struct attendance *attendances, bool if_silent,
                           int *missing)
{
    size_t count = 0;
    for (int peer = 0; peer < job.ranks; peer++) {
        const struct attendance *attendance =
            ranks[peer] == NOBODY ? NULL : &attendances[ranks[peer]];
        if (attendance && (attendance->state == BEHIND ||
                           (attendance->state == SILENT && (if_silent || attendance->is_awaited))))
            missing[count++] = peer;
    }
    return count;
}

/* Prints the missing ranks by node, as in "rank 3 on n0; ranks 8-11 on n2". It overwrites
 * `missing`, and `room` is scratch space of the same length. */
static void name_missing(FILE *out, int *missing, size_t count, int *room)
{
    for (int named = 0; count && named < NODES_NAMED; named++) {
        int node = job.places[missing[0]].node;
        size_t here = 0, elsewhere = 0;
        for (size_t i = 0; i < count; i++)
            if (job.places[missing[i]].node == node)
                room[here++] = missing[i];
            else
                missing[elsewhere++] = missing[i];
        fprintf(out, "%s rank%s %s on %s", named ? ";" : "", here > 1 ? "s" : "",
                phrase_of_numbers(room, here).text, node_names[node]);
        count = elsewhere;
    }
    if (count)
        fprintf(out, "; and %zu more: %s", count, phrase_of_numbers(missing, count).text);
}

/* Queries all ranks, and prints to `out` which are missing from the call. `numbers` is scratch
 * space of three ints for each rank of the world. */
static void describe_missing(const struct context *context, uint64_t number, int *numbers,
                             struct attendance *attendances, FILE *out)
{
    int *ranks = numbers, *missing = ranks + job.ranks;
    for (int peer = 0; peer < job.ranks; peer++)
        ranks[peer] = NOBODY;
    for (int rank = 0; rank < context->size; rank++)
        ranks[context->routes.peers[rank]] = rank;
    note_rank(attendances, context->rank, true, context->awaited);
    struct survey survey = {number, ranks, attendances, .replied = 1};
    query_all_ranks(context, &survey);
    read_team_histories(context, number, attendances);
    size_t count = find_missing(ranks, attendances, nobody_leaves_early(context, number), missing);
    if (!count)
        count = find_missing(ranks, attendances, true, missing);
    fputs(count ? "missing from it, by their ranks in the world:"
                : "all ranks have made the call, which is slow or stuck",
          out);
    name_missing(out, missing, count, missing + job.ranks);
}

static void report_timeout(const char *message)
{
    struct error_message line;
    error_set(&line, "%s%s", message,
              job.settings.site ? "; the job goes on, since CHOIR_SITE=1" : "");
    notice("%s", line.text);
    on_timeout(line.text);
    usleep((useconds_t)(1e6 * time_to_print));
}

static bool is_first_to_expire(void)
{
    int nobody = INT_MAX;
    return atomic_compare_exchange_strong(&lowest_timed_out, &nobody, job.rank);
}

void timeout_expire_alone(const char *call)
{
    if (!is_first_to_expire())
        return;
    struct error_message line;
    error_set(&line, "CHOIR_TIMEOUT: rank %d of the world has waited %g s in %s", job.rank,
              job.settings.timeout, call);
    report_timeout(line.text);
    if (!job.settings.site)
        _Exit(EXIT_TIMED_OUT);
}

void timeout_expire(struct context *context, uint64_t number)
{
    query_poll();
    if (!is_first_to_expire())
        return;
    int *numbers = calloc(3 * (size_t)job.ranks, sizeof *numbers);
    struct attendance *attendances = calloc((size_t)context->size, sizeof *attendances);
    struct error_message missing = {"there is no memory to find out who is missing"};
    FILE *out =
        numbers && attendances ? fmemopen(missing.text, sizeof missing.text - 1, "w") : NULL;
    if (out) {
        describe_missing(context, number, numbers, attendances, out);
        fclose(out);
    }
    free(numbers);
    free(attendances);
    if (lowest_timed_out != job.rank)
        return;
    struct diagnosis diagnosis;
    diagnose_timeout(&diagnosis, context->record, number, missing.text);
    report_timeout(diagnosis.line.text);
    if (!job.settings.site)
        host_abort(EXIT_TIMED_OUT);
}

#include "learning/learner.h"

#include "call/call.h"
#include "learning/pooling.h"
#include "reduce/environment.h"
#include "select/outcomes.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALLS_BEFORE_FIRST_LOOK = 2,
    FIRST_INTERVAL = 256,
    MOST_DOUBLINGS = 7,
    ROTATING_INTERVAL = 4,
    /* About 10 ms of calls. A look at the host costs four of its own. */
    FIRST_CREDIT = 128 * MIB,
    MOST_CREDIT = 8 * FIRST_CREDIT,
    OVERSUBSCRIBED_SLOWDOWN = 16
};

struct look {
    struct race race;
    struct pooling pooling;
};

struct kind {
    uint64_t key;
    enum collective collective;
    size_t bytes;
    struct prediction predicted, winner;
    struct prediction own; /* the last winner but the host, for calls that the host must not get */
    double gain;
    unsigned calls_until_look, looks;
    bool bars_host;    /* some rank has made an unusual call */
    struct look *look; /* while a race is on */
};

static bool is_on_team(const struct shape *shape)
{
    return shape->layout->nodes == 1 && shape->shared;
}

static size_t bytes_of_kind(const struct shape *shape)
{
    return sizes_may_differ(shape) ? 0 : shape->bytes;
}

/* Nodes may differ in `shared`. */
static uint64_t key_of(const struct shape *shape)
{
    uint64_t sum = shape->rounds_once ? shape->element << 16 | shape->partial_bytes
                                      : (uint64_t)shape->swaps << 1 | shape->persists;
    return sum << 16 | (uint64_t)shape->collective << 10 | size_class(bytes_of_kind(shape)) << 4 |
           (unsigned)shape->arithmetic << 2 | (unsigned)shape->commutative << 1 | is_on_team(shape);
}

static void watch_kinds(struct learner *learner)
{
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        learner->of[collective].watched = 0;
    for (int i = 0; i < KEPT_KINDS && learner->kinds[i]; i++)
        learner->of[learner->kinds[i]->collective].watched |= watch_bit(learner->kinds[i]->bytes);
}

void learner_open(struct learner *learner)
{
    learner->credit = job.oversubscribed ? FIRST_CREDIT / OVERSUBSCRIBED_SLOWDOWN : FIRST_CREDIT;
    if (job.settings.rotate)
        learner->credit = 0;
}

bool learner_inherit(struct learner *learner, const struct learner *parent)
{
    memcpy(learner->unusual, parent->unusual, sizeof learner->unusual);
    for (int i = 0, count = 0; i < KEPT_KINDS && parent->kinds[i]; i++) {
        if (!parent->kinds[i]->looks)
            continue;
        struct kind *kind = learner->kinds[count++] = malloc(sizeof *kind);
        if (!kind)
            return false;
        *kind = *parent->kinds[i];
        kind->look = NULL;
    }
    watch_kinds(learner);
    return true;
}

static void end_look(struct kind *kind)
{
    if (kind->look)
        pooling_abandon(&kind->look->pooling);
    free(kind->look);
    kind->look = NULL;
}

void learner_close(struct learner *learner)
{
    for (int i = 0; i < KEPT_KINDS && learner->kinds[i]; i++) {
        end_look(learner->kinds[i]);
        free(learner->kinds[i]);
        learner->kinds[i] = NULL;
    }
}

static struct kind *find(struct learner *learner, uint64_t key, bool uses)
{
    struct kind **kinds = learner->kinds;
    int at = 0;
    while (at < KEPT_KINDS && kinds[at] && kinds[at]->key != key)
        at++;
    struct kind *kind = at < KEPT_KINDS ? kinds[at] : NULL;
    for (; kind && uses && at > 0; kinds[at] = kind)
        kinds[at] = kinds[at - 1], at--;
    return kind;
}

static struct kind kind_for(const struct shape *shape, const struct choice *choice)
{
    struct prediction ranked[MOST_PREDICTIONS] = {{choice->algorithm, choice->parameters, 0}};
    if (!choice->algorithm)
        predict_all(shape, ranked);
    return (struct kind){
        key_of(shape),
        shape->collective,
        bytes_of_kind(shape),
        *ranked,
        *ranked,
        *ranked,
        .gain = 1,
        .calls_until_look = is_on_team(shape) || job.settings.rotate ? 0 : CALLS_BEFORE_FIRST_LOOK};
}

/* In place of the one that was used least recently. */
static int keep(struct communicator *communicator, struct kind **kind)
{
    struct kind **kinds = communicator->learner.kinds, *room = kinds[KEPT_KINDS - 1];
    if (room)
        end_look(room);
    else if (!(room = malloc(sizeof *room)))
        return MPI_ERR_NO_MEM;
    *room = **kind;
    memmove(kinds + 1, kinds, (KEPT_KINDS - 1) * sizeof *kinds);
    *kind = kinds[0] = room;
    watch_kinds(&communicator->learner);
    return MPI_SUCCESS;
}

static void forget_first(struct learner *learner)
{
    free(learner->kinds[0]);
    memmove(learner->kinds, learner->kinds + 1, (KEPT_KINDS - 1) * sizeof *learner->kinds);
    learner->kinds[KEPT_KINDS - 1] = NULL;
    watch_kinds(learner);
}

static void schedule_look(struct kind *kind)
{
    kind->calls_until_look = FIRST_INTERVAL << smaller(kind->looks++, MOST_DOUBLINGS);
    if (job.settings.rotate)
        kind->calls_until_look = ROTATING_INTERVAL;
}

static void settle(const struct communicator *communicator, struct kind *kind,
                   const struct shape *shape)
{
    const struct race *race = &kind->look->race;
    kind->winner = race->entrants[race->leader].way;
    kind->own = kind->winner.algorithm->runner == RUN_HOST ? kind->own : kind->winner;
    for (int i = 0; i < race->count; i++)
        if (same_way(&race->entrants[i].way, &kind->predicted))
            kind->gain = race_gain(race, race->leader, i);
    size_t most = (size_t)1 << size_class(kind->bytes);
    if (communicator->rank == 0)
        outcomes_add(race, shape, kind->bytes ? (struct range){most / 2 + 1, most} : ANY_RANGE,
                     &kind->predicted, kind->gain);
}

/* Opens the kind's race, or judges a stage whose times have been pooled. If a rank has barred the
 * host, the race starts afresh without it. */
NEVER_INLINE void decide(const struct communicator *communicator, struct kind *kind,
                         const struct shape *shape)
{
    struct race *race = &kind->look->race;
    bool is_open = race->count;
    kind->bars_host |= race->times.bars_host || communicator->learner.bars_host;
    if (kind->bars_host && race_has_host(race)) {
        kind->winner = kind->own;
        is_open = false;
    }
    struct race_rules rules = {kind->looks, kind->bars_host, job.settings.rotate};
    if (is_open ? race_judge(race) : race_open(race, shape, kind->winner, rules))
        return;
    if (is_open)
        settle(communicator, kind, shape);
    schedule_look(kind);
    end_look(kind);
}

/* Opens, advances or closes the kind's race before a blocking call. */
static int tend(struct communicator *communicator, struct kind *kind, const struct shape *shape)
{
    struct look *look = kind->look;
    if (!look) {
        if (kind->calls_until_look && kind->calls_until_look--)
            return MPI_SUCCESS;
        if (!(kind->look = calloc(1, sizeof *kind->look)))
            return MPI_ERR_NO_MEM;
    } else {
        if (!race_stage_is_over(&look->race))
            return MPI_SUCCESS;
        if (!look->pooling.calls)
            look->race.times.bars_host =
                communicator->learner.unusual[kind->collective] & watch_bit(kind->bytes);
        int error = pooling_advance(&look->pooling, communicator->context, &look->race.times);
        if (error || look->pooling.calls)
            return error;
    }
    struct environment programs = environment_enter();
    decide(communicator, kind, shape);
    environment_leave(programs);
    return MPI_SUCCESS;
}

/* Whether a call on a team, of a kind that is not kept, is to get a race. */
static bool has_cost_enough(struct learner *learner, const struct shape *shape)
{
    if (learner_pay(learner, shape->collective, shape->bytes))
        return false;
    learner->of[shape->collective].spent = 0;
    learner->credit = (uint32_t)smaller(learner->credit + learner->credit / 8, MOST_CREDIT);
    return true;
}

/* All ranks know the size, so they need not wait for a pooling to keep another from the host. */
static const struct prediction *trusted(const struct prediction *way, const struct call *call,
                                        const struct kind *kind)
{
    bool fits = call->form == BLOCKING && call->problem.shape.bytes == kind->bytes &&
                !call->communicator->learner.bars_host;
    return way->algorithm->runner != RUN_HOST || fits ? way : &kind->own;
}

static bool takes_turn(struct call *call, struct kind *kind, struct choice *choice)
{
    struct race *race = &kind->look->race;
    const struct prediction *way = trusted(&race_next(race)->way, call, kind);
    call->race = race->timed ? race : NULL;
    call->pooling_calls = kind->look->pooling.calls;
    if (same_way(way, &kind->winner))
        return false;
    *choice = (struct choice){way->algorithm, way->parameters, REASON_ON_TRIAL, NULL};
    return true;
}

static bool is_usual(const struct view *view, const struct shape *shape)
{
    return view->spread == ABSENT ||
           (view->type && view->type->predefined &&
            (view->bytes == shape->bytes || shape->collective == REDUCE_SCATTER_BLOCK));
}

/* The host is trusted with calls of one size, on predefined types, that are not in place. `kind`
 * may be NULL. */
static void note_if_unusual(const struct call *call, const struct kind *kind)
{
    const struct shape *shape = &call->problem.shape;
    if (call->in_place || (kind && shape->bytes != kind->bytes) || !is_usual(&call->send, shape) ||
        !is_usual(&call->receive, shape))
        call->communicator->learner.unusual[shape->collective] |= watch_bit(shape->bytes);
}

int learner_choose(struct call *call, const struct arguments *given, struct choice *choice)
{
    struct communicator *communicator = call->communicator;
    const struct shape *shape = &call->problem.shape;
    struct learner *learner = &communicator->learner;
    bool blocks = given->form == BLOCKING && !given->only_asks;
    bool races =
        blocks && job.settings.learn && !shape->rounds_once && !communicator->context->error;
    struct kind passing, *kind = find(learner, key_of(shape), !given->only_asks);
    if (races && !shape->swaps)
        note_if_unusual(call, kind);
    if (!kind && choice->algorithm && !(blocks && has_cost_enough(learner, shape) && races))
        return MPI_SUCCESS;
    int error = MPI_SUCCESS;
    if (!kind) {
        passing = kind_for(shape, choice);
        kind = &passing;
        const struct kind *last = learner->kinds[KEPT_KINDS - 1];
        if (blocks || !(given->only_asks || (last && last->look)))
            error = keep(communicator, &kind);
    }
    if (error || (races && (error = tend(communicator, kind, shape))) ||
        (races && kind->look && takes_turn(call, kind, choice)))
        return error;
    const struct prediction *way = trusted(&kind->winner, call, kind);
    *choice =
        (struct choice){way->algorithm, way->parameters,
                        same_way(way, &kind->predicted) ? choice->reason : REASON_WON_RACE, NULL};
    /* On a team nothing is kept for `shm`, so that its calls can take the shortcut. */
    if (races && !kind->look && way->algorithm->runner == RUN_SHM)
        forget_first(learner);
    return MPI_SUCCESS;
}

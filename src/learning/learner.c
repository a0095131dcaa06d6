#include "learning/learner.h"

#include "kernels/environment.h"
#include "learning/pooling.h"
#include "plan/cache.h"
#include "race/candidates.h"
#include "race/outcomes.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALLS_BEFORE_FIRST_RACE = 10,
    FIRST_INTERVAL = 256,
    MOST_DOUBLINGS = 7,
    ROTATING_INTERVAL = 4,
    /* About 10 ms of calls. A race with a slow host costs two of the host's own. */
    FIRST_CREDIT = 128 * MIB,
    MOST_CREDIT = 8 * FIRST_CREDIT,
    OVERSUBSCRIBED_SLOWDOWN = 16
};

struct running_race {
    struct race race;
    struct pooling pooling;
};

struct call_class {
    uint64_t key;
    enum collective collective;
    size_t bytes;
    struct prediction predicted, winner;
    struct prediction own;    /* the fastest of choir's own, for calls that the host must not get */
    struct prediction learnt; /* by an earlier job; else it has no algorithm */
    struct verdict verdict;
    double credit;             /* for trials: see race/race.h */
    uint32_t calls_until_race; /* or its next stage. Its plans pay from this. */
    uint32_t when_seen;        /* that count when the hand last came by */
    unsigned races;
    bool bars_host;               /* some rank has made an unusual call */
    struct running_race *running; /* NULL between races */
};

static size_t bytes_of_class(const struct shape *shape)
{
    return sizes_may_differ(shape) ? 0 : shape->bytes;
}

/* Nodes may differ in `shared`. */
static uint64_t key_of(const struct shape *shape)
{
    uint64_t sum = shape->rounds_once ? shape->element << 16 | shape->partial_bytes
                                      : (uint64_t)shape->swaps << 1 | shape->persists;
    return sum << 16 | (uint64_t)shape->collective << 10 | size_class(bytes_of_class(shape)) << 4 |
           (unsigned)shape->arithmetic << 2 | (unsigned)shape->commutative << 1 | is_on_team(shape);
}

void learner_open(struct learner *learner)
{
    learner->full_credit = job.settings.rotate  ? 0
                           : job.oversubscribed ? FIRST_CREDIT / OVERSUBSCRIBED_SLOWDOWN
                                                : FIRST_CREDIT;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        learner->credits[collective] = learner->full_credit;
}

bool learner_inherit(struct learner *learner, const struct learner *parent)
{
    memcpy(learner->unusual, parent->unusual, sizeof learner->unusual);
    for (int i = 0; i < parent->count; i++) {
        if (!parent->classes[i]->races)
            continue;
        struct call_class *class = malloc(sizeof *class);
        if (!class)
            return false;
        *class = *parent->classes[i];
        class->running = NULL;
        learner->classes[learner->count++] = class;
    }
    return true;
}

static void end_race(struct call_class *class)
{
    if (class->running)
        pooling_abandon(&class->running->pooling);
    free(class->running);
    class->running = NULL;
}

static void forget(struct learner *learner, struct call_class *class)
{
    int at = 0;
    while (learner->classes[at] != class)
        at++;
    learner->classes[at] = learner->classes[--learner->count];
    end_race(class);
    free(class);
}

void learner_close(struct learner *learner)
{
    while (learner->count)
        forget(learner, learner->classes[0]);
}

void learner_bar_host(struct communicator *communicator)
{
    for (enum collective collective = 0;
         collective < COLLECTIVES && !communicator->learner.bars_host; collective++)
        cache_expire(&communicator->plans, collective);
    communicator->learner.bars_host = true;
}

static struct call_class *find(const struct learner *learner, const struct shape *shape)
{
    uint64_t key = learner->count ? key_of(shape) : 0;
    for (int i = 0; i < learner->count; i++)
        if (learner->classes[i]->key == key)
            return learner->classes[i];
    return NULL;
}

static bool has_class_of(const struct learner *learner, enum collective collective)
{
    for (int i = 0; i < learner->count; i++)
        if (learner->classes[i]->collective == collective)
            return true;
    return false;
}

static struct call_class class_for(const struct learner *learner, const struct shape *shape,
                                   const struct choice *learnt, const struct choice *choice)
{
    struct prediction ranked[MOST_PREDICTIONS] = {{choice->algorithm, choice->parameters, 0}};
    if (!choice->algorithm)
        predict_all(shape, ranked);
    struct call_class class = {key_of(shape),
                               shape->collective,
                               bytes_of_class(shape),
                               *ranked,
                               *ranked,
                               *ranked,
                               .verdict = {.gain = 1, .seen = {SIZE_MAX, 0}},
                               .credit = FIRST_RACE_CREDIT,
                               .calls_until_race =
                                   job.settings.rotate ? 0 : CALLS_BEFORE_FIRST_RACE,
                               .when_seen = UINT32_MAX};
    if (learnt) {
        struct prediction start = {learnt->algorithm, learnt->parameters, 0};
        class.verdict.lost = *learnt->rule;
        if (predictions_agree(ranked, &start, shape) &&
            (start.algorithm->runner != RUN_HOST || race_admits_host(shape)))
            class.winner = class.learnt = start;
        class.own = class.winner.algorithm->runner == RUN_HOST ? class.own : class.winner;
    } else if (is_on_team(shape)) {
        /* In integers, since the program's rounding mode holds here. */
        uint32_t earned = learner->full_credit / learner_price(shape->collective, shape->bytes) /
                          CALLS_THAT_EARN_ONE;
        class.credit += earned;
        class.calls_until_race = 0;
    }
    return class;
}

/* The clock algorithm: the first class that has neither paid for a call nor been in a race since
 * the hand last came by or, if there is none, the one that the hand is at. */
static struct call_class *least_used(struct learner *learner)
{
    for (int turn = 0; turn < 2 * KEPT_CLASSES; turn++) {
        struct call_class *class = learner->classes[learner->hand];
        learner->hand = (learner->hand + 1) % KEPT_CLASSES;
        if (class->when_seen == class->calls_until_race && !class->running)
            return class;
        class->when_seen = class->calls_until_race;
    }
    learner->hand = (learner->hand + 1) % KEPT_CLASSES;
    return learner->classes[learner->hand];
}

/* Replaces `*class` by a copy that is kept. Only a blocking call may end another's race for that.
 */
static int keep(struct communicator *communicator, struct call_class **class, bool blocks)
{
    struct learner *learner = &communicator->learner;
    if (learner->count == KEPT_CLASSES) {
        struct call_class *victim = least_used(learner);
        if (victim->running && !blocks)
            return MPI_SUCCESS;
        cache_expire(&communicator->plans, victim->collective);
        forget(learner, victim);
    }
    struct call_class *kept = malloc(sizeof *kept);
    if (!kept)
        return MPI_ERR_NO_MEM;
    *kept = **class;
    *class = learner->classes[learner->count++] = kept;
    /* Across nodes no plan can be of a class that is not kept. */
    if (communicator->layout->nodes == 1)
        cache_expire(&communicator->plans, kept->collective);
    return MPI_SUCCESS;
}

static void schedule_race(struct call_class *class)
{
    uint32_t interval = FIRST_INTERVAL << smaller(class->races++, MOST_DOUBLINGS);
    struct race *race = &class->running->race;
    class->calls_until_race = race_pause(race, true, race->rotates ? ROTATING_INTERVAL : interval);
    class->credit = race->credit;
}

/* After each stage, since a long pause may follow. */
static void settle(const struct communicator *communicator, struct call_class *class,
                   const struct shape *shape)
{
    const struct race *race = &class->running->race;
    struct verdict *verdict = &class->verdict;
    class->winner = race->candidates[race->leader].prediction;
    class->own = class->winner.algorithm->runner == RUN_HOST ? class->own : class->winner;
    verdict->is_proven &= race->leader == 0;
    for (int i = 0; i < race->count; i++)
        if (same_choice(&race->candidates[i].prediction, &class->predicted)) {
            struct comparison comparison = race_compare(race, race->leader, i);
            verdict->gain = comparison.gain;
            verdict->is_proven =
                comparison.is_proven || (verdict->is_proven && comparison.gain > 1.1);
        }
    /* A host that this program bars has not lost. */
    if (class->learnt.algorithm &&
        !(class->bars_host && class->learnt.algorithm->runner == RUN_HOST))
        verdict->lost.origin = same_choice(&class->winner, &class->learnt) ? LEARNT : WITHDRAWN;
    if (communicator->rank != 0)
        return;
    struct verdict told = *verdict;
    if (class->collective == BARRIER)
        told.seen = ANY_RANGE;
    else if (class->bytes && class->winner.algorithm->runner == RUN_HOST)
        told.seen = (struct range){class->bytes, class->bytes};
    size_t most = (size_t)1 << size_class(class->bytes);
    outcomes_add(race, shape, class->bytes ? (struct range){most / 2 + 1, most} : ANY_RANGE,
                 &class->predicted, &told);
}

/* Opens the class's race, or judges a stage whose times have been reduced. If a rank has barred the
 * host, the race starts afresh without it. */
NEVER_INLINE void decide(const struct communicator *communicator, struct call_class *class,
                         const struct shape *shape)
{
    struct race *race = &class->running->race;
    bool is_open = race->count;
    class->bars_host |= race->times.bars_host || communicator->learner.bars_host;
    if (class->bars_host && race_has_host(race)) {
        class->winner = class->own;
        is_open = false;
    }
    struct race_rules rules = {class->races, class->bars_host, job.settings.rotate,
                               job.settings.save_tuning && !class->verdict.is_proven,
                               class->credit};
    bool goes_on = is_open ? race_judge(race) : race_open(race, shape, class->winner, rules);
    class->verdict.is_final = !goes_on;
    if (race->has_scored)
        settle(communicator, class, shape);
    if (goes_on) {
        class->calls_until_race = race_pause(race, false, 0);
        class->credit = race->credit;
        return;
    }
    schedule_race(class);
    end_race(class);
}

/* Opens, advances or closes the class's race before a blocking call that its pause does not cover.
 */
static int tend(struct communicator *communicator, struct call_class *class,
                const struct shape *shape)
{
    struct running_race *running = class->running;
    if (!running) {
        if (!(class->running = calloc(1, sizeof *class->running)))
            return MPI_ERR_NO_MEM;
    } else {
        if (!race_stage_is_over(&running->race))
            return MPI_SUCCESS;
        if (!running->pooling.calls)
            running->race.times.bars_host =
                communicator->learner.unusual[class->collective] & learner_size_bit(class->bytes);
        int error = pooling_advance(&running->pooling, communicator->context, &running->race.times);
        if (error || running->pooling.calls)
            return error;
    }
    struct environment programs = environment_enter();
    decide(communicator, class, shape);
    environment_leave(programs);
    cache_expire(&communicator->plans, class->collective);
    return MPI_SUCCESS;
}

/* For a call on a team, of a class that is not kept. False if it is to get a race. */
static bool pay_for_size(struct learner *learner, struct plan *draft)
{
    const struct shape *shape = &draft->problem.shape;
    draft->credit = &learner->credits[shape->collective];
    draft->price = learner_price(shape->collective, shape->bytes);
    if (*draft->credit >= draft->price) {
        *draft->credit -= draft->price;
        return true;
    }
    *draft->credit = learner->full_credit =
        (uint32_t)smaller(learner->full_credit + learner->full_credit / 8, MOST_CREDIT);
    return false;
}

/* All ranks know the size, so they need not wait for each other to keep another from the host. */
static const struct prediction *trusted(const struct prediction *prediction,
                                        const struct plan *draft, const struct call_class *class)
{
    bool fits = draft->form == BLOCKING && draft->problem.shape.bytes == class->bytes &&
                !draft->communicator->learner.bars_host;
    return prediction->algorithm->runner != RUN_HOST || fits ? prediction : &class->own;
}

static bool takes_turn(struct plan *draft, struct call_class *class, struct choice *choice)
{
    struct race *race = &class->running->race;
    const struct prediction *prediction = trusted(&race_next(race)->prediction, draft, class);
    draft->race = race->timed ? race : NULL;
    draft->pooling_calls = class->running->pooling.calls;
    if (same_choice(prediction, &class->winner))
        return false;
    *choice = (struct choice){prediction->algorithm, prediction->parameters, REASON_ON_TRIAL, NULL};
    return true;
}

static bool is_usual(const struct view *view, const struct shape *shape)
{
    return view->spread == ABSENT ||
           (view->type && view->type->predefined &&
            (view->bytes == shape->bytes || shape->collective == REDUCE_SCATTER_BLOCK));
}

/* The host is trusted with calls of one size, on predefined types, that are not in place. `class`
 * may be NULL. */
static void note_if_unusual(const struct plan *draft, const struct call_class *class)
{
    const struct shape *shape = &draft->problem.shape;
    if (draft->in_place || (class && shape->bytes != class->bytes) ||
        !is_usual(&draft->send, shape) || !is_usual(&draft->receive, shape))
        learner_note_unusual(&draft->communicator->learner, shape->collective, shape->bytes);
}

/* The class's last race may have cost more than the usual credit lasts for. */
static void leave_to_team(struct plan *draft, struct call_class *class)
{
    struct communicator *communicator = draft->communicator;
    uint32_t *credit = &communicator->learner.credits[class->collective];
    size_t owed = (size_t) class->calls_until_race * learner_price(class->collective, class->bytes);
    if (!job.settings.rotate)
        *credit = (uint32_t)smaller(larger(*credit, owed), UINT32_MAX);
    cache_expire(&communicator->plans, class->collective);
    forget(&communicator->learner, class);
    plan_expire(draft);
}

/* Counts a blocking call against the pause, or takes the race a step on. */
static bool is_trial(struct plan *draft, struct call_class *class, int *error)
{
    const struct shape *shape = &draft->problem.shape;
    struct range *seen = &class->verdict.seen;
    if (class->bytes)
        *seen =
            (struct range){smaller(seen->least, shape->bytes), larger(seen->most, shape->bytes)};
    if (class->calls_until_race) {
        class->calls_until_race--;
        return false;
    }
    *error = tend(draft->communicator, class, shape);
    return !*error && class->running && !class->calls_until_race;
}

int learner_choose(struct plan *draft, const struct arguments *given, const struct choice *learnt,
                   struct choice *choice)
{
    struct communicator *communicator = draft->communicator;
    const struct shape *shape = &draft->problem.shape;
    struct learner *learner = &communicator->learner;
    bool blocks = given->form == BLOCKING && !given->only_asks;
    bool races =
        blocks && job.settings.learn && !shape->rounds_once && !communicator->context->error;
    struct call_class passing, *class = find(learner, shape);
    if (races && !shape->swaps)
        note_if_unusual(draft, class);
    if (!class && !learnt && choice->algorithm && (!races || pay_for_size(learner, draft))) {
        draft->is_elastic = blocks && !has_class_of(learner, shape->collective);
        return MPI_SUCCESS;
    }
    int error = MPI_SUCCESS;
    if (!class) {
        passing = class_for(learner, shape, learnt, choice);
        class = &passing;
        error = given->only_asks ? MPI_SUCCESS : keep(communicator, &class, blocks);
    }
    draft->credit = &class->calls_until_race;
    draft->price = races;
    if (class == &passing)
        plan_expire(draft);
    if (!error && races && is_trial(draft, class, &error) && takes_turn(draft, class, choice))
        return MPI_SUCCESS;
    if (error)
        return error;
    const struct prediction *prediction = trusted(&class->winner, draft, class);
    enum reason reason = same_choice(prediction, &class->learnt)      ? REASON_TUNING
                         : same_choice(prediction, &class->predicted) ? choice->reason
                                                                      : REASON_WON_RACE;
    *choice = (struct choice){prediction->algorithm, prediction->parameters, reason, NULL};
    if (races && !class->running && prediction->algorithm->runner == RUN_SHM && !learnt &&
        !class->learnt.algorithm)
        leave_to_team(draft, class);
    return MPI_SUCCESS;
}

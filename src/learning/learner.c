/* Keeps a communicator's call classes, opens and advances their races on the program's blocking
 * calls, and chooses each call's algorithm from the results. */
#include "learning/learner.h"

#include "kernels/environment.h"
#include "learning/time_reduction.h"
#include "plan/cache.h"
#include "race/candidates.h"
#include "race/outcomes.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALLS_BEFORE_FIRST_RACE = 10,
    /* The least number of calls between the first two races of a class. It doubles after each race,
     * at most MOST_DOUBLINGS times. CHOIR_LEARN=rotate uses ROTATING_INTERVAL instead. */
    FIRST_INTERVAL = 256,
    MOST_DOUBLINGS = 7,
    ROTATING_INTERVAL = 4,
    /* A collective's first budget on one node lasts for about 10 ms of calls. Races wait that long
     * because even the shortest one makes two calls with the host, which may be slow. */
    FIRST_BUDGET = 128 * MIB,
    MOST_BUDGET = 8 * FIRST_BUDGET,
    /* Calls are taken to be this many times as slow where ranks outnumber their cores. */
    OVERSUBSCRIBED_SLOWDOWN = 16
};

struct running_race {
    struct race race;
    struct time_reduction reduction;
};

struct call_class {
    uint64_t key; /* see key_of() */
    enum collective collective;
    size_t bytes; /* of the class's first call; 0 where ranks may give different sizes */
    struct prediction predicted, winner;
    /* The fastest of choir's own algorithms, for the calls that the host must not get. */
    struct prediction best_own;
    /* The choice of a learnt rule from an earlier job. Without one, its `algorithm` is NULL. */
    struct prediction learnt;
    struct decision decision;
    /* The time that its races may still add to the program (race/race.h). This is not the budget
     * that plans are charged to. */
    double budget;
    /* The calls left until the next race, or the next stage of the running one. The class's plans
     * use this counter as their budget. */
    uint32_t calls_until_race;
    uint32_t count_at_last_sweep; /* `calls_until_race` when the clock hand last passed */
    unsigned races;               /* how many have finished */
    bool bars_host;               /* some rank has made an unusual call */
    struct running_race *running; /* NULL between races */
};

static size_t bytes_of_class(const struct shape *shape)
{
    return sizes_may_differ(shape) ? 0 : shape->bytes;
}

/* Returns the key that identifies a call's class. It holds is_on_team() and not `shared`, which may
 * differ between the nodes of a communicator. The bits from 16 up hold the sizes of an element and
 * of its partial sum if the call rounds once, and otherwise `swaps` and `persists`. */
static uint64_t key_of(const struct shape *shape)
{
    uint64_t sum = shape->rounds_once ? shape->element << 16 | shape->partial_bytes
                                      : (uint64_t)shape->swaps << 1 | shape->persists;
    return sum << 16 | (uint64_t)shape->collective << 10 | size_class(bytes_of_class(shape)) << 4 |
           (unsigned)shape->arithmetic << 2 | (unsigned)shape->commutative << 1 | is_on_team(shape);
}

void learner_open(struct learner *learner)
{
    learner->full_budget = job.settings.rotate  ? 0
                           : job.oversubscribed ? FIRST_BUDGET / OVERSUBSCRIBED_SLOWDOWN
                                                : FIRST_BUDGET;
    for (enum collective collective = 0; collective < COLLECTIVES; collective++)
        learner->budgets[collective] = learner->full_budget;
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
        time_reduction_abandon(&class->running->reduction);
    free(class->running);
    class->running = NULL;
}

static void forget_class(struct learner *learner, struct call_class *class)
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
        forget_class(learner, learner->classes[0]);
}

void learner_bar_host(struct communicator *communicator)
{
    for (enum collective collective = 0;
         collective < COLLECTIVES && !communicator->learner.bars_host; collective++)
        cache_expire(&communicator->plans, collective);
    communicator->learner.bars_host = true;
}

static struct call_class *find_class(const struct learner *learner, const struct shape *shape)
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

/* Returns a new class for a call. Its winner is the learnt rule's choice if that may run, and
 * otherwise the predicted choice, which is `choice` where that has an algorithm. */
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
                               .decision = {.gain = 1, .sizes_seen = {SIZE_MAX, 0}},
                               .budget = FIRST_RACE_BUDGET,
                               .calls_until_race =
                                   job.settings.rotate ? 0 : CALLS_BEFORE_FIRST_RACE,
                               .count_at_last_sweep = UINT32_MAX};
    if (learnt) {
        struct prediction start = {learnt->algorithm, learnt->parameters, 0};
        class.decision.learnt_rule = *learnt->rule;
        if (predictions_give_same_bits(ranked, &start, shape) &&
            (start.algorithm->runner != RUN_HOST || race_admits_host(shape)))
            class.winner = class.learnt = start;
        class.best_own = class.winner.algorithm->runner == RUN_HOST ? class.best_own : class.winner;
    } else if (is_on_team(shape)) {
        /* The calls that used up the collective's budget count towards the race's budget. This is
         * integer arithmetic, because the program's rounding mode is in force here. */
        uint32_t accrued = learner->full_budget / learner_charge(shape->collective, shape->bytes) /
                           CALLS_PER_BUDGET_UNIT;
        class.budget += accrued;
        class.calls_until_race = 0;
    }
    return class;
}

/* Picks the class to evict, by the clock algorithm. That is the first class that has no race
 * running and has not been charged for a call since the hand last passed it. If there is none, it
 * is simply the next class. */
static struct call_class *least_used(struct learner *learner)
{
    for (int turn = 0; turn < 2 * KEPT_CLASSES; turn++) {
        struct call_class *class = learner->classes[learner->hand];
        learner->hand = (learner->hand + 1) % KEPT_CLASSES;
        if (class->count_at_last_sweep == class->calls_until_race && !class->running)
            return class;
        class->count_at_last_sweep = class->calls_until_race;
    }
    learner->hand = (learner->hand + 1) % KEPT_CLASSES;
    return learner->classes[learner->hand];
}

/* Stores a copy of `*class` in the learner, evicting another class if need be, and points `*class`
 * at the copy. Only a blocking call may evict a class whose race is running; any other call then
 * leaves `*class` as it is. Returns an MPI error code. */
static int keep_class(struct communicator *communicator, struct call_class **class, bool blocks)
{
    struct learner *learner = &communicator->learner;
    if (learner->count == KEPT_CLASSES) {
        struct call_class *victim = least_used(learner);
        if (victim->running && !blocks)
            return MPI_SUCCESS;
        cache_expire(&communicator->plans, victim->collective);
        forget_class(learner, victim);
    }
    struct call_class *kept = malloc(sizeof *kept);
    if (!kept)
        return MPI_ERR_NO_MEM;
    *kept = **class;
    *class = learner->classes[learner->count++] = kept;
    /* On one node, cached plans may already serve this class from the collective's budget, so they
     * must expire. Across nodes, a plan is reused only while its class is kept. */
    if (communicator->layout->nodes == 1)
        cache_expire(&communicator->plans, kept->collective);
    return MPI_SUCCESS;
}

/* At the end of a race: sets the number of calls until the class's next one. */
static void schedule_race(struct call_class *class)
{
    uint32_t interval = FIRST_INTERVAL << smaller(class->races++, MOST_DOUBLINGS);
    struct race *race = &class->running->race;
    class->calls_until_race = race_pause(race, true, race->rotates ? ROTATING_INTERVAL : interval);
    class->budget = race->budget;
}

/* Makes the race's best candidate the class's winner and updates the decision. Rank 0 of the
 * communicator also records the outcome, for the report and the tuning file. This is done after
 * each stage and not just the last, since a long pause may follow. */
static void record_decision(const struct communicator *communicator, struct call_class *class,
                            const struct shape *shape)
{
    const struct race *race = &class->running->race;
    struct decision *decision = &class->decision;
    class->winner = race->candidates[race->best].prediction;
    class->best_own = class->winner.algorithm->runner == RUN_HOST ? class->best_own : class->winner;
    /* An earlier proof of the gain over the predicted choice stands while the incumbent, candidate
     * 0, is still the best, unless this race has measured a gain of 10% or less. */
    decision->is_proven &= race->best == 0;
    for (int i = 0; i < race->count; i++)
        if (same_choice(&race->candidates[i].prediction, &class->predicted)) {
            struct comparison comparison = race_compare(race, race->best, i);
            decision->gain = comparison.gain;
            decision->is_proven =
                comparison.is_proven || (decision->is_proven && comparison.gain > 1.1);
        }
    /* A learnt rule that names the host is not withdrawn just because this program bars the
     * host. */
    if (class->learnt.algorithm &&
        !(class->bars_host && class->learnt.algorithm->runner == RUN_HOST))
        decision->learnt_rule.origin =
            same_choice(&class->winner, &class->learnt) ? LEARNT : WITHDRAWN;
    if (communicator->rank != 0)
        return;
    struct decision reported = *decision;
    if (class->collective == BARRIER)
        reported.sizes_seen = ANY_RANGE;
    else if (class->bytes && class->winner.algorithm->runner == RUN_HOST)
        reported.sizes_seen = (struct range){class->bytes, class->bytes};
    size_t most = (size_t)1 << size_class(class->bytes);
    outcomes_add(race, shape, class->bytes ? (struct range){most / 2 + 1, most} : ANY_RANGE,
                 &class->predicted, &reported);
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
        class->winner = class->best_own;
        is_open = false;
    }
    struct race_options options = {class->races, class->bars_host, job.settings.rotate,
                                   job.settings.save_tuning && !class->decision.is_proven,
                                   class->budget};
    bool goes_on = is_open ? race_judge(race) : race_open(race, shape, class->winner, options);
    class->decision.is_final = !goes_on;
    if (race->has_scored)
        record_decision(communicator, class, shape);
    if (goes_on) {
        class->calls_until_race = race_pause(race, false, 0);
        class->budget = race->budget;
        return;
    }
    schedule_race(class);
    end_race(class);
}

/* Advances the class's race before a blocking call, when no pause is under way. It opens a race if
 * none is running. Once a stage is over it drives the time reduction, and when that is complete it
 * has the stage judged. Returns an MPI error code. */
static int advance_race(struct communicator *communicator, struct call_class *class,
                        const struct shape *shape)
{
    struct running_race *running = class->running;
    if (!running) {
        if (!(class->running = calloc(1, sizeof *class->running)))
            return MPI_ERR_NO_MEM;
    } else {
        if (!race_stage_is_over(&running->race))
            return MPI_SUCCESS;
        if (!running->reduction.calls)
            running->race.times.bars_host =
                communicator->learner.unusual[class->collective] & learner_size_bit(class->bytes);
        int error = time_reduction_advance(&running->reduction, communicator->context,
                                           &running->race.times);
        if (error || running->reduction.calls)
            return error;
    }
    struct environment program_environment = environment_enter();
    decide(communicator, class, shape);
    environment_leave(program_environment);
    cache_expire(&communicator->plans, class->collective);
    return MPI_SUCCESS;
}

/* Charges a call on one node, whose class is not kept, to its collective's budget. If too little is
 * left, it refills the budget and returns false: the call's class then gets a race. */
static bool charge_collective(struct learner *learner, struct plan *draft)
{
    const struct shape *shape = &draft->problem.shape;
    draft->budget = &learner->budgets[shape->collective];
    draft->charge = learner_charge(shape->collective, shape->bytes);
    if (*draft->budget >= draft->charge) {
        *draft->budget -= draft->charge;
        return true;
    }
    *draft->budget = learner->full_budget =
        (uint32_t)smaller(learner->full_budget + learner->full_budget / 8, MOST_BUDGET);
    return false;
}

/* Returns `prediction`, or the best of choir's own algorithms if that is the host and the host must
 * not get this call. The host gets only blocking calls of the class's first size. All ranks know
 * the size, so they reach the same answer without a message. */
static const struct prediction *unless_host_barred(const struct prediction *prediction,
                                                   const struct plan *draft,
                                                   const struct call_class *class)
{
    bool fits = draft->form == BLOCKING && draft->problem.shape.bytes == class->bytes &&
                !draft->communicator->learner.bars_host;
    return prediction->algorithm->runner != RUN_HOST || fits ? prediction : &class->best_own;
}

/* Counts the call in the class's race, and marks the draft if the call is to be timed. If it is the
 * turn of a candidate other than the class's winner, puts that in `choice` and returns true. */
static bool choose_trial(struct plan *draft, struct call_class *class, struct choice *choice)
{
    struct race *race = &class->running->race;
    const struct prediction *prediction =
        unless_host_barred(&race_next(race)->prediction, draft, class);
    draft->race = race->timed ? race : NULL;
    draft->time_reduction_calls = class->running->reduction.calls;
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

/* Records the call as unusual unless the host is trusted with it. The host is trusted only with
 * calls of the class's first size, on predefined datatypes, that are not in place. `class` may be
 * NULL. */
static void note_if_unusual(const struct plan *draft, const struct call_class *class)
{
    const struct shape *shape = &draft->problem.shape;
    if (draft->in_place || (class && shape->bytes != class->bytes) ||
        !is_usual(&draft->send, shape) || !is_usual(&draft->receive, shape))
        learner_note_unusual(&draft->communicator->learner, shape->collective, shape->bytes);
}

/* Forgets a class that `shm` has won, so that its calls are charged to the collective's budget
 * again. The class's last race may need a longer pause than that budget lasts, so the budget is
 * raised to cover the pause. */
static void return_class_to_shm(struct plan *draft, struct call_class *class)
{
    struct communicator *communicator = draft->communicator;
    uint32_t *budget = &communicator->learner.budgets[class->collective];
    size_t pause_charge =
        (size_t) class->calls_until_race * learner_charge(class->collective, class->bytes);
    if (!job.settings.rotate)
        *budget = (uint32_t)smaller(larger(*budget, pause_charge), UINT32_MAX);
    cache_expire(&communicator->plans, class->collective);
    forget_class(&communicator->learner, class);
    plan_expire(draft);
}

/* Notes the size of a blocking call, and either counts the call against the class's pause or
 * advances its race. Returns whether the call is part of a race. */
static bool is_trial(struct plan *draft, struct call_class *class, int *error)
{
    const struct shape *shape = &draft->problem.shape;
    struct range *seen = &class->decision.sizes_seen;
    if (class->bytes)
        *seen =
            (struct range){smaller(seen->least, shape->bytes), larger(seen->most, shape->bytes)};
    if (class->calls_until_race) {
        class->calls_until_race--;
        return false;
    }
    *error = advance_race(draft->communicator, class, shape);
    return !*error && class->running && !class->calls_until_race;
}

int learner_choose(struct plan *draft, const struct arguments *given, const struct choice *learnt,
                   struct choice *choice)
{
    struct communicator *communicator = draft->communicator;
    const struct shape *shape = &draft->problem.shape;
    struct learner *learner = &communicator->learner;
    bool blocks = given->form == BLOCKING && !given->is_dry_run;
    bool races =
        blocks && job.settings.learn && !shape->rounds_once && !communicator->context->error;
    struct call_class temporary, *class = find_class(learner, shape);
    /* An alltoall in place has a class of its own, in which the host never races. Noting it would
     * bar the host from the other alltoalls of its size. */
    if (races && !shape->swaps)
        note_if_unusual(draft, class);
    if (!class && !learnt && choice->algorithm && (!races || charge_collective(learner, draft))) {
        draft->is_resizable = blocks && !has_class_of(learner, shape->collective);
        return MPI_SUCCESS;
    }
    int error = MPI_SUCCESS;
    if (!class) {
        temporary = class_for(learner, shape, learnt, choice);
        class = &temporary;
        error = given->is_dry_run ? MPI_SUCCESS : keep_class(communicator, &class, blocks);
    }
    draft->budget = &class->calls_until_race;
    draft->charge = races;
    if (class == &temporary)
        plan_expire(draft);
    if (!error && races && is_trial(draft, class, &error) && choose_trial(draft, class, choice))
        return MPI_SUCCESS;
    if (error)
        return error;
    const struct prediction *prediction = unless_host_barred(&class->winner, draft, class);
    enum reason reason = same_choice(prediction, &class->learnt)      ? REASON_TUNING
                         : same_choice(prediction, &class->predicted) ? choice->reason
                                                                      : REASON_WON_RACE;
    *choice = (struct choice){prediction->algorithm, prediction->parameters, reason, NULL};
    if (races && !class->running && prediction->algorithm->runner == RUN_SHM && !learnt &&
        !class->learnt.algorithm)
        return_class_to_shm(draft, class);
    return MPI_SUCCESS;
}

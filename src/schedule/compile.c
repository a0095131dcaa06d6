/* Orders a schedule's steps into a list, by simulating a run that starts every message as early as
 * it can and waits only when nothing else is ready. */
#include "schedule/compile.h"

#include <stdint.h>

struct compiler {
    const struct schedule *s;
    struct instructions *list;
    step first_unstarted;
    uint64_t awaited; /* the asynchronous steps that the list has waited for so far */
    struct compiled_step {
        uint64_t bit;       /* 0 unless it is asynchronous */
        uint64_t ancestors; /* the asynchronous steps that must finish before it starts */
        bool started, finished;
    } steps[MOST_COMPILED_STEPS];
};

/* Sets each step's `bit` and `ancestors`. Returns false if the schedule has a kind of step that a
 * list cannot hold, or too many asynchronous steps. */
static bool find_ancestors(struct compiler *c)
{
    int asynchronous = 0;
    for (step at = 0; at < c->s->count; at++) {
        const struct step_record *record = &c->s->steps[at];
        struct compiled_step *own = &c->steps[at];
        *own = (struct compiled_step){0};
        if (record->kind == STEP_EXTEND || record->kind == STEP_OFFLOAD)
            return false;
        if (step_is_asynchronous(record) && asynchronous == MOST_ASYNCHRONOUS_STEPS)
            return false;
        if (step_is_asynchronous(record))
            own->bit = (uint64_t)1 << asynchronous++;
        for (int which = 0; which < 2; which++) {
            step after = record->after[which];
            if (after != AT_START)
                own->ancestors |= c->steps[after].ancestors | c->steps[after].bit;
        }
        if (record->behind != AT_START)
            own->ancestors |= c->steps[record->behind].ancestors;
    }
    return true;
}

static bool has_finished(const struct compiler *c, step at)
{
    return at == AT_START || c->steps[at].finished;
}

static bool is_ready(const struct compiler *c, step at)
{
    const struct step_record *record = &c->s->steps[at];
    return !c->steps[at].started && has_finished(c, record->after[0]) &&
           has_finished(c, record->after[1]) &&
           (record->behind == AT_START || c->steps[record->behind].started);
}

/* Appends the instruction that starts a step. Returns false if the step is asynchronous and the
 * list has already waited for a step that it does not depend on. */
static bool start(struct compiler *c, step at)
{
    struct compiled_step *own = &c->steps[at];
    own->started = true;
    own->finished = !own->bit;
    if (c->s->steps[at].kind != STEP_JOIN)
        c->list->of[c->list->count++] = (struct instruction){at, false};
    return !own->bit || !(c->awaited & ~own->ancestors);
}

static void wait_for(struct compiler *c, step at)
{
    if (has_finished(c, at))
        return;
    c->steps[at].finished = true;
    c->awaited |= c->steps[at].bit;
    c->list->of[c->list->count++] = (struct instruction){at, true};
}

/* Starts every ready step whose kind has its bit set in `kinds`. Returns false if start() does. */
static bool start_all(struct compiler *c, unsigned kinds)
{
    for (step at = c->first_unstarted; at < c->s->count; at++)
        if (kinds >> c->s->steps[at].kind & 1 && is_ready(c, at) && !start(c, at))
            return false;
    return true;
}

/* Called when no message is ready to start. Starts the first local step that is ready or, if there
 * is none, waits for the dependencies of the first unstarted step. Those have been started, because
 * steps depend only on earlier ones. */
static void compute_or_wait(struct compiler *c)
{
    while (c->first_unstarted < c->s->count && c->steps[c->first_unstarted].started)
        c->first_unstarted++;
    for (step at = c->first_unstarted; at < c->s->count; at++)
        if (is_ready(c, at)) {
            start(c, at);
            return;
        }
    for (int which = 0; which < 2 && c->first_unstarted < c->s->count; which++)
        wait_for(c, c->s->steps[c->first_unstarted].after[which]);
}

bool schedule_compile(const struct schedule *s, struct instructions *list)
{
    struct compiler c;
    c.s = s;
    c.list = list;
    c.first_unstarted = list->count = 0;
    c.awaited = 0;
    if (s->count > MOST_COMPILED_STEPS || s->continues || !find_ancestors(&c))
        return false;
    while (c.first_unstarted < s->count) {
        if (!start_all(&c, 1U << STEP_JOIN | 1U << STEP_RECEIVE) ||
            !start_all(&c, 1U << STEP_SEND | 1U << STEP_NODE))
            return false;
        compute_or_wait(&c);
    }
    /* Wait for whatever is left, and for the sends first, since they tend to finish first. */
    for (step at = 0; at < s->count; at++)
        if (s->steps[at].kind == STEP_SEND)
            wait_for(&c, at);
    for (step at = 0; at < s->count; at++)
        wait_for(&c, at);
    return true;
}

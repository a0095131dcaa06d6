#include "cost/rehearsal.h"

#include <stdlib.h>
#include <string.h>

struct rehearsal {
    struct schedule *schedules;
    bool **finished; /* by rank and step */
};

static bool make_room(struct rehearsal *r, int rank, int known)
{
    size_t count = (size_t)r->schedules[rank].count;
    bool *finished = realloc(r->finished[rank], count + 1);
    if (!finished)
        return false;
    memset(finished + known, 0, count - (size_t)known);
    r->finished[rank] = finished;
    return !r->schedules[rank].failed;
}

/* The send that meets a receive, if it has been built and has finished. */
static const struct step_record *sent_for(const struct rehearsal *r, int rank,
                                          const struct step_record *receive)
{
    int earlier = 0;
    for (step at = receive->behind; at != AT_START; at = r->schedules[rank].steps[at].behind)
        earlier++;
    const struct schedule *theirs = &r->schedules[receive->peer];
    for (step at = 0; at < theirs->count; at++) {
        const struct step_record *send = &theirs->steps[at];
        if (send->kind == STEP_SEND && send->peer == rank && send->stream == receive->stream &&
            earlier-- == 0)
            return r->finished[receive->peer][at] ? send : NULL;
    }
    return NULL;
}

static bool receive_notes(const struct rehearsal *r, int rank, const struct step_record *receive)
{
    const struct step_record *send = receive->peer == ANY_PEER ? NULL : sent_for(r, rank, receive);
    if (!send || send->from.buffer != BUFFER_NOTES || send->from.bytes != receive->to.bytes)
        return false;
    memcpy((char *)r->schedules[rank].notes + receive->to.offset,
           (const char *)r->schedules[receive->peer].notes + send->from.offset, send->from.bytes);
    return true;
}

static bool can_finish(const struct rehearsal *r, int rank, step at)
{
    const struct step_record *record = &r->schedules[rank].steps[at];
    for (int side = 0; side < 2; side++)
        if (record->after[side] != AT_START && !r->finished[rank][record->after[side]])
            return false;
    if (record->kind == STEP_RECEIVE && record->to.buffer == BUFFER_NOTES)
        return receive_notes(r, rank, record);
    return record->kind != STEP_EXTEND || !record->watch_count;
}

static bool extend(struct rehearsal *r, int rank, step at)
{
    struct schedule *s = &r->schedules[rank];
    int known = s->count;
    s->steps[at].extend(s, r->finished[rank]);
    s->steps[at].kind = STEP_JOIN;
    for (step added = known; added < s->count; added++)
        if (s->steps[added].after[1] == AT_START)
            s->steps[added].after[1] = at;
    return make_room(r, rank, known);
}

static bool run(struct rehearsal *r, int ranks)
{
    for (int rank = 0; rank < ranks; rank++)
        if (!make_room(r, rank, 0))
            return false;
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < ranks; rank++)
            for (step at = 0; at < r->schedules[rank].count; at++) {
                if (r->finished[rank][at] || !can_finish(r, rank, at))
                    continue;
                moved = r->finished[rank][at] = true;
                if (r->schedules[rank].steps[at].kind == STEP_EXTEND && !extend(r, rank, at))
                    return false;
            }
    }
    return true;
}

bool rehearse(struct schedule *schedules, int ranks)
{
    struct rehearsal r = {schedules, calloc((size_t)ranks, sizeof(bool *))};
    bool done = r.finished && run(&r, ranks);
    for (int rank = 0; r.finished && rank < ranks; rank++)
        free(r.finished[rank]);
    free(r.finished);
    return done;
}

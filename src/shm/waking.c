/* Makes and answers requests to be woken. See waking.h.
 *
 * A sleeper stores its request and then sets the waker's `has_sleepers`. The waker clears that flag
 * and then reads the requests. These accesses are sequentially consistent, so either the waker sees
 * the request, or the flag is left set for its next look. */
#include "shm/waking.h"

/* Encodes a channel's `request`: `rank`, or any rank if that is NOBODY, should wake `sleeper`. The
 * result is never 0, which stands for no request. */
static int request_for(int rank, enum sleeper sleeper)
{
    return (rank - NOBODY + 1) * SLEEPERS + (int)sleeper;
}

/* Returns the rank whose next post is all that this rank is waiting for. Returns NOBODY if there is
 * none, or if this rank also waits for its own posts to be read. */
static int only_awaited_rank(struct team *team)
{
    bool has_others = team->lacks_room || !team_is_settled(team);
    team->lacks_room = false; /* the next step finds out afresh */
    return has_others ? NOBODY : team_awaited(team);
}

bool team_request_wake(struct team *team, enum sleeper sleeper)
{
    int awaited = only_awaited_rank(team), request = request_for(awaited, sleeper);
    bool stands = atomic_exchange(&team->own->request, request) == request;
    int first = awaited == NOBODY ? 0 : awaited, end = awaited == NOBODY ? team->size : awaited + 1;
    for (int rank = first; rank < end; rank++) {
        atomic_bool *flag = &team->members[rank].channel->has_sleepers;
        if (rank != team->rank && !atomic_load(flag)) {
            atomic_store(flag, true);
            stands = false;
        }
    }
    return stands;
}

void team_wake_sleepers(struct team *team)
{
    atomic_store(&team->own->has_sleepers, false);
    for (int rank = 0; rank < team->size; rank++) {
        const struct member *member = &team->members[rank];
        int request = atomic_load(&member->channel->request);
        enum sleeper sleeper = (enum sleeper)(request % SLEEPERS);
        bool is_for_us =
            request == request_for(NOBODY, sleeper) || request == request_for(team->rank, sleeper);
        /* Clearing the request with a compare-and-swap lets only one rank ring for it. */
        if (rank != team->rank && is_for_us &&
            atomic_compare_exchange_strong(&member->channel->request, &request, 0))
            doorbell_ring(&member->region->doorbell, sleeper);
    }
}

void team_wake_helpers(struct team *team)
{
    for (int rank = 0; rank < team->size; rank++) {
        struct member *member = &team->members[rank];
        /* Relaxed: the flag publishes no data, and the caller comes back soon. */
        if (rank != team->rank &&
            atomic_load_explicit(&member->channel->owes, memory_order_relaxed))
            doorbell_wake_helper(&member->region->doorbell, &member->seen_visits);
    }
}

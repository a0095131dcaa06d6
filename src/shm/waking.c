#include "shm/waking.h"

/* A channel's `request` is 0 for none. */
static int request_for(int rank, enum sleeper sleeper)
{
    return (rank - NOBODY + 1) * SLEEPERS + (int)sleeper;
}

/* NOBODY, unless one rank's next post is all that this rank waits for. */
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
        if (rank != team->rank && is_for_us &&
            atomic_compare_exchange_strong(&member->channel->request, &request, 0))
            bell_ring(&member->region->bell, sleeper);
    }
}

void team_call_helpers(struct team *team)
{
    for (int rank = 0; rank < team->size; rank++) {
        struct member *member = &team->members[rank];
        if (rank != team->rank &&
            atomic_load_explicit(&member->channel->owes, memory_order_relaxed))
            bell_call_helper(&member->region->bell, &member->seen_visits);
    }
}

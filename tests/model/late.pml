/* The long broadcast of src/shm/broadcast.c: arrivals, admission, passes and single copy. Rank 2
 * joins the first of two broadcasts only when rank 1 has left it, so nobody but the root may wait
 * for rank 2. */
#define RANKS 3
#include "calls.pml"

#define ROUNDS 2

byte buffer[RANKS]; /* the program's buffer: which call's data it holds */
bool is_single_copy[3];   /* by call: what the root's first post says */
bool punctual_has_left;

#define has_no_pass(rank) (is_other(own, rank) && team.pass[rank] == team.next)
#define wants_pass(rank) (has_no_pass(rank) && done_of(own, rank) == plus(arrival, 1))
#define is_served(l, rank, p, r) (!has_no_pass(rank) || !before(done_of(own, rank), team.next))

/* The root's wait for late ranks needs no model: any delay may come between an arrival and this. */
inline admit()
{
    for (peer : 0 .. RANKS - 1) {
        if
        :: wants_pass(peer) ->
            team.pass[peer] = base;
            channels[end_of(peer)].pass_start = base
        :: else
        fi
    }
}

/* single_copy.c. */
inline post_single_copy(call)
{
    atomic {
        buffer[me] = call;
        is_single_copy[call] = true
    }
    post(base, READERS_ALL, false);
#ifndef BROKEN_SINGLE_COPY_NOT_AWAITED
    was_read(own, base, READERS_ALL)
#endif
}

inline serve_passes()
{
    atomic {
        for (each : 0 .. RANKS - 1) {
            team.pass[each] = team.next
        }
        each = 0;
        team.pass_length = ROUNDS;
        arrival = base;
        base = plus(base, 1)
    }
    post(arrival, READERS_ALL, false);
    do
    :: wants_pass(0) || wants_pass(1) || wants_pass(2) ->
        admit();
        assert(!before(team.next, plus(base, ROUNDS)));
        out = 0;
        post_fragments(ROUNDS, READERS_PASS, true);
        base = plus(base, ROUNDS)
    :: EVERY(is_served, 0, 0, 0) -> break
#ifdef BROKEN_ROOT_LEAVES_EARLY
    :: !wants_pass(0) && !wants_pass(1) && !wants_pass(2) && punctual_has_left -> goto leave
#endif
    od;
    atomic {
        was_read(own, minus(team.next, 1), READERS_ALL);
        remember(own, minus(team.next, 1), READERS_ALL)
    }
}

inline wait_for_pass(root)
{
    team_done_below(plus(base, 1));
    atomic {
#ifdef BROKEN_OLD_PASS_TAKEN
        channels[own].pass_start != FIRST - 1;
#else
        before(base, channels[own].pass_start);
#endif
        base = channels[own].pass_start
    }
    read_fragments(root, ROUNDS, true)
}

inline read_first(root, call)
{
    read(root, base, false);
    if
    :: is_single_copy[call] -> assert(buffer[root] == call)
    :: else -> wait_for_pass(root)
    fi
}

active [RANKS] proctype rank()
{
    LOCALS;
    byte me = _pid, channel = 0, arrival, call;
    team_open(0, EVERYBODY, FIRST + 1);
    me != 2 || punctual_has_left;
    for (call : 1 .. 2) {
        start_algorithm(1 + (RANKS - 1) * ROUNDS);
        if
        :: me == call - 1 -> serve_passes()
        :: me == call - 1 -> post_single_copy(call)
        :: else -> read_first(call - 1, call)
        fi;
leave:  shm_finish();
        buffer[me] = 0;
        punctual_has_left = punctual_has_left || me == 1
    }
}

/* The long broadcast of src/shm/broadcast.c: arrivals, tickets, passes and single copy. In the first
 * one, rank 2 comes only when rank 1 has left, so nobody but the root may wait for it. */
#define RANKS 3
#include "calls.pml"

#define ROUNDS 2

byte buffer[RANKS]; /* the program's: which call's data it holds */
bool punctual_has_left;

#define has_no_pass(rank) (is_other(own, rank) && team.pass[rank] == team.next)
#define wants_pass(rank) (has_no_pass(rank) && done_of(own, rank) == plus(arrival, 1))
#define is_served(l, rank, p, r) (!has_no_pass(rank) || !before(done_of(own, rank), team.next))

/* The root's patience is any delay between an arrival and this. */
inline admit()
{
    for (peer : 0 .. RANKS - 1) {
        if
        :: wants_pass(peer) ->
            team.pass[peer] = base;
            channels[end_of(peer)].ticket = base
        :: else
        fi
    }
}

inline serve_passes(call)
{
    atomic {
        for (each : 0 .. RANKS - 1) {
            team.pass[each] = team.next
        }
        each = 0;
        team.pass_length = ROUNDS;
        buffer[me] = call;
        arrival = base;
        base = plus(base, 1)
    }
    channels[own].offered = arrival;
    do
    :: wants_pass(0) || wants_pass(1) || wants_pass(2) ->
        admit();
        assert(!before(team.next, plus(base, ROUNDS)));
        out = 0;
        post_pieces(ROUNDS, READERS_PASS, true);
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
    team_pass(plus(base, 1));
    atomic {
#ifdef BROKEN_OLD_TICKET_TAKEN
        channels[own].ticket != FIRST - 1;
#else
        before(base, channels[own].ticket);
#endif
        base = channels[own].ticket
    }
    read_pieces(root, ROUNDS, true)
}

/* A rank asks for a pass, or copies from the root's buffer; the kernel may refuse that. */
inline join_pass(root, call)
{
    if
    :: wait_for_pass(root)
#ifdef BROKEN_COPY_BEFORE_OFFER
    :: true ->
#else
    :: true -> channels[end_of(root)].offered == base;
#endif
        if
        :: assert(buffer[root] == call)
        :: wait_for_pass(root)
        fi
    fi
}

active [RANKS] proctype rank()
{
    LOCALS;
    byte me = _pid, channel = 0, arrival, call;
    team_open(0, EVERYBODY, FIRST + 1);
    me != 2 || punctual_has_left;
    for (call : 1 .. 2) {
        shm_plan(1 + (RANKS - 1) * ROUNDS);
        if
        :: me == call - 1 -> serve_passes(call)
        :: else -> join_pass(call - 1, call)
        fi;
leave:  shm_finish();
        buffer[me] = 0;
        punctual_has_left = punctual_has_left || me == 1
    }
}

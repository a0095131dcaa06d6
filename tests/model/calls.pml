/* Models of the algorithms in src/shm, one for each pattern of readers. `is_long` says whether a
 * fragment is too long for a slot. */
#include "team.pml"

#define LEAD 2
#define EVERYBODY ((1 << RANKS) - 1)
#define LOCALS SCRATCH; byte base, out, got, peer

inline start_algorithm(positions)
{
    atomic {
        base = team.next;
        team.next = plus(base, positions);
        out = 0; got = 0; peer = 0
    }
}

inline read_fragments(root, rounds, in_pass)
{
    do
    :: got < rounds ->
        read(root, plus(base, got), in_pass);
        got++;
        team_done_below(plus(base, got))
    :: else -> break
    od
}

inline post_fragments(rounds, who, is_long)
{
    do
    :: out < rounds -> post(plus(base, out), who, is_long); out++
    :: else -> break
    od
}

/* broadcast.c, for a message that needs no passes. */
inline bcast(root, rounds, is_long)
{
    start_algorithm(rounds);
    if
    :: me == root -> post_fragments(rounds, READERS_ALL, is_long)
    :: else -> read_fragments(root, rounds, false)
    fi;
    shm_finish()
}

#define after(shift) ((me + (shift)) % RANKS)

/* allgather.c. */
inline allgather(rounds, is_long)
{
    start_algorithm(rounds);
    do
    :: out < rounds && out < got + LEAD && has_room(plus(base, out), READERS_ALL) ->
        post(plus(base, out), READERS_ALL, is_long);
        out++
    :: got < out && is_posted(after(peer + 1), plus(base, got), false) ->
        read(after(peer + 1), plus(base, got), false);
        if
        :: peer + 2 < RANKS -> peer++
        :: else -> peer = 0; got++; team_done_below(plus(base, got))
        fi
    :: got == rounds -> break
    od;
    shm_finish()
}

/* alltoall.c. A `mark` (`out` or `got`) counts fragments, RANKS - 1 of them in a round. Two ranks
 * meet in the turn that is the sum of their ranks, and a rank skips the turn in which it would meet
 * itself. */
#define PERIOD (RANKS | 1)
#define round_of(mark) ((mark) / (RANKS - 1))
#define turn_of(mark) ((mark) % (RANKS - 1) + ((mark) % (RANKS - 1) >= 2 * me % RANKS))
#define partner_at(mark) ((turn_of(mark) + RANKS - me) % RANKS)
#define position_at(mark) plus(base, round_of(mark) * PERIOD + turn_of(mark))

inline alltoall(rounds, is_long)
{
    start_algorithm((rounds | 1) * PERIOD);
    do
    :: round_of(out) < rounds && round_of(out) < round_of(got) + LEAD &&
       has_room(position_at(out), partner_at(out)) ->
        post(position_at(out), partner_at(out), is_long);
        out++
    :: got < out && is_posted(partner_at(got), position_at(got), false) ->
        read(partner_at(got), position_at(got), false);
        team_done_below(plus(position_at(got), 1));
        got++
    :: round_of(out) == rounds && round_of(got) == rounds -> break
    od;
    shm_finish()
}

/* alltoall.c for a scatter of one round. Only the root posts, so it can run ahead. */
inline scatter(root, is_long)
{
    start_algorithm(PERIOD);
    if
    :: me == root ->
        do
        :: out < RANKS - 1 -> post(position_at(out), partner_at(out), is_long); out++
        :: else -> break
        od
    :: else -> read(root, plus(base, (me + root) % RANKS), false)
    fi;
    shm_finish()
}

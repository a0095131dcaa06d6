/* A model of src/shm/team.[ch], pool.c and overflow.c, with the code's names. team.h describes the
 * protocol. Define RANKS before including this file.
 *
 * The model is smaller than the code. Positions have 8 bits or fewer and start just before they
 * wrap round, a ring has two slots, and all ranks of a team use the same channel number. A poll
 * that fails changes nothing, so it is a guard here, and a hang is an invalid end state.
 *
 * A post's data is one word that identifies the post. The reader may check that word at any time
 * between seeing the sequence number and raising its `done` word, so the check finds torn reads as
 * well as stale ones. Memory is sequentially consistent: the acquire and release orderings are left
 * to ThreadSanitizer.
 *
 * With MIGRATING, rank 0 starts with the only migrating cell. Each BROKEN_ switch plants one fault,
 * which spin must find. */
#ifndef CHANNELS
#define CHANNELS 1
#endif
#ifndef CELLS
#define CELLS 1
#endif
#ifndef POSITIONS
#define POSITIONS 256
#endif
#define FIRST (POSITIONS - 4)
#define RING_SLOTS 2
#define PASS_SLOTS 1
#define SLOTS (RING_SLOTS + PASS_SLOTS)

#define WHERE_MIGRATING 253
#define WHERE_INLINE 254
#define WHERE_PRIVATE 255
#define READERS_ALL 254
#define READERS_PASS 255
#define NO_TEAM 255

#define plus(a, b) (((a) + (b)) % POSITIONS)
#define minus(a, b) (((a) + POSITIONS - (b)) % POSITIONS)
#ifdef BROKEN_PLAIN_COMPARISON
#define before(a, b) ((a) < (b))
#else
#define before(a, b) (minus(a, b) >= POSITIONS / 2)
#endif

typedef Channel {
    byte done = FIRST, pass_start = FIRST - 1;
    byte sequence[SLOTS] = FIRST - 1, where[SLOTS];
    short payload[SLOTS]
}

typedef Team {
    byte name, members; /* the communicator's number, and a bit for each of its ranks */
    byte next, floor, pass_length;
    bool has_arrived_cell;
    byte seen[3], pass[3];
    byte posted[SLOTS], readers[SLOTS]
}

typedef Loan {
    byte holder = NO_TEAM, lent_at, readers
}

/* Shared memory. */
Channel channels[RANKS * CHANNELS];
short cells[RANKS * CELLS];
short migrating_cell;

/* Each rank's private memory, which its threads share. */
Team teams[RANKS * CHANNELS];
Loan loans[RANKS * CELLS];
bool has_migrating[RANKS];
short overflows[RANKS * CHANNELS * SLOTS]; /* by slot; 0 once freed */

/* Every process declares `me` (its rank), `channel`, and these scratch variables. */
#define SCRATCH byte slot, place, each, lead
#define own (me * CHANNELS + channel)
#define end_of(rank) ((rank) * CHANNELS + channel)
#define team teams[own]
#define overflow_of(writer, slot) overflows[end_of(writer) * SLOTS + (slot)]
#define data_of(writer, position) (team.name * 1024 + (writer) * 256 + (position))

/* Whether test() holds for every rank. Here and below, `l` is an index into teams[]. */
#if RANKS == 2
#define EVERY(test, l, p, r) (test(l, 0, p, r) && test(l, 1, p, r))
#else
#define EVERY(test, l, p, r) (test(l, 0, p, r) && test(l, 1, p, r) && test(l, 2, p, r))
#endif

#define is_other(l, rank) ((rank) != me && (teams[l].members >> (rank)) & 1)
#ifdef BROKEN_PASS_WAITS_FOR_ALL
#define is_in_pass(l, rank, position) true
#else
#define is_in_pass(l, rank, position) (minus(position, teams[l].pass[rank]) < teams[l].pass_length)
#endif
#define is_reader(l, rank, position, who) \
    (is_other(l, rank) && \
     (who == READERS_ALL || who == (rank) || (who == READERS_PASS && is_in_pass(l, rank, position))))
#define done_of(l, rank) channels[(rank) * CHANNELS + (l) % CHANNELS].done
#define has_read(l, rank, position, who) \
    (!is_reader(l, rank, position, who) || before(position, teams[l].seen[rank]) || \
     before(position, done_of(l, rank)))
#define was_read(l, position, who) \
    (before(position, teams[l].floor) || EVERY(has_read, l, position, who))

/* The side effects of a successful team_was_read(): it stores the `done` words that it has seen,
 * and may raise the floor. */
inline remember(l, spot, who)
{
    if
    :: before(spot, teams[l].floor)
    :: else ->
        lead = POSITIONS - 1;
        for (each : 0 .. RANKS - 1) {
            if
            :: is_reader(l, each, spot, who) ->
                teams[l].seen[each] = (before(spot, teams[l].seen[each]) ->
                                       teams[l].seen[each] : done_of(l, each));
                lead = (minus(teams[l].seen[each], spot) < lead ->
                        minus(teams[l].seen[each], spot) : lead)
            :: else
            fi
        }
#ifdef BROKEN_FLOOR_FROM_ONE_READER
        teams[l].floor = plus(spot, lead)
#else
        teams[l].floor = (who == READERS_ALL -> plus(spot, lead) : teams[l].floor)
#endif
    fi;
    each = 0;
    lead = 0
}

inline team_done_below(position)
{
    atomic {
        /* Others read several `done` words in one step here, which is sound only if they grow. */
        assert(minus(position, channels[own].done) < POSITIONS / 2);
        channels[own].done = position;
        has_migrating[me] = has_migrating[me] || team.has_arrived_cell;
        team.has_arrived_cell = false
    }
}

#define loan_of(cell) loans[me * CELLS + (cell)]
#define loan_readers(cell) \
    (loan_of(cell).readers == READERS_PASS && loan_of(cell).holder != own -> \
     READERS_ALL : loan_of(cell).readers)
#ifdef BROKEN_CELL_OF_OTHER_TEAM
#define is_free(cell) (loan_of(cell).holder != own || \
    was_read(own, loan_of(cell).lent_at, loan_readers(cell)))
#else
#define is_free(cell) (loan_of(cell).holder == NO_TEAM || \
    was_read(loan_of(cell).holder, loan_of(cell).lent_at, loan_readers(cell)))
#endif

/* This runs under the node's lock. The model takes any free cell, which covers whichever one the
 * code would prefer. */
inline pool_lend(at, who)
{
    if
    :: is_free(0) -> place = 0
#if CELLS > 1
    :: is_free(1) -> place = 1
#endif
#ifndef BROKEN_WAIT_FOR_CELL
    :: else -> place = WHERE_PRIVATE
#endif
    fi;
    if
    :: place != WHERE_PRIVATE ->
        loan_of(place).holder = own;
        loan_of(place).lent_at = at;
        loan_of(place).readers = who
    :: else
    fi
}

#define slot_of(position, in_pass) \
    ((in_pass) -> RING_SLOTS + (position) % PASS_SLOTS : (position) % RING_SLOTS)
#define slot_for(position, who) slot_of(position, (who == READERS_PASS))
#ifdef BROKEN_SLOT_REUSED_UNREAD
#define has_room(position, who) true
#else
#define has_room(position, who) \
    was_read(own, team.posted[slot_for(position, who)], team.readers[slot_for(position, who)])
#endif

#ifdef BROKEN_MIGRATING_TO_MANY
#define may_migrate(who) has_migrating[me]
#else
#define may_migrate(who) (has_migrating[me] && (who < RANKS || RANKS == 2))
#endif

inline fill(position, who)
{
    if
    :: place == WHERE_INLINE -> channels[own].payload[slot] = data_of(me, position)
    :: place == WHERE_MIGRATING -> migrating_cell = data_of(me, position)
    :: place < CELLS -> cells[me * CELLS + place] = data_of(me, position)
    :: place == WHERE_PRIVATE -> overflow_of(me, slot) = data_of(me, position)
    fi;
    channels[own].where[slot] = place
}

/* team_reserve(), the copy, and team_publish(). */
inline post(at, who, is_long)
{
    atomic {
        has_room(at, who);
        slot = slot_for(at, who);
        remember(own, team.posted[slot], team.readers[slot]);
        if
        :: is_long && may_migrate(who) -> has_migrating[me] = false; place = WHERE_MIGRATING
        :: is_long && !may_migrate(who) -> pool_lend(at, who)
        :: else -> place = WHERE_INLINE
        fi
    }
#ifdef BROKEN_SEQUENCE_BEFORE_DATA
    channels[own].sequence[slot] = at;
#endif
    atomic { fill(at, who) }
    atomic {
        channels[own].sequence[slot] = at;
        team.posted[slot] = at;
        team.readers[slot] = who;
#ifdef BROKEN_OWN_POST_READ_LATER
    }
    atomic {
        assert(place >= CELLS || cells[me * CELLS + place] == data_of(me, at));
#endif
        slot = 0; place = 0; each = 0
    }
}

#define is_posted(writer, position, in_pass) \
    (channels[end_of(writer)].sequence[slot_of(position, in_pass)] == position)

/* team_peek(), and the use of what it points to. */
inline read(writer, position, in_pass)
{
    is_posted(writer, position, in_pass);
#ifdef BROKEN_DONE_BEFORE_READING
    team_done_below(plus(position, 1));
#endif
    place = channels[end_of(writer)].where[slot_of(position, in_pass)];
#ifdef BROKEN_MIGRATING_KEPT_AT_PEEK
    has_migrating[me] = has_migrating[me] || place == WHERE_MIGRATING;
#endif
    atomic {
        if
        :: place == WHERE_MIGRATING ->
            assert(migrating_cell == data_of(writer, position));
#ifndef BROKEN_MIGRATING_KEPT_AT_PEEK
            team.has_arrived_cell = true
#endif
        :: place == WHERE_INLINE ->
            assert(channels[end_of(writer)].payload[slot_of(position, in_pass)] ==
                   data_of(writer, position))
        :: place < CELLS -> assert(cells[(writer) * CELLS + place] == data_of(writer, position))
        :: place == WHERE_PRIVATE ->
            assert(overflow_of(writer, slot_of(position, in_pass)) == data_of(writer, position))
        fi;
        place = 0
    }
}

inline drop_overflow(index)
{
#ifndef BROKEN_OVERFLOW_FREED_UNREAD
    !overflow_of(me, index) || was_read(own, team.posted[index], team.readers[index]);
#endif
    overflow_of(me, index) = 0
}

/* shm_finish(), including the wait in team_settle(). */
inline shm_finish()
{
    team_done_below(team.next);
    atomic { drop_overflow(0); drop_overflow(1); drop_overflow(2) }
}

inline team_open(communicator, ranks, start)
{
    atomic {
#ifdef MIGRATING
        has_migrating[0] = has_migrating[0] || (own == 0 && communicator == 0);
#endif
        team.name = communicator;
        team.members = ranks;
        team.next = start;
        team.floor = start;
        for (each : 0 .. 2) {
            team.seen[each] = start
        }
        for (each : 0 .. SLOTS - 1) {
            team.posted[each] = minus(start, 1);
            team.readers[each] = READERS_ALL
        }
        each = 0;
        team_done_below(start)
    }
}

/* team_close(), and the reap_closed() that lets a later communicator claim the channel. */
inline team_close_and_reap()
{
    atomic {
#ifndef BROKEN_CHANNEL_REUSED_UNREAD
        was_read(own, minus(team.next, 1), READERS_ALL);
#endif
        for (each : 0 .. CELLS - 1) {
            loan_of(each).holder = (loan_of(each).holder == own -> NO_TEAM : loan_of(each).holder)
        }
        each = 0
    }
}

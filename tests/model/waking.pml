/* A model of src/shm/doorbell.c and waking.c, with the loops of src/progress/helper.c and wait.c
 * around them.
 *
 * A call is a few moves that two ranks make in turn. Rank 0 starts it, comes back now and then, and
 * at last stays away until it is over. Rank 1 waits for it, and may sleep. No sleep has a time
 * limit here, so a lost wake-up is a hang. The one exception is that rank 1 wakes when there is a
 * helper to wake, which stands for its regular calls of team_wake_helpers(). */
#define MOVES 4
#define PROGRAM_SLEEPS 0
#define HELPER_SLEEPS 1
#define NO_REQUEST 2

byte moves;

/* Shared memory: the channels and the doorbells. Only rank 0 has a helper thread. */
byte request[2] = NO_REQUEST;
bool has_sleepers[2], owes;
byte rings[4], visits, asleep, called_at;

bool locked; /* rank 0's progress lock */

#define other (1 - me)
#define doorbell(rank, sleeper) rings[2 * (rank) + (sleeper)]
#define can_move (moves < MOVES && moves % 2 == me)
#define is_on_duty (owes && called_at == visits && !asleep)
#define may_call_helper (owes && visits % 2 == 0 && !asleep && called_at != visits)

/* A post or a read, and team_note_change(). */
inline move()
{
    moves++;
    if
#ifndef BROKEN_MOVE_WAKES_NOBODY
    :: has_sleepers[me] ->
        has_sleepers[me] = false;
        atomic { seen = request[other]; request[other] = NO_REQUEST }
        if
        :: seen != NO_REQUEST -> doorbell(other, seen)++
        :: else
        fi
#endif
    :: else
    fi;
    seen = 0;
    stands = false
}

inline request_wake(sleeper)
{
    atomic { stands = stands && request[me] == sleeper; request[me] = sleeper }
    if
    :: !has_sleepers[other] -> has_sleepers[other] = true; stands = false
    :: else
    fi
}

inline step()
{
    if
    :: can_move -> move()
    :: else
    fi;
    if
    :: me == 0 -> owes = moves < MOVES
    :: else
    fi
}

/* progress_stays_awake(). Afterwards `stands` says that the thread may sleep. */
inline prepare_sleep(sleeper)
{
#ifdef BROKEN_NO_LOOK_AFTER_REQUEST
    stands = true;
    step();
    seen = stands;
    request_wake(sleeper);
    stands = seen
#else
    request_wake(sleeper);
    stands = true;
    step();
    request_wake(sleeper)
#endif
}

inline visit(sleeps)
{
    atomic { !locked -> locked = true }
#ifdef BROKEN_VISIT_NOT_COUNTED
    visits = 1;
#else
    visits++;
#endif
    if
    :: sleeps -> prepare_sleep(PROGRAM_SLEEPS)
    :: else -> step()
    fi;
    visits++;
    locked = false
}

active proctype absent_program()
{
    byte me = 0, seen, turn;
    bool stands;
    visit(false);
    for (turn : 1 .. 2) {
        if
        :: visit(false)
        :: visit(true); /* a sleep in a wait for something else */
            asleep++;
            asleep--;
            if
#ifndef BROKEN_CALL_LOST_IN_SLEEP
            :: is_on_duty -> doorbell(me, HELPER_SLEEPS)++
#endif
            :: else
            fi
        :: skip
        fi
    }
    moves == MOVES
}

active proctype helper()
{
    byte me = 0, seen, ticket;
    bool stands;
    do
    :: ticket = doorbell(me, HELPER_SLEEPS);
        stands = false;
        do
        :: !stands && is_on_duty ->
            atomic { !locked -> locked = true }
            prepare_sleep(HELPER_SLEEPS);
            locked = false
        :: else -> break
        od;
#ifdef BROKEN_TICKET_AFTER_LOOK
        ticket = doorbell(me, HELPER_SLEEPS);
#endif
end:    doorbell(me, HELPER_SLEEPS) != ticket
    od
}

active proctype waiting_program()
{
    byte me = 1, seen, ticket;
    bool stands;
    do
    :: moves == MOVES -> break
    :: else ->
        ticket = doorbell(me, PROGRAM_SLEEPS);
        prepare_sleep(PROGRAM_SLEEPS);
        !stands || doorbell(me, PROGRAM_SLEEPS) != ticket || may_call_helper;
        if
        :: atomic { may_call_helper -> seen = visits }
            atomic { stands = called_at == seen; called_at = seen; seen = 0 }
            if
            :: !stands -> doorbell(other, HELPER_SLEEPS)++
            :: else
            fi
        :: else
        fi
    od
}

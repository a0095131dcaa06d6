/* src/shm/mailbox.c: two senders and one inbox of two cells, which goes round several laps. Each
 * sender has one chunk. Mail must arrive once, whole, and in each sender's order. The cells' counters
 * count single messages in 64 bits, so they never wrap. Each sender sends EACH mails. */
#define SENDERS 2
#define CELLS 2

#define WHERE_INLINE 0
#define WHERE_CHUNK 1
#define WHERE_MESSAGE 2
#define free_turn(number) ((number) / CELLS * 2)
#define data_of(sender, count) (1 + (sender) * EACH + (count))

typedef Cell {
    byte turn, sender, where, payload
}

Cell cells[CELLS];
byte cells_claimed;
bool mailed[SENDERS];
byte chunk[SENDERS];
chan host[SENDERS] = [EACH] of { byte };

#define cell cells[number % CELLS]

inline claim_cell()
{
    number = cells_claimed;
    do
    ::
#ifndef BROKEN_FULL_INBOX_IGNORED
        /* Else it gives up, and a later try reads the count afresh. */
        cell.turn >= free_turn(number);
#endif
        atomic {
            if
#ifdef BROKEN_CLAIM_WITHOUT_COMPARING
            :: cells_claimed = number + 1; break
#else
            :: cells_claimed == number -> cells_claimed++; break
#endif
            :: else -> number = cells_claimed
            fi
        }
    :: atomic { cells_claimed != number -> number = cells_claimed }
    od
}

active [SENDERS] proctype sending()
{
    byte me = _pid, count, number, where;
    for (count : 0 .. EACH - 1) {
        claim_cell();
        if
        :: where = WHERE_INLINE; cell.payload = data_of(me, count)
        :: !mailed[me] -> mailed[me] = true; where = WHERE_CHUNK; chunk[me] = data_of(me, count)
        :: mailed[me] -> where = WHERE_MESSAGE
        fi;
        atomic { cell.sender = me; cell.where = where }
        cell.turn = free_turn(number) + 1;
        atomic {
            if
            :: where == WHERE_MESSAGE -> host[me] ! data_of(me, count)
            :: else
            fi;
            number = 0; where = 0
        }
    }
}

/* Collected mail, by sender: where it is, and the payload. */
chan arrived[SENDERS] = [EACH] of { byte, byte };

/* What has been read is wiped, so that states which differ only in it are one. */
inline copy_cell()
{
    atomic {
        arrived[cell.sender] ! cell.where, cell.payload;
        cell.sender = 0; cell.where = 0; cell.payload = 0
    }
}

active proctype receiving()
{
    byte number, from, where, payload;
    byte taken[SENDERS];
    do
    :: cell.turn == free_turn(number) + 1 ->
#ifdef BROKEN_CELL_FREED_BEFORE_COPY
        cell.turn = free_turn(number) + 2;
        copy_cell();
        number++
#else
        copy_cell();
        atomic { cell.turn = free_turn(number) + 2; number++ }
#endif
    :: atomic {
            if
            :: arrived[0] ? where, payload -> from = 0
            :: arrived[1] ? where, payload -> from = 1
            fi
        }
        if
        :: where == WHERE_INLINE
#ifdef BROKEN_CHUNK_FREED_BEFORE_COPY
        :: where == WHERE_CHUNK -> mailed[from] = false; payload = chunk[from]
#else
        :: where == WHERE_CHUNK -> atomic { payload = chunk[from]; chunk[from] = 0 } mailed[from] = false
#endif
        :: where == WHERE_MESSAGE -> host[from] ? payload
        fi;
        atomic {
            assert(payload == data_of(from, taken[from]));
            taken[from]++;
            from = 0; where = 0; payload = 0
        }
    :: taken[0] == EACH && taken[1] == EACH -> break
    od
}

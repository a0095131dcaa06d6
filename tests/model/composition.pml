/* An allreduce across nodes, as compose_reductions.c builds it: a node's stages in shared memory,
 * while its leader's messages go on beside them. Rank 0 leads. The network buffers nothing, and the
 * other node answers whenever it likes. */
#define RANKS 2
#include "calls.pml"

#define SEGMENTS 2

/* How many segments the node has reduced, and how many results have come back, over all calls. */
byte summed, arrived;
chan out_of_node = [0] of { byte };
chan into_node = [0] of { byte };

/* reduce_whole.c: the root reads everybody's input. */
inline node_reduce(is_long)
{
    start_algorithm(1);
    if
    :: me == 0 -> read(1, base, false)
    :: else -> post(base, 0, is_long)
    fi;
    shm_finish();
    summed = summed + (me == 0)
}

#ifdef BROKEN_STAGES_AS_THEY_COME
#define may_go_up(up, down) (up < SEGMENTS)
#define may_come_down(up, down) (down < up)
#else
#define may_go_up(up, down) (up < SEGMENTS && up < down + 2)
#define may_come_down(up, down) (down < up && !may_go_up(up, down))
#endif

#ifdef BROKEN_DOWN_BEFORE_ARRIVAL
#define is_here(segment) true
#else
#define is_here(segment) (me != 0 || arrived > (segment))
#endif

proctype rank(byte me; byte channel; bool is_long)
{
    LOCALS;
    byte call, up, down;
    team_open(0, EVERYBODY, FIRST + 1);
    for (call : 0 .. CALLS - 1) {
        up = 0; down = 0;
        do
        :: may_go_up(up, down) -> node_reduce(is_long); up++
        :: may_come_down(up, down) && is_here(call * SEGMENTS + down) ->
            bcast(0, 1, is_long);
            assert(arrived > call * SEGMENTS + down);
            down++
        :: down == SEGMENTS -> break
        od
    }
}

proctype leaders_messages()
{
    byte sent;
    for (sent : 0 .. CALLS * SEGMENTS - 1) {
        sent < summed;
        out_of_node ! sent;
        into_node ? eval(sent);
        arrived++
    }
}

proctype other_node()
{
    byte segment;
    for (segment : 0 .. CALLS * SEGMENTS - 1) {
        out_of_node ? eval(segment);
        into_node ! segment
    }
}

init
{
    bool is_long;
    atomic {
        if
        :: is_long = true
        :: skip
        fi;
        run rank(0, 0, is_long);
        run rank(1, 0, is_long);
        run leaders_messages();
        run other_node()
    }
}

/* Tests the verifier. It must find the fault in schedules that are broken on purpose, at least one
 * for each kind of fault, and pass sound ones that are much like them. */
#include "algorithms/builders.h"
#include "verify/verify.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    COUNT = 4,
    ELEMENT = 8,
    BYTES = COUNT * ELEMENT
};

/* How the builders below go wrong; each knows a few of these. */
static enum flaw {
    SOUND,
    EXTRA_SEND,
    EXTRA_RECEIVE,
    OTHER_STREAM,
    SHORT_RECEIVE,
    SEND_FIRST,
    TO_ITSELF,
    OVERRUN,
    SCRATCH_OVERRUN,
    INTO_INPUT,
    NO_COPY,
    SWAPPED_BLOCKS,
    HOARDING,
    EARLY_READ,
    EARLY_REUSE,
    EARLY_OVERWRITE,
    UNSET_OPERAND,
    HALF_ELEMENTS,
    SHIFTED_OPERAND,
    TWICE,
    LEFT_OUT,
    OWN_ON_THE_LEFT,
    BY_ARRIVAL,
    WRONG_NOTE
} flaw;

static struct test_case test_case_of(enum collective collective, int ranks)
{
    bool reduces = collective_reduces(collective);
    return (struct test_case){.collective = collective,
                              .ranks = ranks,
                              .count = reduces ? COUNT : BYTES,
                              .element = reduces ? ELEMENT : 1,
                              .commutative = true};
}

static enum fault fault_of(void (*build)(struct schedule *), struct test_case test,
                           enum flaw chosen)
{
    struct error_message error = {""};
    flaw = chosen;
    enum fault fault = verify(build, &test, &error);
    assert_int_equal(fault != FAULT_NONE, error.text[0] != '\0');
    return fault;
}

/* An allgather of two ranks. */
static void swap(struct schedule *s)
{
    int self = s->problem->rank;
    int peer = 1 - self;
    size_t bytes = s->problem->shape.bytes;
    struct span in = schedule_input(s, bytes);
    struct span out = schedule_output(s, 2 * bytes);
    struct span own = subspan(out, (size_t)(flaw == SWAPPED_BLOCKS ? peer : self) * bytes, bytes);
    struct span theirs = subspan(out, bytes - (size_t)own.offset, bytes);
    theirs.bytes -= flaw == SHORT_RECEIVE;
    theirs.offset += flaw == OVERRUN && self == 0;
    if (flaw != NO_COPY)
        schedule_copy(s, in, own, AT_START);
    if (flaw == HOARDING)
        schedule_scratch(s, 4 * bytes + SCRATCH_ALLOWANCE + 1);
    if (flaw == SCRATCH_OVERRUN)
        schedule_copy(s, in, subspan(schedule_scratch(s, bytes), 1, bytes), AT_START);
    step sent = schedule_send(s, flaw == TO_ITSELF ? self : peer, in, AT_START);
    s->stream = flaw == OTHER_STREAM;
    schedule_receive(s, peer, flaw == INTO_INPUT ? in : theirs,
                     flaw == SEND_FIRST ? sent : AT_START);
    if (flaw == EXTRA_SEND && self == 0)
        schedule_send(s, peer, in, AT_START);
    if (flaw == EXTRA_RECEIVE && self == 0)
        schedule_receive(s, peer, schedule_scratch(s, bytes), AT_START);
}

static void finds_faults_in_messages(void **state)
{
    (void)state;
    struct test_case test = test_case_of(ALLGATHER, 2);
    assert_int_equal(fault_of(swap, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(swap, test, EXTRA_SEND), FAULT_UNMATCHED);
    assert_int_equal(fault_of(swap, test, EXTRA_RECEIVE), FAULT_UNMATCHED);
    assert_int_equal(fault_of(swap, test, OTHER_STREAM), FAULT_UNMATCHED);
    assert_int_equal(fault_of(swap, test, SHORT_RECEIVE), FAULT_SIZE);
    assert_int_equal(fault_of(swap, test, SEND_FIRST), FAULT_DEADLOCK);
    assert_int_equal(fault_of(swap, test, TO_ITSELF), FAULT_MALFORMED);
}

static void finds_faults_in_buffers_of_any_size(void **state)
{
    (void)state;
    struct test_case test = test_case_of(ALLGATHER, 2);
    for (; test.count < (size_t)1 << 40; test.count <<= 14) {
        assert_int_equal(fault_of(swap, test, SOUND), FAULT_NONE);
        assert_int_equal(fault_of(swap, test, OVERRUN), FAULT_BOUNDS);
        assert_int_equal(fault_of(swap, test, SCRATCH_OVERRUN), FAULT_BOUNDS);
        assert_int_equal(fault_of(swap, test, INTO_INPUT), FAULT_READ_ONLY);
        assert_int_equal(fault_of(swap, test, NO_COPY), FAULT_MISPLACED);
        assert_int_equal(fault_of(swap, test, SWAPPED_BLOCKS), FAULT_MISPLACED);
        assert_int_equal(fault_of(swap, test, HOARDING), FAULT_SCRATCH);
    }
    test.in_place = true;
    assert_int_equal(fault_of(swap, test, NO_COPY), FAULT_NONE);
}

/* A gatherv whose root takes rank 1's block to lie just after its own. */
static void gather_without_gaps(struct schedule *s)
{
    const struct block *blocks = s->problem->output_blocks;
    struct span in = schedule_input(s, s->problem->own_bytes);
    if (!blocks) {
        schedule_send(s, 0, in, AT_START);
        return;
    }
    struct span own = {BUFFER_OUTPUT, blocks[0].offset, in.bytes};
    schedule_copy(s, in, own, AT_START);
    schedule_receive(s, 1, subspan(own, own.bytes, blocks[1].bytes), AT_START);
}

static void finds_writes_to_gaps(void **state)
{
    (void)state;
    struct test_case test = test_case_of(GATHERV, 2);
    int counts[FAULT_MEMORY + 1] = {0};
    for (test.seed = 0; test.seed < 40; test.seed++)
        counts[fault_of(gather_without_gaps, test, SOUND)]++;
    assert_true(counts[FAULT_NONE] > 0 && counts[FAULT_BOUNDS] > 0);
    assert_int_equal(counts[FAULT_NONE] + counts[FAULT_BOUNDS], 40);
}

static step add_on(struct schedule *s, struct span left, struct span right, struct span to,
                   step after)
{
    size_t part = flaw == HALF_ELEMENTS ? ELEMENT / 2 : ELEMENT;
    for (size_t at = 0; at < BYTES; at += part) {
        size_t other = flaw == SHIFTED_OPERAND ? (at + part) % BYTES : at;
        after = schedule_reduce(s, subspan(left, at, part), subspan(right, other, part),
                                subspan(to, at, part), after);
    }
    return after;
}

/* A reduce whose root, rank 0, adds the others on through one buffer. */
static void accumulate(struct schedule *s)
{
    struct span sum = schedule_input(s, BYTES);
    struct span out = schedule_output(s, BYTES);
    struct span theirs = schedule_scratch(s, BYTES);
    if (s->problem->rank > 0) {
        schedule_send(s, 0, sum, AT_START);
        return;
    }
    step added = AT_START;
    step here = AT_START;
    for (int peer = 1; peer < s->problem->shape.layout->ranks; peer++) {
        s->stream = flaw == BY_ARRIVAL ? STREAM_ANY : 0;
        here = schedule_receive(s, flaw == BY_ARRIVAL ? ANY_PEER : peer, theirs,
                                flaw == EARLY_REUSE ? here : added);
        if (flaw == LEFT_OUT && peer == 2) {
            added = here;
            continue;
        }
        struct span operand = flaw == UNSET_OPERAND ? schedule_scratch(s, BYTES) : theirs;
        added = add_on(s, sum, operand, out,
                       flaw == EARLY_READ && peer == 2 ? added : schedule_join(s, added, here));
        sum = out;
    }
    if (flaw == TWICE)
        add_on(s, out, theirs, out, added);
}

static void accumulate_by_arrival(struct schedule *s)
{
    s->stream = STREAM_ANY;
    accumulate(s);
}

static void finds_faults_in_reductions(void **state)
{
    (void)state;
    struct test_case test = test_case_of(REDUCE, 5);
    assert_int_equal(fault_of(accumulate, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(accumulate, test, UNSET_OPERAND), FAULT_UNSET);
    assert_int_equal(fault_of(accumulate, test, HALF_ELEMENTS), FAULT_CUT);
    assert_int_equal(fault_of(accumulate, test, SHIFTED_OPERAND), FAULT_MISPLACED);
    assert_int_equal(fault_of(accumulate, test, TWICE), FAULT_COUNT);
    assert_int_equal(fault_of(accumulate, test, LEFT_OUT), FAULT_COUNT);
    assert_int_equal(fault_of(accumulate_by_arrival, test, BY_ARRIVAL), FAULT_ARRIVAL);
    test.rounds_once = true;
    assert_int_equal(fault_of(accumulate, test, SOUND), FAULT_ROUNDING);
    assert_int_equal(fault_of(reduction_direct, test, SOUND), FAULT_NONE);
}

/* An allreduce of two ranks. */
static void swap_and_add(struct schedule *s)
{
    int peer = 1 - s->problem->rank;
    struct span own = schedule_input(s, BYTES);
    struct span theirs = schedule_scratch(s, BYTES);
    step sent = schedule_send(s, peer, own, AT_START);
    step here = schedule_receive(s, peer, theirs, AT_START);
    bool own_first = peer == 1 || flaw == OWN_ON_THE_LEFT;
    add_on(s, own_first ? own : theirs, own_first ? theirs : own, schedule_output(s, BYTES),
           flaw == EARLY_OVERWRITE ? here : schedule_join(s, sent, here));
}

static void finds_races(void **state)
{
    (void)state;
    assert_int_equal(fault_of(accumulate, test_case_of(REDUCE, 5), EARLY_READ), FAULT_RACE);
    assert_int_equal(fault_of(accumulate, test_case_of(REDUCE, 200), EARLY_REUSE), FAULT_RACE);
    struct test_case test = test_case_of(ALLREDUCE, 2);
    assert_int_equal(fault_of(swap_and_add, test, EARLY_OVERWRITE), FAULT_NONE);
    test.in_place = true;
    assert_int_equal(fault_of(swap_and_add, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(swap_and_add, test, EARLY_OVERWRITE), FAULT_RACE);
}

static void finds_operands_in_the_wrong_order(void **state)
{
    (void)state;
    struct test_case test = test_case_of(ALLREDUCE, 2);
    assert_int_equal(fault_of(swap_and_add, test, OWN_ON_THE_LEFT), FAULT_TREES);
    test.commutative = false;
    assert_int_equal(fault_of(swap_and_add, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(swap_and_add, test, OWN_ON_THE_LEFT), FAULT_ORDER);

    test = test_case_of(REDUCE, 7);
    test.root = 3;
    test.commutative = false;
    assert_int_equal(fault_of(reduce_binomial, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(reduce_chain, test, SOUND), FAULT_ORDER);
}

/* A barrier: a token goes up the ranks and back down. */
static void there_and_back(struct schedule *s)
{
    int rank = s->problem->rank;
    int last = s->problem->shape.layout->ranks - 1;
    struct span nothing = schedule_scratch(s, 0);
    step heard = rank > 0 ? schedule_receive(s, rank - 1, nothing, AT_START) : AT_START;
    if (rank < last) {
        schedule_send(s, rank + 1, nothing, heard);
        step back = schedule_receive(s, rank + 1, nothing, AT_START);
        heard = flaw == LEFT_OUT && rank == last - 1 ? heard : back;
    }
    if (rank > 0)
        schedule_send(s, rank - 1, nothing, heard);
}

static void finds_a_barrier_that_does_not_hold(void **state)
{
    (void)state;
    for (int ranks = 3; ranks < 200; ranks += 64) {
        assert_int_equal(fault_of(there_and_back, test_case_of(BARRIER, ranks), SOUND), FAULT_NONE);
        assert_int_equal(fault_of(there_and_back, test_case_of(BARRIER, ranks), LEFT_OUT),
                         FAULT_EARLY);
    }
}

static void serve_noted_rank(struct schedule *s, const bool *finished)
{
    (void)finished;
    s->stream = 0;
    schedule_send(s, *(const int *)s->notes, schedule_output(s, BYTES), AT_START);
}

static void take_next_notice(struct schedule *s, const bool *finished)
{
    int *notes = s->notes;
    if (finished)
        serve_noted_rank(s, finished);
    if (++notes[1] == s->problem->shape.layout->ranks)
        return;
    s->stream = STREAM_ANY;
    struct span notice = {BUFFER_NOTES, 0, sizeof(int)};
    step heard = schedule_receive(s, ANY_PEER, notice, AT_START);
    schedule_extend(s, take_next_notice, heard, 1, 1, AT_START);
}

/* A broadcast from rank 0, which serves whoever sends it their number. */
static void serve_on_demand(struct schedule *s)
{
    int rank = s->problem->rank;
    struct span notice = subspan(schedule_notes(s, 2 * sizeof(int)), 0, sizeof(int));
    if (rank == 0) {
        take_next_notice(s, NULL);
        return;
    }
    *(int *)s->notes = flaw == WRONG_NOTE && rank == 2 ? 1 : rank;
    schedule_receive(s, 0, schedule_output(s, BYTES), AT_START);
    s->stream = STREAM_ANY;
    schedule_send(s, 0, notice, AT_START);
}

static void carries_notes_to_extensions(void **state)
{
    (void)state;
    assert_int_equal(fault_of(serve_on_demand, test_case_of(BCAST, 6), SOUND), FAULT_NONE);
    assert_int_equal(fault_of(serve_on_demand, test_case_of(BCAST, 6), WRONG_NOTE),
                     FAULT_UNMATCHED);
}

static void offload_all(struct schedule *s)
{
    struct span out = schedule_output(s, BYTES);
    step copied = schedule_copy(s, schedule_input(s, BYTES), out, AT_START);
    if (flaw != LEFT_OUT || s->problem->rank != 1)
        copied = schedule_offload(s, out, copied);
    if (flaw == TWICE)
        schedule_offload(s, out, copied);
}

static void follows_offloads(void **state)
{
    (void)state;
    struct test_case test = test_case_of(ALLREDUCE, 4);
    assert_int_equal(fault_of(offload_all, test, SOUND), FAULT_NONE);
    assert_int_equal(fault_of(offload_all, test, LEFT_OUT), FAULT_DEADLOCK);
    assert_int_equal(fault_of(offload_all, test, TWICE), FAULT_COUNT);
    test.placement = PLACE_TOGETHER;
    assert_int_equal(fault_of(offload_all, test, SOUND), FAULT_MALFORMED);
}

static struct {
    void (*build)(struct schedule *);
    int rank;
    step at;
    bool done;
} damage;

static void with_a_step_blanked(struct schedule *s)
{
    damage.build(s);
    if (s->problem->rank != damage.rank || damage.at >= s->count)
        return;
    struct step_record *record = &s->steps[damage.at];
    damage.done = record->kind != STEP_JOIN;
    record->kind = STEP_JOIN;
}

static void misses_no_step_taken_out_of_a_real_schedule(void **state)
{
    (void)state;
    const struct {
        enum collective collective;
        void (*build)(struct schedule *);
    } cases[] = {{BARRIER, barrier_dissemination}, {ALLTOALL, alltoall_bruck},
                 {ALLGATHER, allgather_by_switch}, {REDUCE_SCATTER, reduce_scatter_circulant},
                 {ALLREDUCE, reduction_direct},    {EXSCAN, scan_recursive_doubling}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int caught = 0;
        damage.build = cases[i].build;
        for (damage.rank = 0; damage.rank < 7; damage.rank++)
            for (damage.at = 0; damage.at < 64; damage.at++) {
                damage.done = false;
                bool faulty = fault_of(with_a_step_blanked, test_case_of(cases[i].collective, 7),
                                       SOUND) != FAULT_NONE;
                assert_int_equal(faulty, damage.done);
                caught += faulty;
            }
        assert_true(caught >= 12);
    }
}

static void says_where_the_fault_is(void **state)
{
    (void)state;
    struct test_case test = test_case_of(ALLGATHER, 2);
    struct error_message error;
    flaw = OVERRUN;
    assert_int_equal(verify(swap, &test, &error), FAULT_BOUNDS);
    assert_string_equal(error.text, "rank 0, step 2 (receive): 32 B at 33 of the output reach "
                                    "outside it, or into a gap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_faults_in_messages),
        cmocka_unit_test(finds_faults_in_buffers_of_any_size),
        cmocka_unit_test(finds_writes_to_gaps),
        cmocka_unit_test(finds_faults_in_reductions),
        cmocka_unit_test(finds_races),
        cmocka_unit_test(finds_operands_in_the_wrong_order),
        cmocka_unit_test(finds_a_barrier_that_does_not_hold),
        cmocka_unit_test(carries_notes_to_extensions),
        cmocka_unit_test(follows_offloads),
        cmocka_unit_test(misses_no_step_taken_out_of_a_real_schedule),
        cmocka_unit_test(says_where_the_fault_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

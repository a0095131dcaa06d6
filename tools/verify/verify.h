/* The verifier: it runs all ranks' schedules for one call on symbols in place of data, without MPI,
 * and checks that they give the result that MPI defines.
 *
 * Buffers are maps from ranges of bytes to what they hold, so the time taken depends on the number
 * of steps and not on the bytes. Schedules that are free of data races, and neither extend
 * themselves nor receive from ANY_PEER, do the same in every order of events, so for them one run
 * is a proof. The others run under several seeded orders of arrival, with and without buffered
 * sends. */
#ifndef CHOIR_VERIFY_VERIFY_H
#define CHOIR_VERIFY_VERIFY_H

#include "text/error.h"
#include "verify/test_case.h"

enum fault {
    FAULT_NONE,
    FAULT_MALFORMED, /* a step breaks the contract of schedule.h */
    FAULT_UNMATCHED, /* a send without a receive, or the reverse */
    FAULT_SIZE,      /* a send and its receive differ in size */
    FAULT_DEADLOCK,  /* a step never finishes, at least if no send is buffered */
    FAULT_RACE,      /* steps with no order between them touch the same bytes, and one writes */
    FAULT_BOUNDS,    /* outside a buffer, or in a gap between its blocks */
    FAULT_READ_ONLY, /* a write to the input */
    FAULT_UNSET,     /* a read of bytes that nothing has written */
    FAULT_CUT,       /* a span begins or ends inside an element */
    FAULT_MISPLACED, /* the wrong block in the output, or unlike elements combined */
    FAULT_COUNT,     /* a contribution is missing or counted twice */
    FAULT_ORDER,     /* a non-commutative operation out of rank order */
    FAULT_TREES,     /* ranks combine in different ways, so their bits may differ */
    FAULT_ARRIVAL,   /* the way of combining depends on the order of arrival */
    FAULT_ROUNDING,  /* a sum that must round once does not come from one fold */
    FAULT_EARLY,     /* a rank can leave a barrier before another has entered */
    FAULT_SCRATCH,   /* more scratch space than check_scratch() in verify.c allows */
    FAULT_MEMORY     /* the verifier or a builder ran out of memory */
};

enum {
    MOST_VERIFIED_RANKS = 4096
};

/* Verifies the schedules that `build` makes for `test`. Returns FAULT_NONE, or the first fault
 * found, and then says in `error` where it is. */
enum fault verify(builder *build, const struct test_case *test, struct error_message *error);

/* Does what verify() does, and also sets `fingerprint` to a hash of the expressions that the
 * elements of all results come from. So callers can tell whether two algorithms combine in the same
 * order. */
enum fault verify_order(builder *build, const struct test_case *test, uint64_t *fingerprint,
                        struct error_message *error);

#endif

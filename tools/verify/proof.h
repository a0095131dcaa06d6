/* Runs an algorithm from the table of algorithms through the verifier, on the calls that its flags
 * say it can serve. */
#ifndef CHOIR_VERIFY_PROOF_H
#define CHOIR_VERIFY_PROOF_H

#include "algorithms/table.h"
#include "verify/verify.h"

/* Adapts `test` to what the algorithm needs, and verifies it. The algorithm must have a schedule.
 * Returns 1 if it is right and 0 if it still does not apply. On a fault, describes the call and the
 * fault in `error` and returns -1. */
int algorithm_try(const struct algorithm *algorithm, struct test_case test,
                  struct error_message *error);

/* Calls algorithm_try() on the first `trials` tests of test_case_draw() for `ranks`. Returns how
 * many of them applied, or -1 at the first fault. */
int algorithm_verify(const struct algorithm *algorithm, int ranks, int trials,
                     struct error_message *error);

#endif

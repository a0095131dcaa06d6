/* Puts a row of the table through the verifier, with the calls that its flags say it serves. */
#ifndef CHOIR_VERIFY_PROOF_H
#define CHOIR_VERIFY_PROOF_H

#include "algorithms/table.h"
#include "verify/verify.h"

/* Verifies one test, made to fit the algorithm, which must have a schedule. Returns 1 if all is
 * well, 0 if the algorithm still does not apply, and -1 with the call and fault in `complaint`. */
int algorithm_try(const struct algorithm *algorithm, struct test_case test,
                  struct error_message *error);

/* The same for the first `trials` trials of the series for `ranks`: how many applied, or -1. */
int algorithm_verify(const struct algorithm *algorithm, int ranks, int trials,
                     struct error_message *error);

#endif

/* How a rank runs a call, as a number for the digest. Its low bits stay in the history, where they
 * tell ranks that chose differently for the same call, which is choir's fault, from ranks whose
 * calls differ. */
#ifndef CHOIR_DIAGNOSIS_CHOICE_CODE_H
#define CHOIR_DIAGNOSIS_CHOICE_CODE_H

#include "collective/signature.h"

/* `shm` outside a race. */
enum {
    CHOICE_OF_SHM = 0
};

struct plan;

uint64_t choice_code(const struct plan *plan);

/* The rest take the signatures of calls that differ in nothing else. */
const char *choice_code_algorithm(struct signature signature);

enum disagreement {
    DISAGREEMENT_NONE,
    DISAGREEMENT_OVER_ARGUMENTS, /* the kinds of datatype or operation differ, or MPI_IN_PLACE */
    DISAGREEMENT_OVER_FORCING,
    DISAGREEMENT_UNEXPLAINED, /* one of the ranks did not note its kind of reduction */
    DISAGREEMENT_OF_CHOIR
};

enum disagreement choice_code_compare(struct signature a, struct signature b);

#endif

/* Encodes how a rank runs a call (the algorithm and its parameters) as a number, the choice code,
 * which goes into the call's digest. Its low bits are kept in the call history. With them the
 * diagnosis can tell ranks that chose differently for the same call, which is choir's fault, from
 * ranks whose calls differ, which is the program's. */
#ifndef CHOIR_DIAGNOSIS_CHOICE_CODE_H
#define CHOIR_DIAGNOSIS_CHOICE_CODE_H

#include "collective/signature.h"

/* The code of a call that runs by the algorithm `shm`, or that needs no algorithm. A call by `shm`
 * gets a full code only while its race (a trial of several algorithms) is reducing the ranks'
 * times, since the ranks must then also agree on how far that has got. */
enum {
    CHOICE_OF_SHM = 0
};

struct plan;

/* Returns the plan's choice code. Ranks whose calls match must get the same one. */
uint64_t choice_code(const struct plan *plan);

/* Returns the name of the algorithm that ran the call, or "host". */
const char *choice_code_algorithm(struct signature signature);

/* Why two ranks have different choice codes. */
enum disagreement {
    DISAGREEMENT_NONE,           /* the codes are equal */
    DISAGREEMENT_OVER_ARGUMENTS, /* the kinds of datatype or operation differ, or MPI_IN_PLACE */
    DISAGREEMENT_OVER_FORCING,   /* an algorithm was forced on at least one rank */
    /* One rank's code is CHOICE_OF_SHM, which does not tell the kind of reduction. So either the
     * arguments or choir may be at fault. */
    DISAGREEMENT_UNEXPLAINED,
    DISAGREEMENT_OF_CHOIR /* nothing that the program did explains it */
};

/* Explains the choice codes of two calls whose signatures agree in `call` and `bytes`. */
enum disagreement choice_code_compare(struct signature a, struct signature b);

#endif

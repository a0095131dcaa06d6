/* The datatypes that each side sums. */
#ifndef CHOIR_MEASURE_DATATYPE_H
#define CHOIR_MEASURE_DATATYPE_H

#include "common/bench_options.h"
#include "measure/job.h"

/* The side's datatype, or the null one where it has none that it can sum. */
MPI_Datatype datatype_of(const struct host *side, enum value_type type);

#endif

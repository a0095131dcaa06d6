#include "measure/datatype.h"

#include "base/arithmetic.h"

#include <choir.h>
#include <stdlib.h>
#include <string.h>

/* Hosts name 16-bit types that they cannot sum, or that are another size. */
static bool host_sums(MPI_Datatype type, uint16_t one, uint16_t two)
{
    MPI_Count size = 0;
    uint16_t sum = one;
    MPI_Comm self = MPI_COMM_SELF;
    host.Comm_set_errhandler(host.world, MPI_ERRORS_RETURN);
    host.Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    bool sums = host.Type_size_x(type, &size) == MPI_SUCCESS && size == sizeof sum &&
                host.Reduce_local(&one, &sum, 1, type, MPI_SUM) == MPI_SUCCESS && sum == two;
    host.Comm_set_errhandler(host.world, MPI_ERRORS_ARE_FATAL);
    host.Comm_set_errhandler(self, MPI_ERRORS_ARE_FATAL);
    return sums;
}

/* The header that we were built with may be older than the host. */
static MPI_Datatype host_half(enum value_type type)
{
#if defined(OPEN_MPI)
    const MPI_Datatype known[] = {type == TYPE_FLOAT16 ? host_global("ompi_mpi_short_float")
                                                       : NULL};
#elif defined(MPI_ABI_VERSION) || defined(CHOIR_SIMULATED)
    const MPI_Datatype known[] = {0};
#else
    /* MPICH 4.0 aborts where the others report an error. */
    if (strncmp(job.host_name, "MPICH ", 6) == 0 && strtol(job.host_name + 6, NULL, 10) < 5)
        return host.datatype_null;
    /* The float16 of all, and the bfloat16 of MPICH and of Intel MPI. */
    const MPI_Datatype known[] = {type == TYPE_FLOAT16 ? 0x4c000246 : 0x4c00024c,
                                  type == TYPE_FLOAT16 ? 0 : 0x4c000247};
#endif
    for (size_t i = 0; i < LENGTH(known); i++)
        if (known[i] && host_sums(known[i], type == TYPE_FLOAT16 ? 0x3c00 : 0x3f80, 0x4000))
            return known[i];
    return host.datatype_null;
}

MPI_Datatype datatype_of(const struct host *side, enum value_type type)
{
    switch (type) {
    case TYPE_DOUBLE:
        return MPI_DOUBLE;
    case TYPE_FLOAT:
        return MPI_FLOAT;
    case TYPE_INT:
        return MPI_INT;
    case TYPE_FLOAT16:
        return side == &host ? host_half(type) : CHOIR_FLOAT16;
    case TYPE_BFLOAT16:
        return side == &host ? host_half(type) : CHOIR_BFLOAT16;
    default:
        return host.byte;
    }
}

/* A handle may be freed where no wrapper of ours sees it, and the host reuses it at once. Only an
 * attribute's delete callback sees every end. These keep our attributes from being copied. */
#ifndef CHOIR_HOST_ATTRIBUTE_H
#define CHOIR_HOST_ATTRIBUTE_H

#include "host/host.h"

#define COPY_NOTHING(name, Handle)                                                       \
    static inline int name(Handle handle, int key, void *state, void *value, void *copy, \
                           int *kept)                                                    \
    {                                                                                    \
        (void)handle, (void)key, (void)state, (void)value, (void)copy;                   \
        *kept = false;                                                                   \
        return MPI_SUCCESS;                                                              \
    }

COPY_NOTHING(copy_no_comm_attribute, MPI_Comm)
COPY_NOTHING(copy_no_type_attribute, MPI_Datatype)

#endif

/* The contents of a datatype: its constructor and that constructor's arguments, as
 * MPI_Type_get_envelope and MPI_Type_get_contents give them. Callers need not care whether the type
 * was made with int or large counts. */
#ifndef CHOIR_DATATYPE_CONTENTS_H
#define CHOIR_DATATYPE_CONTENTS_H

#include "host/host.h"

struct type_contents {
    /* One of MPI_COMBINER_*. If it is that of a predefined type, the arrays are not read. */
    int combiner;
    size_t integer_count, address_count, large_count, child_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *larges;
    MPI_Datatype *children;
    /* Holds the four arrays if they fit, so a struct must not be moved. */
    MPI_Count room[32];
};

static inline bool combiner_is_predefined(int combiner)
{
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

/* Looks up the host's large-count functions, if it has them. Call it at start-up. */
void contents_open(void);

/* Reads a type's contents, and returns an MPI error code. After a success, the caller must call
 * contents_free(). */
int contents_read(MPI_Datatype handle, struct type_contents *contents);
void contents_free(struct type_contents *contents);

/* Whether the handle is that of a predefined type. It is also true if the host rejects the
 * handle. */
bool type_is_predefined(MPI_Datatype handle);

/* A growing buffer for serialised contents. A zeroed one is empty. */
struct contents_text {
    char *bytes;
    size_t length, room;
};

/* Serialises the contents, with those of all derived child types, and replaces `text` by the
 * result. Two types give the same bytes only if they were constructed in the same way from the same
 * predefined types. Returns false if memory runs out or the host fails. */
bool contents_serialise(const struct type_contents *contents, struct contents_text *text);

/* Returns the constructor's numeric argument number `index`. The arguments are counted in the order
 * of the constructor's parameters, and each entry of an array counts as one. */
ptrdiff_t contents_number(const struct type_contents *contents, size_t index);

#endif

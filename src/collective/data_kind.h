/* Classifies a call's datatype by its layout in memory, and its reduction operation by who defined
 * it. Reports tell these kinds apart, and the benchmark can make a call of each. */
#ifndef CHOIR_COLLECTIVE_DATA_KIND_H
#define CHOIR_COLLECTIVE_DATA_KIND_H

/* How a datatype's bytes lie in memory. A type that fits several of these counts as the one that is
 * listed last. */
enum spacing {
    SPACING_DENSE,
    SPACING_STRIDED, /* evenly spaced runs of up to LONGEST_STRIDED_RUN bytes */
    SPACING_ROWS,    /* evenly spaced runs that are longer */
    SPACING_SUBARRAY,
    SPACING_INDEXED,
    SPACING_STRUCT,
    SPACINGS
};

enum {
    LONGEST_STRIDED_RUN = 16
};

enum operation_kind {
    KIND_PREDEFINED, /* or no operation at all */
    KIND_USER,       /* a user's operation that commutes */
    KIND_NONCOMMUTATIVE,
    OPERATION_KINDS
};

/* All zeros is the usual kind: dense data, and a predefined operation or none. */
struct data_kind {
    enum spacing spacing;
    enum operation_kind operation;
};

extern const char *const spacing_names[SPACINGS];
extern const char *const operation_kind_names[OPERATION_KINDS];

struct kind_text {
    char text[48];
};

/* Returns a text such as "strided, user operation", which is empty for the usual kind. */
struct kind_text data_kind_format(struct data_kind kind);

#endif

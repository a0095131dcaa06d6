/* The kinds of layout and of operation that reports tell apart, and that the benchmark can make. */
#ifndef CHOIR_COLLECTIVE_DATA_KIND_H
#define CHOIR_COLLECTIVE_DATA_KIND_H

/* A type that is several of these counts as the last. */
enum spacing {
    SPACING_DENSE,
    SPACING_STRIDED, /* evenly spaced runs of up to LONGEST_STRIDED_RUN bytes */
    SPACING_ROWS,    /* longer ones */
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
    KIND_USER,
    KIND_NONCOMMUTATIVE,
    OPERATION_KINDS
};

/* Zeroed, it is the usual kind. */
struct data_kind {
    enum spacing spacing;
    enum operation_kind operation;
};

extern const char *const spacing_names[SPACINGS];
extern const char *const operation_kind_names[OPERATION_KINDS];

struct kind_text {
    char text[48];
};

/* "strided, user operation"; empty for the usual kind. */
struct kind_text data_kind_format(struct data_kind kind);

#endif

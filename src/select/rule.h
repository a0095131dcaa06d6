/* A rule: an algorithm with its parameters, and the calls that it is for. */
#ifndef CHOIR_SELECT_RULE_H
#define CHOIR_SELECT_RULE_H

#include "algorithms/table.h"

#include <stdint.h>

/* Both ends included. */
struct range {
    size_t least, most;
};

#define ANY_RANGE ((struct range){0, SIZE_MAX})

/* What joins a communicator's nodes. Nodes that fill no box count as switched. */
enum wiring {
    WIRING_ANY,
    WIRING_SWITCHED,
    WIRING_MESH,
    WIRING_TORUS,
    WIRINGS
};

enum demand {
    EITHER,
    MUST_NOT,
    MUST
};

enum rule_origin {
    WRITTEN,
    LEARNT,   /* by a race. It only names the incumbent with which a later job starts. */
    WITHDRAWN /* a learnt one that has lost, on its way out of the file */
};

/* Plain data without pointers, so that rules can be sent as bytes. */
struct rule {
    int algorithm;  /* index in `algorithms`, which also gives the collective */
    int arithmetic; /* one more than an enum arithmetic, or 0 for any */
    struct parameters parameters;
    struct range bytes, ranks, nodes;
    struct range ranks_per_node; /* on the fullest node */
    /* Zero in each of these matches anything. */
    struct range total_bytes; /* `bytes` times the ranks */
    struct range dimensions;  /* of the box */
    enum wiring network;
    enum demand power_of_two;  /* the number of ranks is one */
    enum demand in_rank_order; /* each node holds consecutive ranks */
    enum demand commutative;
    enum rule_origin origin;
};

/* The names in files; NULL for WIRING_ANY. */
extern const char *const wiring_names[WIRINGS];

extern const char *const arithmetic_names[ARITHMETICS];

enum wiring wiring_of(const struct layout *layout);

/* The rule without conditions. */
struct rule rule_always(const struct algorithm *algorithm);

/* The rule for communicators of this one's shape. */
struct rule rule_for_layout(const struct algorithm *algorithm, const struct layout *layout);

/* Whether the collective and all conditions fit, be the algorithm applicable or not. */
bool rule_matches(const struct rule *rule, const struct shape *shape);

struct rule_text {
    char text[512];
};

/* The rule as a tuning file holds it, on one line. */
struct rule_text rule_format(const struct rule *rule);

#endif

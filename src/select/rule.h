/* A rule names an algorithm with its parameters, and the conditions that a call must meet to get
 * it. A tuning file is a list of rules (docs/files.md). This module matches rules against calls,
 * and formats them. */
#ifndef CHOIR_SELECT_RULE_H
#define CHOIR_SELECT_RULE_H

#include "algorithms/table.h"

#include <stdint.h>

/* A range of sizes or counts that includes both ends. */
struct range {
    size_t least, most;
};

#define ANY_RANGE ((struct range){0, SIZE_MAX})

/* The kind of network between a communicator's nodes. Nodes that do not fill a box of a mesh or
 * torus count as switched. */
enum wiring {
    WIRING_ANY,
    WIRING_SWITCHED,
    WIRING_MESH,
    WIRING_TORUS,
    WIRINGS
};

/* A rule's condition on a fact that is either true or false. */
enum demand {
    EITHER,
    MUST_NOT,
    MUST
};

enum rule_origin {
    WRITTEN,  /* by a person, or by `choir tune` */
    LEARNT,   /* saved from a race; a later job starts with it and goes on racing */
    WITHDRAWN /* a learnt rule that has lost a race, and is to be removed from the file */
};

/* Plain data without pointers, so that rules can be sent as bytes. */
struct rule {
    int algorithm;  /* index in `algorithms`, which also gives the collective */
    int arithmetic; /* one more than an enum arithmetic, or 0 for any */
    struct parameters parameters;
    struct range bytes, ranks, nodes;
    struct range ranks_per_node; /* on the fullest node */
    /* Each of the conditions below matches any call if it is zeroed. */
    struct range total_bytes; /* `bytes` times the ranks */
    struct range dimensions;  /* of the mesh or torus */
    enum wiring network;
    enum demand power_of_two;  /* whether the number of ranks is a power of two */
    enum demand in_rank_order; /* whether each node holds consecutive ranks */
    enum demand commutative;
    enum rule_origin origin;
};

/* The values of "network" in a tuning file. The entry for WIRING_ANY is NULL. */
extern const char *const wiring_names[WIRINGS];

/* The values of "operation" in a tuning file. */
extern const char *const arithmetic_names[ARITHMETICS];

enum wiring wiring_of(const struct layout *layout);

/* Returns a rule that gives the algorithm every call of its collective. */
struct rule rule_always(const struct algorithm *algorithm);

/* Returns a rule for communicators shaped like `layout`: with the same numbers of ranks, of nodes
 * and of ranks on the fullest node, and with consecutive ranks on each node or not. */
struct rule rule_for_layout(const struct algorithm *algorithm, const struct layout *layout);

/* Returns whether the call is of the rule's collective and meets all of its conditions. It does not
 * check that the rule's algorithm applies to the call. */
bool rule_matches(const struct rule *rule, const struct shape *shape);

struct rule_text {
    char text[512];
};

/* Formats the rule as a tuning file holds it: a JSON object on one line. */
struct rule_text rule_format(const struct rule *rule);

#endif

/* Chooses an algorithm for a call from the settings, the tuning rules and the predicted times. The
 * choice is a pure function of the policy and the call's shape, so ranks that hold the same policy
 * agree without a message. A race (learning/learner.h) may later overrule a choice that was neither
 * forced nor made by a written rule. */
#ifndef CHOIR_SELECT_SELECT_H
#define CHOIR_SELECT_SELECT_H

#include "select/rule.h"
#include "text/error.h"

/* The reasons why a call took the path that it did. The texts appear in report files. */
#define REASONS(X)                                               \
    X(BUILT_IN, "built-in rule")                                 \
    X(ONE_NODE, "one node")                                      \
    X(NETWORK_SUMS, "sums in the network")                       \
    X(ON_TRIAL, "on trial")                                      \
    X(WON_RACE, "won a race")                                    \
    X(TUNING, "tuning file")                                     \
    X(FORCED, "forced")                                          \
    X(FORCED_DOES_NOT_APPLY, "forced algorithm does not apply")  \
    X(NO_SHARED_MEMORY, "no shared memory")                      \
    X(EXACT_SUM, "exact sum")                                    \
    X(WIDE_SUM, "16-bit sum")                                    \
    X(OWN_OPERATION, "16-bit floats with choir's operation")     \
    X(ONE_RANK, "one rank")                                      \
    X(NO_NEIGHBOURS, "no neighbours")                            \
    X(NO_BYTES, "no bytes")                                      \
    X(DISABLED, "disabled")                                      \
    X(GPU, "gpu runtime")                                        \
    X(FAULT_TOLERANCE, "fault tolerance")                        \
    X(INTERCOMMUNICATOR, "intercommunicator")                    \
    X(UNKNOWN_COMMUNICATOR, "unknown communicator")              \
    X(BAD_ARGUMENT, "invalid argument")                          \
    X(OPERATION_DOES_NOT_FIT, "operation does not fit the type") \
    X(NO_PROGRESS_HOOK, "no progress hook")                      \
    X(OUT_OF_TAGS, "out of tags")                                \
    X(UNFINISHED, "unfinished")

enum reason {
#define X(name, text) REASON_##name,
    REASONS(X)
#undef X
    REASON_COUNT
};

const char *reason_text(enum reason reason);

/* What CHOIR_ALGORITHM forces, for each collective. It has no pointers, so ranks can send it as
 * bytes. */
struct forcing {
    struct forced {
        bool set;
        int algorithm; /* index in `algorithms` */
        struct parameters parameters;
    } of[COLLECTIVES];
};

/* Everything besides the call's shape that a choice depends on. */
struct policy {
    struct forcing forced;
    const struct rule *tuning; /* the rules of the tuning file, in order */
    size_t tuning_count;
    bool network_sums; /* the host has loaded a library for sums in the switches */
};

struct choice {
    const struct algorithm *algorithm;
    struct parameters parameters;
    enum reason reason;
    const struct rule *rule; /* the tuning rule that made the choice, or NULL */
};

/* Returns the first of these that applies: the forced algorithm, a tuning rule, `offload` for sums
 * in the network, `shm` on one node, the algorithm with the least predicted time. There is always
 * an answer.
 *
 * An exact or a 16-bit sum (the shape's `rounds_once`) gets only `shm` or a ROUNDS_ONCE algorithm,
 * never `host`. Both get the reason REASON_EXACT_SUM, which plan/choose.c changes for a 16-bit sum.
 * A reduction on one node that `shm` cannot take gets the schedule that gives the same bits:
 * `direct`, or `chain` for a scan. */
struct choice select_algorithm(const struct policy *policy, const struct shape *shape);

/* Chooses as select_algorithm() does, but makes no prediction. Where one would be needed, the
 * result has a reason and its `algorithm` is NULL. */
struct choice select_by_policy(const struct policy *policy, const struct shape *shape);

/* Parses a value of CHOIR_ALGORITHM, such as
 * "bcast=binomial,allreduce=pipelined_tree:segment=64K:radix=4", into `forcing`, which must be
 * zeroed. On failure it sets `error`, leaves `forcing` as it was and returns false. */
bool forcing_parse(const char *text, struct forcing *forcing, struct error_message *error);

#endif

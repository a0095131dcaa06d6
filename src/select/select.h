/* Chooses an algorithm for a call. The answer is a pure function of the arguments, so ranks that
 * hold the same policy agree without a message. */
#ifndef CHOIR_SELECT_SELECT_H
#define CHOIR_SELECT_SELECT_H

#include "select/rule.h"
#include "text/error.h"

/* Why a call took the path that it did. */

/* The texts appear in report files. */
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

/* Plain data without pointers, like a rule. */
struct forcing {
    struct forced {
        bool set;
        int algorithm;
        struct parameters parameters;
    } of[COLLECTIVES];
};

struct policy {
    struct forcing forced;
    const struct rule *tuning;
    size_t tuning_count;
    bool network_sums; /* the host has loaded a library for sums in the switches */
};

struct choice {
    const struct algorithm *algorithm;
    struct parameters parameters;
    enum reason reason;
    const struct rule *rule; /* that made the choice, or NULL */
};

/* The first that applies of: the forced algorithm, the tuning rules, `shm` or `offload`, the best
 * prediction. There is always an answer. A sum that rounds once takes only `shm` or a ROUNDS_ONCE
 * algorithm, never `host`, and has the reason REASON_EXACT_SUM. A reduction on one node that `shm`
 * cannot take gets the schedule with the same bits: `direct`, or `chain` for a scan. */
struct choice select_algorithm(const struct policy *policy, const struct shape *shape);

/* The same without predicting: where it would, only the reason is set. */
struct choice select_by_policy(const struct policy *policy, const struct shape *shape);

/* Reads "bcast=binomial,allreduce=pipelined_tree:segment=64K:radix=4" into a zeroed `forcing`,
 * which a failure leaves as it was. */
bool forcing_parse(const char *text, struct forcing *forcing, struct error_message *error);

#endif

/* Why a call took the path that it did. */
#ifndef CHOIR_SELECT_REASON_H
#define CHOIR_SELECT_REASON_H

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

#endif

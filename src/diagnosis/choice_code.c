/* Packs a plan's choice of algorithm into a choice code, and interprets such codes. */
#include "diagnosis/choice_code.h"

#include "base/arithmetic.h"
#include "plan/plan.h"

/* The fields of a code, from the lowest bit: the algorithm's row in the table plus one; whether it
 * was forced; the facts of the call that a choice rests on and that the signature lacks; and a hash
 * of the algorithm's parameters and of the race's progress in reducing its times. */
enum {
    ROW_MASK = 0xff,
    ROW_OF_HOST = ROW_MASK,
    FORCED_BIT = 1 << 8,
    FACTS_SHIFT = 9,
    FACTS_MASK = 0x1f << FACTS_SHIFT,
    HASH_SHIFT = 14
};

uint64_t choice_code(const struct plan *plan)
{
    bool handed_over = plan->runner == RUN_HOST;
    const struct shape *shape = &plan->problem.shape;
    if (!handed_over &&
        (!plan->algorithm || (plan->runner == RUN_SHM && !plan->time_reduction_calls)))
        return CHOICE_OF_SHM;
    size_t row = handed_over ? ROW_OF_HOST : (size_t)(plan->algorithm - algorithms + 1);
    unsigned facts = (unsigned)shape->arithmetic << 3 | (unsigned)shape->commutative << 2 |
                     (unsigned)shape->rounds_once << 1 | shape->swaps;
    struct parameters parameters = plan->problem.parameters;
    uint64_t rest = (uint64_t)parameters.segment << 16 | (uint64_t)parameters.radix << 8 |
                    (unsigned)plan->time_reduction_calls;
    return scramble(rest) << HASH_SHIFT | facts << FACTS_SHIFT |
           (plan->reason == REASON_FORCED ? FORCED_BIT : 0U) | row;
}

const char *choice_code_algorithm(struct signature signature)
{
    size_t row = signature.choice & ROW_MASK;
    return !row ? "shm" : row <= algorithm_count ? algorithms[row - 1].name : "host";
}

enum disagreement choice_code_compare(struct signature a, struct signature b)
{
    unsigned first = a.choice, second = b.choice;
    bool has_facts = first != CHOICE_OF_SHM && second != CHOICE_OF_SHM;
    if (first == second)
        return DISAGREEMENT_NONE;
    if (has_facts && (first ^ second) & FACTS_MASK)
        return DISAGREEMENT_OVER_ARGUMENTS;
    if ((first | second) & FORCED_BIT)
        return DISAGREEMENT_OVER_FORCING;
    return has_facts || !collective_reduces(signature_collective(a)) ? DISAGREEMENT_OF_CHOIR
                                                                     : DISAGREEMENT_UNEXPLAINED;
}

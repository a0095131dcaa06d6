/* The wording of all messages about calls that do not match, and their error classes. */
#include "diagnosis/diagnosis.h"

#include "base/arithmetic.h"
#include "collective/phrases.h"
#include "communicator/context.h"
#include "diagnosis/choice_code.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Names a call of the history, or says "a collective" if the history does not hold it. */
static struct phrase describe(const struct history_copy *history, uint64_t number)
{
    return number >= history->first && number <= history->last
               ? phrase_of_call(history_at(history, number))
               : (struct phrase){"a collective"};
}

static struct phrase describe_own(const struct context_record *record, uint64_t number)
{
    struct history_copy own;
    history_read(record->history, &own);
    return describe(&own, number);
}

static struct phrase describe_communicator(const struct context_record *record)
{
    struct phrase phrase = {"MPI_COMM_WORLD"};
    if (record->comm != host.world)
        snprintf(phrase.text, sizeof phrase.text, "a communicator of %d (its %d is the world's %d)",
                 record->size, record->rank, job.rank);
    return phrase;
}

/* Returns the error class for two calls that are known to differ. */
static int error_class_of(struct signature a, struct signature b)
{
    if (signature_collective(a) != signature_collective(b) ||
        signature_form(a) != signature_form(b))
        return MPI_ERR_OTHER;
    if (signature_root(a) != signature_root(b))
        return MPI_ERR_ROOT;
    return signature_operation(a) != signature_operation(b) ? MPI_ERR_OP : MPI_ERR_TRUNCATE;
}

/* Describes the first call that differs, where its two signatures differ only in the choice code
 * and the digest. Returns false if the choice codes are equal, or if the program's arguments
 * explain why they are not. */
static bool blame_choice(struct diagnosis *diagnosis, const struct context_record *record,
                         uint64_t number, const int ranks[2], const struct signature calls[2])
{
    static const char *const causes[] = {
        [DISAGREEMENT_OVER_FORCING] = "all ranks must give choir_comm_set_algorithm the same text",
        [DISAGREEMENT_UNEXPLAINED] = "unless their datatypes differ, this is choir's fault",
        [DISAGREEMENT_OF_CHOIR] = "this is choir's fault and not the program's; please report it"};
    enum disagreement disagreement = choice_code_compare(calls[0], calls[1]);
    if (!causes[disagreement])
        return false;
    const char *names[] = {choice_code_algorithm(calls[0]), choice_code_algorithm(calls[1])};
    diagnosis->is_visible = true;
    diagnosis->error = disagreement == DISAGREEMENT_OF_CHOIR ? MPI_ERR_INTERN : MPI_ERR_OTHER;
    error_set(&diagnosis->line,
              "ranks chose differently on %s: in call %" PRIu64
              ", %s, rank %d ran %s and rank %d ran %s%s; %s",
              describe_communicator(record).text, number, phrase_of_call(calls[0]).text, ranks[0],
              names[0], ranks[1], names[1],
              strcmp(names[0], names[1]) == 0 ? " in another way" : "", causes[disagreement]);
    return true;
}

bool diagnose_difference(struct diagnosis *diagnosis, const struct context_record *record, int rank,
                         const struct history_copy *theirs)
{
    struct history_copy own;
    history_read(record->history, &own);
    uint64_t number = history_difference(&own, theirs);
    if (!number)
        return false;
    bool lower = record->rank < rank;
    struct signature calls[] = {history_at(lower ? &own : theirs, number),
                                history_at(lower ? theirs : &own, number)};
    /* If this is the oldest call that both histories hold, an earlier one may be the cause. */
    bool is_first = number == 1 || number > larger(own.first, theirs->first);
    diagnosis->is_visible = calls[0].call != calls[1].call || calls[0].bytes != calls[1].bytes;
    const int ranks[] = {lower ? record->rank : rank, lower ? rank : record->rank};
    if (is_first && !diagnosis->is_visible && blame_choice(diagnosis, record, number, ranks, calls))
        return true;
    diagnosis->error =
        diagnosis->is_visible || is_first ? error_class_of(calls[0], calls[1]) : MPI_ERR_OTHER;
    error_set(&diagnosis->line,
              "calls do not match on %s: in call %" PRIu64
              ", rank %d called %s and rank %d called %s%s",
              describe_communicator(record).text, number, ranks[0], phrase_of_call(calls[0]).text,
              ranks[1], phrase_of_call(calls[1]).text,
              diagnosis->is_visible ? ""
              : is_first            ? ", with other counts or datatypes"
                         : ", with other counts or datatypes, or after calls that differed");
    return true;
}

bool diagnose_extra_call(struct diagnosis *diagnosis, const struct context_record *record, int rank,
                         const struct history_copy *theirs)
{
    struct history_copy own;
    history_read(record->history, &own);
    if (own.last == theirs->last)
        return false;
    bool is_ahead = own.last > theirs->last;
    uint64_t number = (is_ahead ? theirs : &own)->last + 1;
    diagnosis->error = MPI_ERR_OTHER;
    error_set(&diagnosis->line,
              "calls do not match on %s: in call %" PRIu64
              ", rank %d called %s and rank %d made no such call before MPI_Finalize",
              describe_communicator(record).text, number, is_ahead ? record->rank : rank,
              describe(is_ahead ? &own : theirs, number).text, is_ahead ? rank : record->rank);
    return true;
}

void diagnose_lost_calls(struct diagnosis *diagnosis)
{
    diagnosis->error = MPI_ERR_OTHER;
    error_set(&diagnosis->line, "calls did not match on a communicator that the program has since "
                                "freed, too long ago to say which calls");
}

void diagnose_unwanted_block(struct diagnosis *diagnosis)
{
    diagnosis->error = MPI_ERR_TRUNCATE;
    error_set(&diagnosis->line,
              "calls did not match: a rank sent a block to one on another node that "
              "had a count of 0 for it");
}

void diagnose_refused_data(struct diagnosis *diagnosis, const struct context_record *record,
                           uint64_t number, int receiver, const struct mismatch *mismatch)
{
    if (!mismatch->bytes || mismatch->bytes == EMPTY_BLOCK) {
        diagnose_absent_sender(diagnosis, record, number, mismatch->sender,
                               mismatch->bytes ? "sends it none"
                                               : "sends it none, but data of another call");
        return;
    }
    char sent[32] = "more";
    if (mismatch->bytes != LONGER_THAN_ROOM)
        snprintf(sent, sizeof sent, "%zu", mismatch->bytes);
    diagnosis->error = MPI_ERR_TRUNCATE;
    error_set(&diagnosis->line,
              "calls do not match on %s: in call %" PRIu64
              ", %s, rank %d sent %s bytes and rank %d had room for %zu",
              describe_communicator(record).text, number, describe_own(record, number).text,
              mismatch->sender, sent, receiver, mismatch->room);
}

bool diagnose_absent_sender(struct diagnosis *diagnosis, const struct context_record *record,
                            uint64_t number, int rank, const char *why)
{
    diagnosis->error = MPI_ERR_OTHER;
    error_set(&diagnosis->line,
              "calls do not match on %s: in call %" PRIu64
              ", rank %d called %s and waits for data, and rank %d %s",
              describe_communicator(record).text, number, record->rank,
              describe_own(record, number).text, rank, why);
    return true;
}

void diagnose_timeout(struct diagnosis *diagnosis, const struct context_record *record,
                      uint64_t number, const char *missing)
{
    diagnosis->error = MPI_ERR_OTHER;
    error_set(&diagnosis->line,
              "CHOIR_TIMEOUT: rank %d has waited %g s in call %" PRIu64 " on %s, %s; %s",
              record->rank, job.settings.timeout, number, describe_communicator(record).text,
              record->context->constructor_call == number ? record->context->constructor
                                                          : describe_own(record, number).text,
              missing);
}

void diagnose_own_block(struct diagnosis *diagnosis, const struct context_record *record,
                        const char *call, size_t sent, size_t room)
{
    diagnosis->error = MPI_ERR_TRUNCATE;
    error_set(
        &diagnosis->line,
        "calls do not match on %s: in %s, rank %d sent %zu bytes and rank %d had room for %zu",
        describe_communicator(record).text, call, record->rank, sent, record->rank, room);
}

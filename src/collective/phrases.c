/* Formats call signatures and lists of ranks. */
#include "collective/phrases.h"

#include "kernels/kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool call_is_valid(uint32_t call)
{
    struct signature signature = {.call = call};
    return signature_collective(signature) < COLLECTIVES && signature_form(signature) < FORMS &&
           signature_operation(signature) <= OPERATIONS;
}

struct phrase phrase_of_call(struct signature signature)
{
    static const char *const operations[] = {
        [OPERATION_SUM] = "MPI_SUM",        [OPERATION_PROD] = "MPI_PROD",
        [OPERATION_MIN] = "MPI_MIN",        [OPERATION_MAX] = "MPI_MAX",
        [OPERATION_LAND] = "MPI_LAND",      [OPERATION_LOR] = "MPI_LOR",
        [OPERATION_LXOR] = "MPI_LXOR",      [OPERATION_BAND] = "MPI_BAND",
        [OPERATION_BOR] = "MPI_BOR",        [OPERATION_BXOR] = "MPI_BXOR",
        [OPERATION_MINLOC] = "MPI_MINLOC",  [OPERATION_MAXLOC] = "MPI_MAXLOC",
        [OPERATIONS] = "a user's operation"};
    enum collective collective = signature_collective(signature);
    if (collective == BARRIER && signature_operation(signature))
        return (struct phrase){"a constructor of communicators"};
    char facts[3][40] = {"", "", ""};
    if (collective_has_size(collective))
        snprintf(facts[0], sizeof facts[0], ", %" PRIu64 " bytes", (uint64_t)signature.bytes);
    if (collective_reduces(collective))
        snprintf(facts[1], sizeof facts[1], ", %s", operations[signature_operation(signature)]);
    if (collective_has_root(collective))
        snprintf(facts[2], sizeof facts[2], ", root %d", signature_root(signature));
    char list[sizeof facts];
    snprintf(list, sizeof list, "%s%s%s", facts[0], facts[1], facts[2]);
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, *list ? "%s (%s)" : "%s",
             call_name(collective, signature_form(signature)), list + 2);
    return phrase;
}

struct phrase phrase_of_numbers(const int *numbers, size_t count)
{
    enum {
        LONGEST_ITEM = 32
    };
    struct phrase phrase = {""};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && numbers[last + 1] - 1 == numbers[last])
            last++;
        char *end = strchr(phrase.text, 0);
        size_t room = (size_t)(phrase.text + sizeof phrase.text - end);
        if (room < LONGEST_ITEM) {
            snprintf(end, room, ", ...");
            break;
        }
        snprintf(end, room, last > first ? "%s%d-%d" : "%s%d", first ? ", " : "", numbers[first],
                 numbers[last]);
    }
    return phrase;
}

/* Shows a job's groups of ranks as text and as JSON. */
#include "collective/phrases.h"
#include "report/labels.h"
#include "report/table.h"
#include "status/groups.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Describes the snapshot's call. If choir passed the call to the host without examining its
 * arguments, only its name is known. */
static struct phrase call_of(const struct snapshot *snapshot)
{
    struct phrase phrase = phrase_of_call(snapshot->call);
    if (!snapshot->number)
        snprintf(phrase.text, sizeof phrase.text, "%s",
                 call_name(signature_collective(snapshot->call), signature_form(snapshot->call)));
    return phrase;
}

/* Describes the communicator by its name, or else by its identity. The identity's high half is one
 * more than the world rank of the communicator's first rank, and its low half counts the contexts
 * that this rank had made before. */
static struct phrase communicator_of(const struct snapshot *snapshot)
{
    struct phrase phrase = {"another communicator"};
    if (*snapshot->name)
        snprintf(phrase.text, sizeof phrase.text, "%s", snapshot->name);
    else if (snapshot->identity)
        snprintf(phrase.text, sizeof phrase.text,
                 "communicator %" PRIu64 ".%" PRIu32 " of %d ranks", (snapshot->identity >> 32) - 1,
                 (uint32_t)snapshot->identity, snapshot->size);
    return phrase;
}

/* "5.2 s", or "1.0 to 5.2 s" where the members differ. */
static struct phrase duration_of(const struct group *group)
{
    struct phrase phrase = {"under 0.1 s"};
    double least = INFINITY, most = 0;
    bool is_upper_bound = false;
    for (size_t i = 0; i < group->count; i++) {
        least = fmin(least, group->members[i].seconds);
        most = fmax(most, group->members[i].seconds);
        is_upper_bound |= group->members[i].is_upper_bound;
    }
    if (most >= 0.1 && (is_upper_bound || most - least < 0.1))
        snprintf(phrase.text, sizeof phrase.text, "%s%.1f s", is_upper_bound ? "at most " : "",
                 most);
    else if (most >= 0.1)
        snprintf(phrase.text, sizeof phrase.text, "%.1f to %.1f s", least, most);
    return phrase;
}

static const char *why_unread(int error)
{
    return error == EPERM
               ? "the system forbids reading the stack (see kernel.yama.ptrace_scope), or "
                 "a debugger is attached"
           : error == ETIMEDOUT ? "the process is blocked in the kernel, as by a file system"
                                : "the stack cannot be read";
}

static struct phrase user_of(const struct snapshot *snapshot)
{
    struct phrase phrase;
    const struct passwd *entry = getpwuid(snapshot->user);
    if (entry)
        snprintf(phrase.text, sizeof phrase.text, "%s", entry->pw_name);
    else
        snprintf(phrase.text, sizeof phrase.text, "%u", (unsigned)snapshot->user);
    return phrase;
}

static const char *mpi_call_of(const struct snapshot *snapshot)
{
    const struct stack_place *stack = &snapshot->stack;
    if (*stack->mpi_call)
        return stack->mpi_call;
    return stack->error || stack->is_incomplete ? "no collective" : "no MPI call";
}

static void print_activity(FILE *out, const struct group *group)
{
    const struct snapshot *first = group->members;
    bool inside = first->where <= IN_HOST;
    if (inside)
        fputs(first->where == IN_HOST ? "in the host's" : "in", out);
    else if (first->where == IN_FINALIZE)
        fputs("in or past MPI_Finalize", out);
    else
        fprintf(out, "in %s", mpi_call_of(first));
    if (first->has_call && !inside)
        fprintf(out, ", %s after", duration_of(group).text);
    if (first->has_call)
        fprintf(out, " %s", call_of(first).text);
    if (first->number)
        fprintf(out, ", call %" PRIu64, first->number);
    if (first->has_call)
        fprintf(out, " on %s", communicator_of(first).text);
    if (inside)
        fprintf(out, ", for %s", duration_of(group).text);
    fputc('\n', out);
}

/* Prints the place in the program. For a rank in a collective, it adds which MPI call the stack
 * shows, if that is not the collective. With a nonblocking call in flight a rank may be anywhere,
 * and another MPI call, such as MPI_File_open, may make a collective call itself. */
static void print_place(FILE *out, const struct snapshot *snapshot)
{
    const struct stack_place *stack = &snapshot->stack;
    bool is_elsewhere = snapshot->where <= IN_HOST && (*stack->mpi_call || !stack->is_incomplete) &&
                        strcasecmp(stack->mpi_call + strlen("MPI_"),
                                   collective_name(signature_collective(snapshot->call))) != 0;
    if (stack->error)
        fprintf(out, "      at    an unknown place: %s\n", why_unread(stack->error));
    else if (is_elsewhere)
        fprintf(out, "      at    %s, in %s\n", *stack->place ? stack->place : "an unknown place",
                mpi_call_of(snapshot));
    else if (*stack->place)
        fprintf(out, "      at    %s\n", stack->place);
}

static void print_list(FILE *out, const char *label, const struct group *group, bool of_processes,
                       int *numbers)
{
    enum {
        RUNS_ON_A_LINE = 6 /* a struct phrase has room for this many runs of numbers */
    };
    for (size_t i = 0; i < group->count; i++)
        numbers[i] = of_processes ? group->members[i].process : group->members[i].rank;
    for (size_t first = 0, end = 0; first < group->count; first = end) {
        for (int runs = 0; end < group->count; end++)
            if ((end == first || numbers[end] - 1 != numbers[end - 1]) && ++runs > RUNS_ON_A_LINE)
                break;
        fprintf(out, "      %-6s%s\n", first ? "" : label,
                phrase_of_numbers(numbers + first, end - first).text);
    }
}

/* Counts the distinct processes, since a rank in several calls is in several groups. `seen` is
 * scratch space for one number for each snapshot. */
static size_t count_processes(const struct group *groups, size_t count, int *seen)
{
    size_t processes = 0;
    for (const struct group *group = groups; group < groups + count; group++)
        for (size_t i = 0, at = 0; i < group->count; i++, at = 0) {
            while (at < processes && seen[at] != group->members[i].process)
                at++;
            seen[at] = group->members[i].process;
            processes += at == processes;
        }
    return processes;
}

bool groups_print(FILE *out, const struct group *groups, size_t count)
{
    size_t snapshots = 1;
    for (size_t i = 0; i < count; i++)
        snapshots += groups[i].count;
    int *numbers = calloc(snapshots, sizeof *numbers);
    if (!numbers)
        return false;
    fputs(groups->members->program, out);
    if (groups->members->user != geteuid())
        fprintf(out, ", of user %s", user_of(groups->members).text);
    fprintf(out, ": %zu of %d rank%s on this node\n", count_processes(groups, count, numbers),
            groups->members->ranks, plural(groups->members->ranks));
    for (const struct group *group = groups; group < groups + count; group++) {
        fprintf(out, "  %zu rank%s ", group->count, plural((double)group->count));
        print_activity(out, group);
        print_place(out, group->members);
        print_list(out, "ranks", group, false, numbers);
        print_list(out, "pids", group, true, numbers);
    }
    free(numbers);
    return true;
}

static json_t *group_to_json(const struct group *group)
{
    static const char *const states[] = {[IN_CHOIR] = "in choir",
                                         [IN_HOST] = "in host",
                                         [OUTSIDE] = "outside",
                                         [IN_FINALIZE] = "finalizing"};
    const struct snapshot *first = group->members;
    json_t *ranks = json_array();
    for (const struct snapshot *member = first; ranks && member < first + group->count; member++)
        if (json_array_append_new(
                ranks,
                json_pack("{si si so* so*}", "rank", member->rank, "pid", member->process,
                          "seconds", member->where <= IN_HOST ? json_real(member->seconds) : NULL,
                          "since",
                          member->where > IN_HOST && member->has_call ? json_real(member->seconds)
                                                                      : NULL))) {
            json_decref(ranks);
            return NULL;
        }
    struct phrase arguments = call_of(first), communicator = communicator_of(first);
    const char *call = call_name(signature_collective(first->call), signature_form(first->call));
    return json_pack("{ss ss* ss* ss* so* ss* ss* ss* so}", "state", states[first->where], "call",
                     first->has_call ? call : NULL, "description",
                     first->has_call ? arguments.text : NULL, "communicator",
                     first->has_call ? communicator.text : NULL, "count",
                     first->number ? json_integer((json_int_t)first->number) : NULL, "mpi_call",
                     *first->stack.mpi_call ? first->stack.mpi_call : NULL, "place",
                     *first->stack.place ? first->stack.place : NULL, "stack_error",
                     first->stack.error ? why_unread(first->stack.error) : NULL, "ranks", ranks);
}

json_t *groups_to_json(const struct group *groups, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++)
        if (json_array_append_new(list, group_to_json(&groups[i]))) {
            json_decref(list);
            return NULL;
        }
    return json_pack("{ss ss si so}", "program", groups->members->program, "user",
                     user_of(groups->members).text, "ranks", groups->members->ranks, "groups",
                     list);
}

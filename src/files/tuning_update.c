/* Merges new rules into a tuning file that several jobs may share. */
#include "files/tuning.h"

#include "files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool tuning_read_if_present(const char *path, struct rule **rules, size_t *count,
                            struct error_message *error)
{
    struct stat status;
    *rules = NULL;
    *count = 0;
    if (stat(path, &status) != 0 ? errno == ENOENT : !S_ISDIR(status.st_mode) && !status.st_size)
        return true;
    return tuning_read(path, rules, count, error);
}

char *tuning_destination(const char *path, struct error_message *error)
{
    struct rule *rules = NULL;
    size_t count = 0;
    bool readable = tuning_read_if_present(path, &rules, &count, error);
    free(rules);
    return readable && file_can_replace(path, error) ? file_absolute(path, error) : NULL;
}

/* Returns whether two rules have the same collective and conditions, apart from `bytes`. */
static bool same_but_for_sizes(const struct rule *rule, struct rule other)
{
    if (algorithms[rule->algorithm].collective != algorithms[other.algorithm].collective)
        return false;
    other.algorithm = rule->algorithm;
    other.parameters = rule->parameters;
    other.bytes = rule->bytes;
    other.origin = rule->origin;
    return strcmp(rule_format(rule).text, rule_format(&other).text) == 0;
}

/* Returns whether the new rules together cover all sizes of an old one. `uncovered` is the smallest
 * size not yet covered, and the search starts again each time it advances. */
static bool is_replaced(const struct rule *old, const struct rule *rules, size_t count)
{
    size_t uncovered = old->bytes.least;
    for (size_t i = 0; i < count;) {
        struct range bytes = rules[i].bytes;
        if (rules[i].origin == WITHDRAWN || (rules[i].origin == LEARNT && old->origin == WRITTEN) ||
            bytes.least > uncovered || bytes.most < uncovered ||
            !same_but_for_sizes(old, rules[i])) {
            i++;
            continue;
        }
        if (bytes.most >= old->bytes.most)
            return true;
        uncovered = bytes.most + 1;
        i = 0;
    }
    return false;
}

static bool is_withdrawn(const struct rule *old, const struct rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].origin == WITHDRAWN &&
            strcmp(rule_format(old).text, rule_format(&rules[i]).text) == 0)
            return true;
    return false;
}

static bool update(const char *path, const struct rule *rules, size_t count, size_t *kept,
                   struct error_message *error)
{
    struct rule *old = NULL;
    size_t old_count = 0;
    if (!tuning_read_if_present(path, &old, &old_count, error))
        return false;
    struct rule *all = calloc(count + old_count + 1, sizeof *all);
    size_t added = *kept = 0;
    for (size_t i = 0; all && i < count; i++)
        if (rules[i].origin != WITHDRAWN)
            all[added++] = rules[i];
    for (size_t i = 0; all && i < old_count; i++)
        if (!is_replaced(&old[i], rules, count) && !is_withdrawn(&old[i], rules, count))
            all[added + (*kept)++] = old[i];
    bool written =
        all ? tuning_write(path, all, added + *kept, error) : error_set(error, "out of memory");
    free(all);
    free(old);
    return written;
}

/* Locks the directory, and returns false if it has not got the lock after 10 s. A suspended job may
 * hold the lock for days, and must not keep another job from ending. On a file system without locks
 * it returns true, so that the file is written all the same. */
static bool lock_directory(int directory)
{
    enum {
        TRIES = 2000,
        MICROSECONDS_BETWEEN_TRIES = 5000
    };
    for (int tries = 0; tries < TRIES; tries++) {
        if (flock(directory, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
    return false;
}

/* An update replaces the file by a new one, so the lock is on its directory. */
bool tuning_update(const char *path, const struct rule *rules, size_t count, size_t *kept,
                   struct error_message *error)
{
    char *copy = strdup(path);
    int directory = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(copy);
    if (directory < 0)
        return update(path, rules, count, kept, error);
    bool written =
        lock_directory(directory)
            ? update(path, rules, count, kept, error)
            : error_set(error, "%s: cannot write: its directory has been locked for 10 s", path);
    close(directory);
    return written;
}

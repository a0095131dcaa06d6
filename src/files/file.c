/* Replaces a file atomically, by writing a temporary file in the same directory and renaming it. */
#include "files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    MOST_ATTEMPTS = 100
};

/* The new file, beside the one that it will replace. */
struct temporary {
    char target[PATH_MAX];
    char path[PATH_MAX + 32];
    int descriptor;
};

static bool cannot_write(const char *path, struct error_message *error)
{
    return error_set(error, "%s: cannot write: %s", path, strerror(errno));
}

static int directory_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Follows symbolic links from `path` to the file that they name. Unlike realpath(), this also finds
 * a target that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    int kept = 0;
    for (int links = 0; links < MOST_LINKS; links++) {
        if (snprintf(target + kept, (size_t)(PATH_MAX - kept), "%s", path) >= PATH_MAX - kept) {
            errno = ENAMETOOLONG;
            return false;
        }
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        kept = link[0] == '/' ? 0 : directory_length(target);
        path = link;
    }
    errno = ELOOP;
    return false;
}

/* Creates a temporary file beside the target of `path`. Returns false, with errno set, if that
 * fails or if the target exists and may not be written. */
static bool temporary_open(const char *path, struct temporary *temporary)
{
    errno = ENOENT;
    if (!*path || !follow_links(path, temporary->target) ||
        (access(path, W_OK) != 0 && errno != ENOENT))
        return false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        snprintf(temporary->path, sizeof temporary->path, "%.*s.choir-%d-%d",
                 directory_length(temporary->target), temporary->target, (int)getpid(), attempt);
        temporary->descriptor =
            open(temporary->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (temporary->descriptor >= 0 || errno != EEXIST)
            break;
    }
    return temporary->descriptor >= 0;
}

static bool write_all(int descriptor, const char *text, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, text + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool write_through(const char *path, const char *text, size_t length,
                          struct error_message *error)
{
    /* A blocking open would hang for ever on a pipe that nobody reads. */
    int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(path, error);
    fcntl(descriptor, F_SETFL, 0);
    bool done = write_all(descriptor, text, length) || cannot_write(path, error);
    close(descriptor);
    return done;
}

bool file_replace(const char *path, const char *text, size_t length, struct error_message *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_through(path, text, length, error);
    struct temporary temporary;
    if (!temporary_open(path, &temporary))
        return cannot_write(path, error);
    if (exists) /* not every file system has permissions, so a failure is ignored */
        fchmod(temporary.descriptor, old.st_mode & ACCESSPERMS);
    bool done = write_all(temporary.descriptor, text, length) && fsync(temporary.descriptor) == 0 &&
                rename(temporary.path, temporary.target) == 0;
    if (!done) {
        cannot_write(path, error);
        unlink(temporary.path);
    }
    close(temporary.descriptor);
    return done;
}

bool file_can_replace(const char *path, struct error_message *error)
{
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        errno = EISDIR;
        return (!S_ISDIR(old.st_mode) && access(path, W_OK) == 0) || cannot_write(path, error);
    }
    struct temporary temporary;
    if (!temporary_open(path, &temporary))
        return cannot_write(path, error);
    unlink(temporary.path);
    close(temporary.descriptor);
    return true;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat one;
    struct stat two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

/* Finds the directory that holds the target of `path`. Returns the target's name within it, which
 * points into `target`, or NULL on failure. */
static const char *find_directory(const char *path, char target[PATH_MAX], struct stat *directory)
{
    char parent[PATH_MAX + 1];
    if (!follow_links(path, target))
        return NULL;
    snprintf(parent, sizeof parent, "%.*s.", directory_length(target), target);
    return stat(parent, directory) == 0 ? target + directory_length(target) : NULL;
}

bool file_is_same_path(const char *path, const char *other)
{
    char targets[2][PATH_MAX];
    struct stat one, two;
    const char *name = find_directory(path, targets[0], &one);
    const char *other_name = find_directory(other, targets[1], &two);
    return strcmp(path, other) == 0 || file_is_same(path, other) ||
           (name && other_name && strcmp(name, other_name) == 0 && one.st_dev == two.st_dev &&
            one.st_ino == two.st_ino);
}

char *file_absolute(const char *path, struct error_message *error)
{
    char *directory = *path == '/' ? strdup("") : getcwd(NULL, 0), *absolute = NULL;
    if (!directory || asprintf(&absolute, "%s%s%s", directory, *path == '/' ? "" : "/", path) < 0) {
        error_set(error, "%s: cannot find its full path: %s", path, strerror(errno));
        absolute = NULL;
    }
    free(directory);
    return absolute;
}

/* Works out which MPI library a program or job uses, and finds choir's files for that library. */
#include "choir/hosts.h"

#include "base/arithmetic.h"
#include "choir/library_file.h"
#include "common/launcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

struct alias {
    const char *text, *host;
};

const char *host_named(const char *name, struct error_message *error)
{
    static const struct alias names[] = {
        {"openmpi", "openmpi"}, {"open-mpi", "openmpi"}, {"ompi", "openmpi"},
        {"hpcx", "openmpi"},    {"mpich", "mpich"},      {"impi", "mpich"},
        {"intel", "mpich"},     {"intelmpi", "mpich"},   {"mvapich", "mpich"},
        {"mvapich2", "mpich"},  {"cray", "mpich"},       {"cray-mpich", "mpich"},
        {"abi", "abi"}};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcasecmp(name, names[i].text) == 0)
            return names[i].host;
    error_set(error,
              "--mpi: unknown host '%s'; choose openmpi (also hpcx), mpich (also impi, mvapich, "
              "cray) or abi",
              name);
    return NULL;
}

/* Runs in a child process, and has the dynamic loader list a program's libraries to the descriptor
 * `output`, as ldd does. The loader runs none of their code. */
static _Noreturn void list_libraries(const char *path, int output)
{
    Dl_info loader;
    /* $ORIGIN is the directory of the file itself, not of a link to it. */
    char *program = realpath(path, NULL);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
    if (program && dladdr((void *)getauxval(AT_BASE), &loader)) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        setenv("LD_TRACE_LOADED_OBJECTS", "1", 1);
        execl(loader.dli_fname, loader.dli_fname, program, (char *)NULL);
    }
    _exit(EXIT_FAILURE);
}

/* Tests one line of the loader's listing, which has the form "\tNAME => PATH (ADDRESS)". A `text`
 * that begins with a tab must match the start of the line. Any other is a symbol that the library
 * at PATH must define. */
static bool line_matches(const char *line, const char *text)
{
    if (text[0] == '\t')
        return strncmp(line, text, strlen(text)) == 0;
    const char *path = strchr(line, '/');
    const char *end = strrchr(line, '(');
    char *copy = path && end > path ? strndup(path, (size_t)(end - path - 1)) : NULL;
    bool found = copy && library_file_defines(copy, text);
    free(copy);
    return found;
}

static const char *host_of_listing(FILE *listing)
{
    /* The first row that any library matches decides: the ABI library may wrap another host's, and
     * Open MPI's libmpi differs from the others' only in its number and in what it needs. Vendors
     * rename the files, so the last rows are names that a host of each kind must export. */
    static const struct alias libraries[] = {
        {"\tlibmpi_abi.", "abi"}, {"\tlibopen-pal", "openmpi"}, {"\tlibmpi.so.40", "openmpi"},
        {"\tlibmpi.so", "mpich"}, {"\tlibmpich", "mpich"},      {"ompi_mpi_comm_world", "openmpi"},
        {"MPIR_Dup_fn", "mpich"}};
    const char *host = NULL;
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', listing);
    for (char *end = length > 0 ? text : NULL; end && (end = strchr(end, '\n'));)
        *end++ = '\0';
    for (size_t i = 0; i < LENGTH(libraries) && !host; i++)
        for (ssize_t at = 0; text && at < length && !host; at += (ssize_t)strlen(text + at) + 1)
            host = line_matches(text + at, libraries[i].text) ? libraries[i].host : NULL;
    free(text);
    return host;
}

const char *host_of_program(const char *path)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    pid_t child = fork();
    if (child == 0)
        list_libraries(path, ends[1]);
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    const char *host = listing ? host_of_listing(listing) : NULL;
    if (listing)
        fclose(listing);
    else
        close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return host;
}

static char *installed_path(const char *stem, const char *host, const char *suffix,
                            struct error_message *error)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *path = NULL;
    if (!self ||
        asprintf(&path, "%s/lib/%s-%s%s", dirname(dirname(self)), stem, host, suffix) < 0) {
        error_set(error, "cannot tell where choir is installed: %s", strerror(errno));
        path = NULL;
    } else if (access(path, R_OK) != 0) {
        error_set(error,
                  "%s: %s; build choir with the mpicc of this MPI (%s) and install it in the same "
                  "prefix",
                  path, strerror(errno), host);
        free(path);
        path = NULL;
    }
    free(self);
    return path;
}

char *host_library_path(const char *host, struct error_message *error)
{
    return installed_path("libchoir", host, ".so", error);
}

char *host_measure_path(const char *host, struct error_message *error)
{
    return installed_path("choir/measure", host, "", error);
}

const char *host_of_job(struct error_message *error)
{
    static const char *const hosts[] = {"openmpi", "mpich", "abi"};
    const char *host = launcher_host();
    if (host)
        return host;
    int builds = 0;
    for (size_t i = 0; i < LENGTH(hosts); i++) {
        char *path = host_library_path(hosts[i], error);
        if (path) {
            host = hosts[i];
            builds++;
        }
        free(path);
    }
    if (builds > 1)
        error_set(error, "cannot tell which MPI this job uses; say so with --mpi openmpi, "
                         "--mpi mpich or --mpi abi");
    return builds == 1 ? host : NULL;
}

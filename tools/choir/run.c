/* choir run: adds the build of choir for the program's MPI library to LD_PRELOAD, and then executes
 * the program in place of this process. */
#include "choir/commands.h"
#include "choir/hosts.h"
#include "common/launcher.h"
#include "common/options.h"
#include "loading/mpi_library.h"
#include "settings/settings.h"

#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

static const char help[] =
    "Usage: mpirun -n RANKS choir run [--mpi NAME] [--site] PROGRAM [ARGUMENT...]\n\n"
    "Runs an unchanged MPI program with choir's collectives, and passes on its exit status.\n\n"
    "  --mpi NAME  the program's MPI: openmpi (also hpcx), mpich (also impi, mvapich, cray) or\n"
    "              abi. Default: by the program's libraries, else by the launcher.\n"
    "  --site      give the program what the module choir/auto does, if it lacks that\n\n"
    "CHOIR_REPORT=- prints what ran at the end of the job.\n";

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* Finds the file that execvp() would run if PATH were the colon-separated list `directory`. Returns
 * false if there is none. */
static bool search_path(const char *name, const char *directory, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    for (;; directory++) {
        int length = (int)strcspn(directory, ":");
        snprintf(path, PATH_MAX, "%.*s%s%s", length, directory, length ? "/" : "./", name);
        if (is_program(path))
            return true;
        directory += length;
        if (!*directory)
            return false;
    }
}

/* Finds the program as a launcher would, so that `mpirun app` can always be changed to `mpirun
 * choir run app`. Launchers also look in the working directory, and Open MPI's looks first in the
 * directories of its --path option. */
static bool find_program(const char *name, char path[PATH_MAX])
{
    const char *first = getenv("OMPI_exec_path"), *usual = getenv("PATH");
    return (first && search_path(name, first, path)) ||
           search_path(name, usual ? usual : "/bin:/usr/bin", path) ||
           (snprintf(path, PATH_MAX, "./%s", name) < PATH_MAX && is_program(path));
}

/* Sets an environment variable to two lists joined by a colon. Either may be NULL or empty. */
static bool set_list(const char *name, const char *first, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", first, *first && *second ? ":" : "", second) < 0)
        return false;
    bool done = setenv(name, list, 1) == 0;
    free(list);
    return done;
}

/* Puts `library` last in LD_PRELOAD, so that a preloaded profiler sees each call first. Any other
 * copy of choir is removed from the list, since a second copy would intercept the first one's calls
 * to the host. */
static bool append_preload(const char *library)
{
    const char *old = getenv("LD_PRELOAD");
    char *entries = strdup(old ? old : "");
    bool done = entries && unsetenv("LD_PRELOAD") == 0;
    char *rest = entries;
    for (char *entry; done && (entry = strsep(&rest, " :"));) {
        if (!library_is_choirs(entry))
            done = set_list("LD_PRELOAD", getenv("LD_PRELOAD"), entry);
    }
    free(entries);
    return done && set_list("LD_PRELOAD", getenv("LD_PRELOAD"), library);
}

static bool preload(char *library, struct error_message *error)
{
    if (strpbrk(library, ":;"))
        return error_set(error, "cannot preload %s: the loader takes no ':' or ';' in a path",
                         library);
    /* LD_PRELOAD has no way to quote a space, but the search path may hold one. */
    bool done = strchr(library, ' ')
                    ? append_preload(strrchr(library, '/') + 1) &&
                          set_list("LD_LIBRARY_PATH", dirname(library), getenv("LD_LIBRARY_PATH"))
                    : append_preload(library);
    /* AddressSanitizer wants to be the first library, for the sake of malloc, which we leave
     * alone. */
    done = done && set_list("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"));
    return done || error_set(error, "cannot set LD_PRELOAD: %s", strerror(errno));
}

static bool preload_build(const char *host, struct error_message *error)
{
    char *library = host_library_path(host, error);
    bool done = library && preload(library, error);
    free(library);
    return done;
}

static bool is_installed(const char *host)
{
    struct error_message ignored;
    char *library = host ? host_library_path(host, &ignored) : NULL;
    bool found = library;
    free(library);
    return found;
}

/* Preloads the build for `host`, or if that is NULL for the MPI library that the program links.
 *
 * A program that links none may be a script or an interpreter that gets to MPI later. It is given
 * the build for the job's host if that is installed, or else, under a launcher, libchoir-auto.so.
 * If neither applies, it runs without choir. */
static bool prepare(const char *program, const char *host, struct error_message *error)
{
    host = host ? host : host_of_program(program);
    if (host)
        return preload_build(host, error);
    host = host_of_job(error);
    if (is_installed(host))
        return preload_build(host, error);
    return launcher_rank() < 0 || !is_installed("auto") || preload_build("auto", error);
}

/* For --site: sets CHOIR_SITE unless it is set, and preloads libchoir-auto.so unless a build of
 * choir is preloaded already. CHOIR_SITE=1 says that the site, not the user, has switched choir on,
 * so a failure to preload does not keep the program from running. */
static bool prepare_for_site(struct error_message *error)
{
    const char *preloaded = getenv("LD_PRELOAD");
    setenv("CHOIR_SITE", "1", 0);
    return (preloaded && strstr(preloaded, "libchoir-")) || preload_build("auto", error);
}

static int run(char **arguments, const char *host, bool for_site)
{
    char path[PATH_MAX];
    struct error_message error;
    bool found = find_program(arguments[0], path);
    if (found && !(for_site ? prepare_for_site(&error) : prepare(path, host, &error))) {
        if (!for_site && !settings_site_mode()) {
            notice("%s", error.text);
            return EXIT_FAILURE;
        }
        if (launcher_rank() <= 0)
            settings_ignore_error(true, &error);
    }
    /* If the program was not found, execvp() is still called, so that errno tells why. */
    execvp(found ? path : arguments[0], arguments);
    int cause = errno;
    notice("cannot run %s: %s", arguments[0],
           found && cause == ENOENT ? "its interpreter is missing" : strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int command_run(int argc, char **argv)
{
    static const struct option options[] = {{"mpi", required_argument, NULL, 'm'},
                                            {"site", no_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct error_message error;
    const char *host = NULL;
    bool for_site = false;
    options_begin();
    for (int key; (key = options_next(argc, argv, "+:h", options, &error)) != -1;) {
        if (key == 'h')
            return options_help(help);
        if (key == 's')
            for_site = true;
        else if (key != 'm' || !(host = host_named(optarg, &error)))
            return options_usage_error("run", &error);
    }
    if (optind == argc) {
        error_set(&error, "no program to run");
        return options_usage_error("run", &error);
    }
    return run(argv + optind, host, for_site);
}

/* Identifies the launcher from the environment and from this process's ancestors in /proc. */
#include "common/launcher.h"

#include "base/arithmetic.h"
#include "os/process.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *launcher_host(void)
{
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return "openmpi";
    if (getenv("PMI_RANK") || getenv("MPI_LOCALNRANKS") || getenv("PALS_RANKID"))
        return "mpich";
    return NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Reads the symbolic link /proc/PROCESS/NAME into `target`. Returns false if it cannot. */
static bool follow_link(long process, const char *name, char target[PATH_MAX])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    ssize_t length = readlink(path, target, PATH_MAX - 1);
    target[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

/* Returns the nearest ancestor of `process` that is a launcher or one of its daemons, and puts the
 * path of its executable in `program`. Returns 0 if there is none. */
static long launcher_above(long process, char program[PATH_MAX])
{
    static const char *const names[] = {"orte", "prte", "hydra_", "mpiexec", "mpirun", "srun"};
    for (process = process_parent((int)process); process > 0;
         process = process_parent((int)process)) {
        if (!follow_link(process, "exe", program))
            continue;
        for (size_t i = 0; i < LENGTH(names); i++)
            if (starts_with(strrchr(program, '/') + 1, names[i]))
                return process;
    }
    return 0;
}

char *launcher_prefix(void)
{
    char program[PATH_MAX];
    return launcher_above(getpid(), program) ? strdup(dirname(dirname(program))) : NULL;
}

bool launcher_shows_terminal(void)
{
    char path[PATH_MAX];
    long outermost = getpid();
    for (long next = launcher_above(outermost, path); next; next = launcher_above(next, path))
        outermost = next;
    return follow_link(outermost, "fd/1", path) &&
           (starts_with(path, "/dev/pts/") || starts_with(path, "/dev/tty"));
}

/* Expands the placeholders in CHOIR_REPORT, and checks that the resulting path can be written. */
#include "files/report_file.h"

#include "files/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Writes a name with '_' for each '/', so that it cannot lead into another directory. */
static void put_name(FILE *out, const char *name)
{
    for (; *name; name++)
        fputc(*name == '/' ? '_' : *name, out);
}

/* Writes the value of the first of the environment variables that is set. Returns false if none
 * is. */
static bool put_variable(FILE *out, const char *const *variables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *value = getenv(variables[i]);
        if (value && *value) {
            put_name(out, value);
            return true;
        }
    }
    return false;
}

static void put_job(FILE *out)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                            "JOB_ID"};
    if (!put_variable(out, variables, LENGTH(variables)))
        fprintf(out, "%d", (int)getpid());
}

static void put_step(FILE *out)
{
    static const char *const variables[] = {"SLURM_STEP_ID", "SLURM_STEPID"};
    if (put_variable(out, variables, LENGTH(variables)))
        return;
    struct timespec now;
    struct tm calendar;
    char text[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &calendar));
    fprintf(out, "%s.%03dZ", text, (int)(now.tv_nsec / 1000000));
}

/* Returns the pattern with its placeholders replaced, for the caller to free, or NULL if memory
 * runs out. A directory whose name has a placeholder cannot have been made in advance, so this
 * creates it, and those below it. */
static char *expand(const char *pattern, const char *user)
{
    char *path = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&path, &length);
    if (!out)
        return NULL;
    for (bool varies = false; *pattern; pattern++) {
        if (*pattern == '/' && varies && fflush(out) == 0)
            mkdir(path, 0777);
        if (*pattern != '%' || !pattern[1] || !strchr("jseu%", pattern[1]) || *++pattern == '%') {
            fputc(*pattern, out);
            continue;
        }
        varies = true;
        if (*pattern == 'j')
            put_job(out);
        else if (*pattern == 's')
            put_step(out);
        else
            put_name(out, *pattern == 'u' ? user : program_invocation_short_name);
    }
    bool whole = !ferror(out);
    if (fclose(out) == 0 && whole)
        return path;
    free(path);
    return NULL;
}

char *report_destination(const char *pattern, const char *user, struct error_message *error)
{
    char *path = expand(pattern, user);
    if (!path)
        error_set(error, "%s: no memory for the path", pattern);
    if (!path || strcmp(pattern, "-") == 0)
        return path;
    char *destination = file_can_replace(path, error) ? file_absolute(path, error) : NULL;
    free(path);
    return destination;
}

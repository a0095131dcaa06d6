#include "files/report_file.h"

#include "files/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A name must not lead into another directory. */
static void put_name(FILE *out, const char *name)
{
    for (; *name; name++)
        fputc(*name == '/' ? '_' : *name, out);
}

static void put_job_id(FILE *out)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID",
                                            "JOB_ID"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *id = getenv(variables[i]);
        if (id && *id) {
            put_name(out, id);
            return;
        }
    }
    fprintf(out, "%d", (int)getpid());
}

/* The caller frees the result. NULL without memory. */
static char *expand(const char *pattern)
{
    char *path = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&path, &length);
    if (!out)
        return NULL;
    for (; *pattern; pattern++)
        if (*pattern != '%' || !pattern[1] || !strchr("je%", pattern[1]))
            fputc(*pattern, out);
        else if (*++pattern == 'j')
            put_job_id(out);
        else
            put_name(out, *pattern == 'e' ? program_invocation_short_name : "%");
    bool whole = !ferror(out);
    if (fclose(out) == 0 && whole)
        return path;
    free(path);
    return NULL;
}

char *report_destination(const char *pattern, struct complaint *complaint)
{
    char *path = expand(pattern);
    if (!path)
        complain(complaint, "%s: no memory for the path", pattern);
    if (!path || strcmp(pattern, "-") == 0)
        return path;
    char *destination = file_can_replace(path, complaint) ? file_absolute(path, complaint) : NULL;
    free(path);
    return destination;
}

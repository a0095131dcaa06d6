/* Reads files in /proc, and the environment variables that launchers set. */
#include "os/process.h"
#include "base/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void process_read(int process, const char *name, char *text, size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, room - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* The second field is the command's name in parentheses, which may hold any character, so the
 * fields are counted from the last parenthesis. */
unsigned long process_field(int process, int field)
{
    char text[2048];
    process_read(process, "stat", text, sizeof text);
    const char *at = strrchr(text, ')');
    for (int next = 3; at && next <= field; next++)
        at = strchr(at + 1, ' ');
    return at ? strtoul(at, NULL, 10) : 0;
}

/* Returns the rank as set by a launcher other than Slurm, or NULL. */
static const char *rank_from_other_than_slurm(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK",
                                        "PALS_RANKID"};
    const char *value = NULL;
    for (size_t i = 0; i < LENGTH(names) && !value; i++)
        value = getenv(names[i]);
    return value;
}

int launcher_rank(void)
{
    const char *value = rank_from_other_than_slurm();
    value = value ? value : getenv("SLURM_PROCID");
    return value ? (int)strtol(value, NULL, 10) : -1;
}

bool launcher_started_this(void)
{
    return rank_from_other_than_slurm() || getenv("SLURM_STEP_ID");
}

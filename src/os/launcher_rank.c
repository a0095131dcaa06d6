#include "os/launcher_rank.h"

#include "base/arithmetic.h"

#include <stdlib.h>

static const char *rank_unless_slurms(void)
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
    const char *value = rank_unless_slurms();
    value = value ? value : getenv("SLURM_PROCID");
    return value ? (int)strtol(value, NULL, 10) : -1;
}

bool launcher_started_this(void)
{
    return rank_unless_slurms() || getenv("SLURM_STEP_ID");
}

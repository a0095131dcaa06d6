/* The CHOIR_* variables. Rank 0 reads them and sends them to the others. */
#ifndef CHOIR_SETTINGS_SETTINGS_H
#define CHOIR_SETTINGS_SETTINGS_H

#include "kernels/kernels.h"
#include "select/select.h"

/* Plain data, the part that every rank needs. */
struct settings {
    struct forcing forced;
    enum simd simd;
    double timeout; /* 0 for none */
    bool report, learn, save_tuning;
    bool rotate; /* CHOIR_LEARN=rotate: races come at once and often, and all candidates win in turn
                  */
    bool helper; /* CHOIR_PROGRESS is not none */
    bool sleeps; /* CHOIR_WAIT is not spin */
    bool single_copy;
    bool reproducible;
    bool host_buffers;
    bool disable;
    bool site; /* no setting or file may end the job */
};

/* The values that name files or depend on the job, NULL where unset. They point into the
 * environment. */
struct setting_texts {
    const char *tuning, *save_tuning, *report, *nodes, *topology;
    bool slurm_has_switches; /* and CHOIR_TOPOLOGY is not set; the job fills this in */
};

/* Reads the environment. Warns of unknown CHOIR_* names on standard error. */
bool settings_read(struct settings *settings, struct setting_texts *texts,
                   struct error_message *error);

/* Whether this process has CHOIR_SITE=1. */
bool settings_are_sites(void);

/* For a bad setting or file. At a site, it gives the notice and returns true: the job goes on. */
bool settings_pass_over(bool site, const struct error_message *error);

/* Whether this process has CHOIR_PROGRESS=thread, which matters before MPI starts. */
bool settings_want_thread(void);

/* Applies CHOIR_NODES (NULL if unset) to `node_of`, which holds a number for each rank's real node,
 * and numbers the resulting nodes from 0 in the order of their lowest ranks. */
bool settings_split_nodes(const char *text, int ranks, int *node_of, int *nodes,
                          struct error_message *error);

#endif

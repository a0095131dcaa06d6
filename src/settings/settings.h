/* Reads and checks the CHOIR_* environment variables (docs/settings.md). Rank 0 reads them and
 * sends them to the other ranks, so that the whole job has the same settings. */
#ifndef CHOIR_SETTINGS_SETTINGS_H
#define CHOIR_SETTINGS_SETTINGS_H

#include "kernels/kernels.h"
#include "select/select.h"

/* The settings that every rank needs, most of them named after their variables. The struct has no
 * pointers, so it can be sent as bytes. */
struct settings {
    struct forcing forced; /* CHOIR_ALGORITHM */
    enum simd simd;
    double timeout; /* in seconds; 0 for none */
    bool report, learn, save_tuning;
    /* CHOIR_LEARN=rotate, for tests: races start at once and come often, and all candidates win in
     * turn. */
    bool rotate;
    bool helper; /* a helper thread may be started: CHOIR_PROGRESS is not none */
    bool sleeps; /* a waiting rank may sleep: CHOIR_WAIT is not spin */
    /* A rank may copy straight from the memory of another process on its node. */
    bool single_copy;
    bool reproducible; /* communicators start with exact floating-point sums switched on */
    /* The user promises that no buffer is in GPU memory. Here "host" means the CPU, not the MPI
     * library. */
    bool host_buffers;
    bool disable;
    bool site; /* CHOIR_SITE: a bad setting or file must not end the job */
};

/* The settings that are kept as text, because they name files or can only be parsed once the job's
 * nodes are known. Each points into the environment, or is NULL if its variable is unset. */
struct setting_texts {
    const char *tuning, *save_tuning, *report, *nodes, *topology;
    /* Whether Slurm names the nodes' switches and CHOIR_TOPOLOGY is not set. Start-up fills this
     * in, not settings_read(). */
    bool slurm_has_switches;
};

/* Reads the settings from the environment, and warns of unknown CHOIR_* names on standard error.
 * For a bad value it sets `error` and returns false, except in site mode, where the default takes
 * that value's place. */
bool settings_read(struct settings *settings, struct setting_texts *texts,
                   struct error_message *error);

/* Returns whether this process is in site mode (CHOIR_SITE=1): the site, not the user, has switched
 * choir on. */
bool settings_site_mode(void);

/* Decides whether the job goes on after a bad setting or file. In site mode it prints the error as
 * a notice and returns true; otherwise it returns false. */
bool settings_ignore_error(bool site, const struct error_message *error);

/* Returns whether this process has CHOIR_PROGRESS=thread. Each rank reads that itself, because it
 * is needed before MPI starts. */
bool settings_want_thread(void);

/* Splits the job's nodes as `text` says, which is the value of CHOIR_NODES or NULL. On entry
 * `node_of` holds a number for each rank's real node. On return it holds the resulting nodes,
 * numbered from 0 in the order of their lowest ranks, and `*nodes` is their count. Returns false,
 * with `error` set, if the text is bad or memory runs out. */
bool settings_split_nodes(const char *text, int ranks, int *node_of, int *nodes,
                          struct error_message *error);

#endif

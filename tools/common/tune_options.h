/* The command line of `choir tune`. bin/choir checks it, and the measuring program obeys it. */
#ifndef CHOIR_TOOLS_TUNE_OPTIONS_H
#define CHOIR_TOOLS_TUNE_OPTIONS_H

#include "collective/collective.h"
#include "common/options.h"

struct tune_options {
    struct measure_options measure;
    const char *output, *from;
    double budget;
    bool wanted[COLLECTIVES];
    struct sizes sizes;
    bool sizes_given;
    bool total; /* sizes count all ranks' blocks */
};

extern const char tune_help[];

bool tune_options_parse(int argc, char **argv, struct tune_options *options,
                        struct error_message *error);

#endif

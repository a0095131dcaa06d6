/* Parses the command line of `choir tune`. bin/choir parses it to report mistakes early, and the
 * measuring program (tools/measure) parses it again and carries it out. */
#ifndef CHOIR_TOOLS_TUNE_OPTIONS_H
#define CHOIR_TOOLS_TUNE_OPTIONS_H

#include "collective/collective.h"
#include "common/options.h"

struct tune_options {
    struct measure_options measure;
    const char *output, *from; /* the tuning file, and the report of --from or NULL */
    double budget;             /* in seconds */
    bool wanted[COLLECTIVES];
    struct sizes sizes;
    bool sizes_given; /* false if `sizes` holds the default */
    bool total;       /* sizes count all ranks' blocks */
};

extern const char tune_help[];

/* `argv[0]` is the name of the command. Returns false and sets `error` on a usage error. */
bool tune_options_parse(int argc, char **argv, struct tune_options *options,
                        struct error_message *error);

#endif

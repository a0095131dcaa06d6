/* Draws plots as SVG with gnuplot, where it is installed. */
#ifndef CHOIR_TOOLS_PAGE_GNUPLOT_H
#define CHOIR_TOOLS_PAGE_GNUPLOT_H

#include "text/error.h"

#include <stdio.h>

/* Write gnuplot's commands to `script`. */
struct plot {
    FILE *script;
};

/* Starts a script with choir's look. The size is in pixels. */
bool plot_begin(struct plot *plot, int width, int height, struct error_message *error);

/* Writes a string literal. It is the only way for text from a file to enter a script: any character
 * that could mean something to gnuplot or in SVG becomes a question mark. */
void plot_quote(struct plot *plot, const char *text);

enum {
    PLOT_COLOURS = 8
};

/* "#0072b2": colours that stay apart for colour-blind readers. Further ones repeat them. */
const char *plot_colour(size_t index);

/* Ends the script and runs it. Returns one <svg> element, which the caller frees, or NULL. */
char *plot_finish(struct plot *plot, struct error_message *error);

#endif

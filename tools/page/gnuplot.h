/* Draws plots as SVG with gnuplot, where it is installed. */
#ifndef CHOIR_TOOLS_PAGE_GNUPLOT_H
#define CHOIR_TOOLS_PAGE_GNUPLOT_H

#include "text/error.h"

#include <stdio.h>

/* A plot that is being described. The caller writes gnuplot commands to `script`. */
struct plot {
    FILE *script;
};

/* Starts a script with the style that all of choir's plots share. The size is in pixels. On
 * failure, sets `error` and returns false. */
bool plot_begin(struct plot *plot, int width, int height, struct error_message *error);

/* Writes a string literal. It is the only way for text from a file to enter a script: any character
 * that could mean something to gnuplot or in SVG becomes a question mark. */
void plot_quote(struct plot *plot, const char *text);

enum {
    PLOT_COLOURS = 8
};

/* Returns a colour such as "#0072b2". The first PLOT_COLOURS stay distinct for colour-blind
 * readers, and higher indices repeat them. */
const char *plot_colour(size_t index);

/* Ends the script and runs it. Returns one <svg> element, which the caller frees, or sets `error`
 * and returns NULL. */
char *plot_finish(struct plot *plot, struct error_message *error);

#endif

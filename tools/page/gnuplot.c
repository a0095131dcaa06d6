/* Collects a script in a temporary file, runs gnuplot on it, and reads back the SVG. */
#include "page/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *scratch_file(struct error_message *error)
{
    FILE *file = tmpfile();
    if (!file)
        error_set(error, "cannot make a temporary file: %s", strerror(errno));
    return file;
}

bool plot_begin(struct plot *plot, int width, int height, struct error_message *error)
{
    plot->script = scratch_file(error);
    if (!plot->script)
        return false;
    fprintf(plot->script,
            "set encoding utf8\n"
            "set terminal svg size %d,%d dynamic noenhanced font 'sans-serif,12' "
            "background 'white'\n"
            "set border 3 linecolor '#8c959f'\n"
            "set tics nomirror out scale 0.5 textcolor '#424a53'\n"
            "set style line 100 linecolor '#e4e8ec' linewidth 1\n"
            "set style fill solid noborder\n",
            width, height);
    return true;
}

void plot_quote(struct plot *plot, const char *text)
{
    fputc('\'', plot->script);
    for (; *text; text++) {
        bool plain = isascii(*text) && (isalnum(*text) || strchr(" _+-.,:=/()", *text));
        fputc(plain ? *text : '?', plot->script);
    }
    fputc('\'', plot->script);
}

const char *plot_colour(size_t index)
{
    /* Okabe and Ito's palette, with its yellow darkened to show on white. */
    static const char *const colours[PLOT_COLOURS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                      "#d55e00", "#56b4e9", "#24292f", "#a39a1e"};
    return colours[index % PLOT_COLOURS];
}

static bool run(FILE *script, FILE *picture, struct error_message *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    pid_t child = 0;
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    int spawn_error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (spawn_error == ENOENT)
        return error_set(error, "gnuplot is not installed");
    if (spawn_error)
        return error_set(error, "cannot run gnuplot: %s", strerror(spawn_error));
    int status = 0;
    return (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0) ||
           error_set(error, "gnuplot failed");
}

/* Returns gnuplot's output from "<svg" on, without the XML prologue, so that HTML can embed it. */
static char *read_element(FILE *picture, struct error_message *error)
{
    char *text = NULL;
    size_t room = 0;
    rewind(picture);
    const char *start = getdelim(&text, &room, '\0', picture) > 0 ? strstr(text, "<svg") : NULL;
    if (!start) {
        free(text);
        error_set(error, "gnuplot drew nothing");
        return NULL;
    }
    return memmove(text, start, strlen(start) + 1);
}

char *plot_finish(struct plot *plot, struct error_message *error)
{
    char *svg = NULL;
    FILE *picture = scratch_file(error);
    if (picture) {
        if (ferror(plot->script) || fseek(plot->script, 0, SEEK_SET) != 0)
            error_set(error, "cannot write a temporary file: %s", strerror(errno));
        else if (run(plot->script, picture, error))
            svg = read_element(picture, error);
        fclose(picture);
    }
    fclose(plot->script);
    return svg;
}

/* Keeps a long series of steps from all starting at once: each waits for the one `width` before it.
 * Segments that share a link all arrive late, and a host searches every posted receive. */
#ifndef CHOIR_PATTERNS_WINDOW_H
#define CHOIR_PATTERNS_WINDOW_H

#include "schedule/schedule.h"

enum {
    MOST_WINDOW = 8
};

struct window {
    int width, next;
    step latest[MOST_WINDOW];
};

static inline struct window window_open(int width, step after)
{
    struct window window = {.width = width};
    for (int i = 0; i < width; i++)
        window.latest[i] = after;
    return window;
}

/* What the next step of the series must wait for. */
static inline step window_gate(const struct window *window)
{
    return window->latest[window->next];
}

/* Records, and returns, a step that waited for the gate. */
static inline step window_pass(struct window *window, step passed)
{
    window->latest[window->next] = passed;
    window->next = (window->next + 1) % window->width;
    return passed;
}

/* A step that finishes when the whole series has. */
static inline step window_close(struct schedule *s, const struct window *window)
{
    step all = AT_START;
    for (int i = 0; i < window->width; i++)
        all = schedule_join(s, all, window->latest[i]);
    return all;
}

#endif

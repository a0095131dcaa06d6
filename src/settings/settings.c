/* Reads each CHOIR_* variable from the environment, and words the error message for a bad value. */
#include "settings/settings.h"

#include "base/arithmetic.h"
#include "text/quantity.h"
#include "text/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char prefix[] = "CHOIR_";

static const char *const variables[] = {
    "CHOIR_ALGORITHM",   "CHOIR_TUNING",       "CHOIR_REPORT",       "CHOIR_NODES",
    "CHOIR_TOPOLOGY",    "CHOIR_SIMD",         "CHOIR_SINGLE_COPY",  "CHOIR_PROGRESS",
    "CHOIR_DISABLE",     "CHOIR_REPRODUCIBLE", "CHOIR_HOST_BUFFERS", "CHOIR_LEARN",
    "CHOIR_SAVE_TUNING", "CHOIR_TIMEOUT",      "CHOIR_WAIT",         "CHOIR_SITE",
};

/* Returns the variable's value, or NULL if it is unset or blank. */
static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value && word_of(value).length ? value : NULL;
}

static bool is_known(struct word name)
{
    /* Unlike values, the names of variables count only in upper case. */
    int index = word_find(name, variables, LENGTH(variables));
    return index >= 0 && strncmp(name.start, variables[index], name.length) == 0;
}

static void warn_of_unknown_names(void)
{
    for (char **entry = environ; entry && *entry; entry++) {
        struct word name = {*entry, strcspn(*entry, "=")};
        if (strncmp(*entry, prefix, sizeof prefix - 1) == 0 && !is_known(name))
            notice("warning: %.*s is no setting and is ignored; the settings are %s", WORD(name),
                   word_list_of(variables, LENGTH(variables)).text);
    }
}

static bool refuse(const char *variable, const char *choices, struct error_message *error)
{
    struct word value = word_of(value_of(variable));
    return error_set(error, "%s: cannot read \"%.*s\"; the choices are %s", variable, WORD(value),
                     choices);
}

static bool read_switch(const char *variable, bool *on, struct error_message *error)
{
    const char *value = value_of(variable);
    return !value || word_parse_switch(word_of(value), on) ||
           refuse(variable, "1 (on, true, yes) and 0 (off, false, no)", error);
}

static bool read_simd(enum simd *simd, struct error_message *error)
{
    static const char *const names[] = {[SIMD_SCALAR] = "scalar",
                                        [SIMD_NEON] = "neon",
                                        [SIMD_AVX2] = "avx2",
                                        [SIMD_AVX512] = "avx512",
                                        [SIMD_BEST] = "auto"};
    const char *value = value_of("CHOIR_SIMD");
    int index = value ? word_find(word_of(value), names, LENGTH(names)) : SIMD_BEST;
    *simd = index < 0 ? SIMD_BEST : (enum simd)index;
    return index >= 0 || refuse("CHOIR_SIMD", word_list_of(names, LENGTH(names)).text, error);
}

static bool read_progress(bool *helper, bool *thread, struct error_message *error)
{
    const char *value = value_of("CHOIR_PROGRESS");
    struct word word = word_of(value ? value : "auto");
    *thread = word_is(word, "thread");
    bool is_auto = word_is(word, "auto");
    bool is_valid = *thread || is_auto || word_is(word, "none") || word_parse_switch(word, thread);
    *helper = *thread || is_auto || !is_valid;
    return is_valid || refuse("CHOIR_PROGRESS", "auto, thread and none", error);
}

static bool read_wait(bool *sleeps, struct error_message *error)
{
    const char *value = value_of("CHOIR_WAIT");
    struct word word = word_of(value ? value : "auto");
    *sleeps = !word_is(word, "spin");
    return !*sleeps || word_is(word, "auto") || refuse("CHOIR_WAIT", "auto and spin", error);
}

static bool read_forcing(struct forcing *forcing, struct error_message *error)
{
    const char *value = value_of("CHOIR_ALGORITHM");
    struct error_message cause;
    if (!value || forcing_parse(value, forcing, &cause))
        return true;
    memset(forcing, 0, sizeof *forcing);
    return error_set(error, "CHOIR_ALGORITHM: %s", cause.text);
}

static bool read_timeout(double *seconds, struct error_message *error)
{
    const char *value = value_of("CHOIR_TIMEOUT");
    bool on = true;
    return !value || (word_parse_switch(word_of(value), &on) && !on) ||
           duration_parse("CHOIR_TIMEOUT", value, seconds, error);
}

static bool read_learning(struct settings *settings, struct error_message *error)
{
    const char *value = value_of("CHOIR_LEARN");
    bool rotates = value && word_is(word_of(value), "rotate");
    settings->rotate = rotates && !settings->save_tuning;
    if (rotates && settings->save_tuning)
        return error_set(error, "CHOIR_LEARN=rotate picks winners whatever their speed, so "
                                "CHOIR_SAVE_TUNING must not be set with it");
    return !value || settings->rotate || word_parse_switch(word_of(value), &settings->learn) ||
           refuse("CHOIR_LEARN", "1 (on, true, yes), 0 (off, false, no) and rotate", error);
}

/* Each reader leaves the default in place of a value that it refuses, so that in site mode the job
 * can go on. */
bool settings_read(struct settings *settings, struct setting_texts *texts,
                   struct error_message *error)
{
    warn_of_unknown_names();
    *texts = (struct setting_texts){.tuning = value_of("CHOIR_TUNING"),
                                    .save_tuning = value_of("CHOIR_SAVE_TUNING"),
                                    .report = value_of("CHOIR_REPORT"),
                                    .nodes = value_of("CHOIR_NODES"),
                                    .topology = value_of("CHOIR_TOPOLOGY")};
    memset(settings, 0, sizeof *settings); /* the padding is sent to the other ranks too */
    settings->report = texts->report != NULL;
    settings->save_tuning = texts->save_tuning != NULL;
    settings->single_copy = settings->learn = true;
    bool thread; /* only checked here: each rank needs its own before MPI starts */
    settings->site = settings_site_mode();
    bool site = settings->site, site_value;
#define READ(reader, ...) (reader(__VA_ARGS__, error) || settings_ignore_error(site, error))
    return READ(read_switch, "CHOIR_SITE", &site_value) && READ(read_forcing, &settings->forced) &&
           READ(read_simd, &settings->simd) && READ(read_progress, &settings->helper, &thread) &&
           READ(read_wait, &settings->sleeps) && READ(read_timeout, &settings->timeout) &&
           READ(read_switch, "CHOIR_SINGLE_COPY", &settings->single_copy) &&
           READ(read_switch, "CHOIR_REPRODUCIBLE", &settings->reproducible) &&
           READ(read_switch, "CHOIR_HOST_BUFFERS", &settings->host_buffers) &&
           READ(read_learning, settings) && READ(read_switch, "CHOIR_DISABLE", &settings->disable);
#undef READ
}

/* A value of CHOIR_SITE that cannot be read counts as on, so that it does not end the job
 * either. */
bool settings_site_mode(void)
{
    const char *value = value_of("CHOIR_SITE");
    bool on = true;
    return value && (!word_parse_switch(word_of(value), &on) || on);
}

bool settings_ignore_error(bool site, const struct error_message *error)
{
    if (site)
        notice("%s; going on without it", error->text);
    return site;
}

bool settings_want_thread(void)
{
    bool helper, thread;
    struct error_message ignored; /* settings_read() reports a bad value, once for the job */
    return read_progress(&helper, &thread, &ignored) && thread;
}

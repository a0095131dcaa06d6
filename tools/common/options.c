/* Wraps getopt_long(), prints help and usage errors, and parses lists and --sizes. */
#include "common/options.h"

#include "base/arithmetic.h"
#include "common/launcher.h"
#include "text/quantity.h"
#include "text/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t largest_size = 1024 * MIB;

void options_begin(void)
{
    optind = 0;
    opterr = 0;
}

int options_next(int argc, char **argv, const char *letters, const struct option *options,
                 struct error_message *error)
{
    int before = optind;
    int key = getopt_long(argc, argv, letters, options, NULL);
    /* Inside a word such as -xy, optind has not moved, and the word before it is not at fault. */
    bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;
    if (key == ':')
        error_set(error, "%s needs a value", argv[optind - 1]);
    else if (key == '?' && is_long)
        error_set(error, "unknown option '%s'", argv[optind - 1]);
    else if (key == '?')
        error_set(error, "unknown option '-%c'", optopt);
    return key;
}

bool options_take_measure(int key, struct measure_options *options)
{
    if (key == 'm')
        options->mpi = optarg;
    else if (key == 'L')
        options->library = optarg;
    else if (key == 'h')
        options->help = true;
    else
        return false;
    return true;
}

int options_help(const char *text)
{
    if (launcher_rank() <= 0)
        fputs(text, stdout);
    return EXIT_SUCCESS;
}

int options_usage_error(const char *command, const struct error_message *error)
{
    if (launcher_rank() > 0)
        return EXIT_SUCCESS;
    notice("%s (see `choir %s --help`)", error->text, command);
    return EXIT_USAGE;
}

bool options_item(const char **list, struct item *item)
{
    if (!*list)
        return false;
    struct word rest = word_of(*list);
    struct word word = word_take(&rest, ",");
    *list = rest.start;
    snprintf(item->text, sizeof item->text, "%.*s%s", WORD(word), word.length > 80 ? "..." : "");
    return true;
}

/* Inserts a size in ascending order, unless it is there already. */
static bool add_size(struct sizes *sizes, size_t bytes, struct error_message *error)
{
    size_t place = 0;
    while (place < sizes->count && sizes->bytes[place] < bytes)
        place++;
    if (place < sizes->count && sizes->bytes[place] == bytes)
        return true;
    if (sizes->count == MOST_SIZES)
        return error_set(error, "--sizes: more than %d sizes", MOST_SIZES);
    memmove(&sizes->bytes[place + 1], &sizes->bytes[place],
            (sizes->count - place) * sizeof *sizes->bytes);
    sizes->bytes[place] = bytes;
    sizes->count++;
    return true;
}

static bool read_size(const char *text, size_t *bytes, struct error_message *error)
{
    if (!size_parse(text, bytes))
        return error_set(error, "--sizes: '%s' is no size; write 8:16M or 8,4K,1M", text);
    if (*bytes == 0 || *bytes > largest_size)
        return error_set(error, "--sizes: '%s' is not between 1 B and %s", text,
                         size_format(largest_size).text);
    return true;
}

/* Adds one item of --sizes. A range "LEAST:MOST" stands for LEAST, its doublings below MOST, and
 * MOST itself. */
static bool add_range(struct sizes *sizes, char *text, struct error_message *error)
{
    size_t least = 0;
    size_t most = 0;
    const char *first = strsep(&text, ":");
    if (!read_size(first, &least, error) || !read_size(text ? text : first, &most, error))
        return false;
    if (least > most)
        return error_set(error, "--sizes: the range %s:%s runs backwards", first, text);
    for (size_t bytes = least; bytes < most; bytes *= 2)
        if (!add_size(sizes, bytes, error))
            return false;
    return add_size(sizes, most, error);
}

bool options_sizes(const char *text, struct sizes *sizes, struct error_message *error)
{
    sizes->count = 0;
    for (struct item item; options_item(&text, &item);)
        if (!add_range(sizes, item.text, error))
            return false;
    return true;
}

/* Splits, compares and parses words without allocating memory. */
#include "text/words.h"

#include "base/arithmetic.h"
#include "text/quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static struct word trimmed(const char *start, size_t length)
{
    for (; length && isspace((unsigned char)*start); length--)
        start++;
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return (struct word){start, length};
}

struct word word_of(const char *text)
{
    return trimmed(text, strlen(text));
}

struct word word_take(struct word *rest, const char *separators)
{
    if (!rest->start)
        return word_of("");
    size_t length = 0;
    while (length < rest->length && !strchr(separators, rest->start[length]))
        length++;
    struct word taken = trimmed(rest->start, length);
    if (length == rest->length)
        *rest = (struct word){NULL, 0};
    else
        *rest = trimmed(rest->start + length + 1, rest->length - length - 1);
    return taken;
}

bool word_is(struct word word, const char *name)
{
    return strlen(name) == word.length && strncasecmp(word.start, name, word.length) == 0;
}

int word_find(struct word word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && word_is(word, names[i]))
            return (int)i;
    return -1;
}

bool word_copy(struct word word, char *text, size_t room)
{
    if (word.length >= room)
        return false;
    snprintf(text, room, "%.*s", (int)word.length, word.length ? word.start : "");
    return true;
}

bool word_parse_count(struct word word, size_t most, size_t *count)
{
    for (size_t i = 0; i < word.length; i++)
        if (!isdigit((unsigned char)word.start[i]))
            return false;
    return word_parse_size(word, count) && *count <= most;
}

bool word_parse_size(struct word word, size_t *bytes)
{
    char text[64];
    return word_copy(word, text, sizeof text) && size_parse(text, bytes);
}

bool word_parse_switch(struct word word, bool *on)
{
    static const char *const names[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    int index = word_find(word, names, LENGTH(names));
    if (index >= 0)
        *on = index % 2;
    return index >= 0;
}

void word_list_add(struct word_list *list, const char *name)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}

struct word_list word_list_of(const char *const *names, size_t count)
{
    struct word_list list = {""};
    for (size_t i = 0; i < count; i++)
        if (names[i])
            word_list_add(&list, names[i]);
    return list;
}

uint64_t word_hash(struct word word)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < word.length; i++)
        hash = scramble(hash + (uint64_t)tolower((unsigned char)word.start[i]));
    return hash;
}

void make_printable(char *text)
{
    /* Replace the C0 controls, DEL, and the two bytes of each C1 control. iscntrl() would follow
     * the program's locale. */
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++)
        if (*byte < ' ' || *byte == 0x7f)
            *byte = '?';
        else if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0)
            byte[0] = byte[1] = '?';
}

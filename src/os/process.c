#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void process_read(int process, const char *name, char *text, size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, room - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* The second field is a name in brackets, which may hold anything. */
unsigned long process_field(int process, int field)
{
    char text[2048];
    process_read(process, "stat", text, sizeof text);
    const char *at = strrchr(text, ')');
    for (int next = 3; at && next <= field; next++)
        at = strchr(at + 1, ' ');
    return at ? strtoul(at, NULL, 10) : 0;
}

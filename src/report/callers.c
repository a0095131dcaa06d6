#include "report/callers.h"

#include "base/printable.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double claim(const struct caller *caller)
{
    return caller->seconds + caller->inherited;
}

static struct caller *place_of(struct callers *callers, const void *address)
{
    for (int i = 0; i < callers->count; i++)
        if (callers->of[i].address == address)
            return &callers->of[i];
    struct caller *place = callers->of;
    if (callers->count < MOST_CALLERS)
        place += callers->count++;
    else
        for (int i = 1; i < MOST_CALLERS; i++)
            if (claim(&callers->of[i]) < claim(place))
                place = &callers->of[i];
    *place = (struct caller){.address = address, .inherited = claim(place)};
    return place;
}

void callers_add(struct callers *callers, const void *address, double seconds)
{
    struct caller *caller = place_of(callers, address);
    caller->count++;
    caller->seconds += seconds;
}

/* False for code that is in no loaded file. */
static bool name_address(const void *address, char *name, size_t size)
{
    /* The return address may belong to the next line, or the next function. */
    uintptr_t call = (uintptr_t)address - 1;
    Dl_info place;
    struct link_map *file = NULL;
    if (!dladdr1((void *)call, &place, (void **)&file, RTLD_DL_LINKMAP) || !place.dli_fname)
        return false;
    char *path = realpath(*file->l_name ? file->l_name : "/proc/self/exe", NULL);
    bool fits = path && strlen(path) <= 200;
    /* Not dli_fbase: a program at a fixed address has that in its file too. */
    snprintf(name, size, "%.200s+0x%" PRIxPTR, fits ? path : basename(place.dli_fname),
             call - file->l_addr);
    free(path);
    make_printable(name);
    return true;
}

void callers_name(const struct callers *callers, struct sites *sites)
{
    for (int i = 0; i < callers->count; i++) {
        struct site site = {.count = callers->of[i].count, .seconds = callers->of[i].seconds};
        if (name_address(callers->of[i].address, site.name, sizeof site.name))
            sites_add(sites, &site);
    }
}

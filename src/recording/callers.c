/* Keeps the costliest return addresses of a report row, and names them by file and offset. */
#include "recording/callers.h"

#include "text/words.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double estimated_seconds(const struct caller *caller)
{
    return caller->seconds + caller->inherited;
}

/* Returns the entry for an address. If the table is full, a new address takes over the entry with
 * the least estimated time. */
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
            if (estimated_seconds(&callers->of[i]) < estimated_seconds(place))
                place = &callers->of[i];
    *place = (struct caller){.address = address, .inherited = estimated_seconds(place)};
    return place;
}

void callers_add(struct callers *callers, const void *address, double seconds)
{
    struct caller *caller = place_of(callers, address);
    caller->count++;
    caller->seconds += seconds;
}

struct search {
    uintptr_t address; /* find_file() makes it relative to the file */
    char file[PATH_MAX];
};

/* The callback for dl_iterate_phdr() that finds the loaded file which holds an address. dladdr()
 * would be slower, since it goes through all of the file's symbols. */
static int find_file(struct dl_phdr_info *object, size_t size, void *state)
{
    (void)size;
    struct search *search = state;
    uintptr_t address = search->address - object->dlpi_addr;
    for (const ElfW(Phdr) *header = object->dlpi_phdr;
         header < object->dlpi_phdr + object->dlpi_phnum; header++)
        if (header->p_type == PT_LOAD && address - header->p_vaddr < header->p_memsz) {
            search->address = address;
            snprintf(search->file, sizeof search->file, "%s", object->dlpi_name);
            return true;
        }
    return false;
}

/* Writes a return address as "path+0xoffset". Returns false if it is in no loaded file. */
static bool name_address(const void *address, char *name, size_t size)
{
    /* Step back into the call: the return address may belong to the next line or function. */
    struct search search = {.address = (uintptr_t)address - 1};
    char *file = search.file, full[PATH_MAX];
    if (!dl_iterate_phdr(find_file, &search))
        return false;
    if (!*file && readlink("/proc/self/exe", file, sizeof search.file - 1) < 0)
        *file = '\0';
    if (*file != '/' && realpath(file, full))
        file = full;
    snprintf(name, size, "%.200s+0x%" PRIxPTR, strlen(file) <= 200 ? file : basename(file),
             search.address);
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

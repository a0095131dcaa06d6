/* Looks addresses up in DWARF debug information and ELF symbol tables, through libdwfl. */
#include "support/symbols.h"

#include "loading/mpi_library.h"
#include "text/words.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the C++ runtime. */
char *demangle(const char *symbol, char *room, size_t *size, int *status) __asm__("__cxa_demangle");

/* One file in the cache. */
struct symbols {
    struct symbols *next;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file cannot be read */
    /* Whether symbols_is_mpi_layer() has been asked about the file, and its result. */
    bool was_asked, is_mpi_layer;
    char path[];
};

/* Separate debug information is looked for by build ID only, since the standard search would ask
 * servers on the network. */
static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

static Dwfl_Module *read_module(Dwfl *session, const char *path)
{
    struct stat facts;
    bool is_file = *path == '/' && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    int file = is_file ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    Dwfl_Module *module = file >= 0 ? dwfl_report_elf(session, path, path, file, 0, true) : NULL;
    if (!module && file >= 0)
        close(file);
    dwfl_report_end(session, NULL, NULL);
    return module;
}

static struct symbols *file_of(struct symbols **symbols, const char *path)
{
    for (struct symbols *known = *symbols; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return known;
    struct symbols *fresh = malloc(sizeof *fresh + strlen(path) + 1);
    if (!fresh)
        return NULL;
    *fresh = (struct symbols){.next = *symbols, .session = dwfl_begin(&callbacks)};
    memcpy(fresh->path, path, strlen(path) + 1);
    *symbols = fresh;
    fresh->module = fresh->session ? read_module(fresh->session, path) : NULL;
    return fresh;
}

static void drop_parameters(char *name)
{
    char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--)
        if (!(depth += (*at == ')') - (*at == '('))) {
            *at = '\0';
            return;
        }
}

/* Demangles a symbol of C++ or of a gfortran module into `place->function`. Returns false for a
 * symbol of neither kind. */
static bool demangle_into(const char *symbol, struct code_place *place)
{
    int status;
    char *plain = strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, &status) : NULL;
    const char *member = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, "_MOD_") : NULL;
    if (plain) {
        drop_parameters(plain);
        snprintf(place->function, sizeof place->function, "%s", plain);
        free(plain);
    } else if (member) {
        snprintf(place->function, sizeof place->function, "%.*s::%s", (int)(member - symbol - 2),
                 symbol + 2, member + strlen("_MOD_"));
    }
    return *place->function;
}

/* Names the innermost function at the address, which may have been inlined. */
static void name_function(Dwarf_Die *unit, Dwarf_Addr address, struct code_place *place)
{
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &scopes), at = 0;
    while (at < count && dwarf_tag(&scopes[at]) != DW_TAG_subprogram &&
           dwarf_tag(&scopes[at]) != DW_TAG_inlined_subroutine)
        at++;
    if (at < count) {
        Dwarf_Attribute attribute;
        const char *symbol =
            dwarf_formstring(dwarf_attr_integrate(&scopes[at], DW_AT_linkage_name, &attribute));
        const char *name = dwarf_diename(&scopes[at]);
        if (!(symbol && demangle_into(symbol, place)) && name)
            snprintf(place->function, sizeof place->function, "%s", name);
    }
    free(scopes);
}

/* Finds the compilation unit that holds the address. Clang writes no index of the units' addresses,
 * so if the look-up fails all units are searched. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

struct code_place symbols_describe(struct symbols **symbols, const char *path, uint64_t address)
{
    struct code_place place = {0};
    const struct symbols *file = file_of(symbols, path);
    Dwfl_Module *module = file ? file->module : NULL;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? unit_at(module, address, &bias) : NULL;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *source = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    place.has_line = source && dwarf_lineno(line, &number) == 0;
    if (place.has_line)
        name_function(unit, address - bias, &place);

    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol =
        module ? dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL) : NULL;
    if (!*place.function && symbol && offset < entry.st_size && !demangle_into(symbol, &place))
        snprintf(place.function, sizeof place.function, "%s", symbol);

    if (*place.function && source && place.has_line)
        snprintf(place.text, sizeof place.text, "%s (%.48s:%d)", place.function, basename(source),
                 number);
    else
        snprintf(place.text, sizeof place.text, "%.200s+0x%" PRIx64,
                 *place.function ? place.function : basename(path),
                 *place.function ? offset : address);
    make_printable(place.text);
    return place;
}

static bool defines_mpi(Dwfl_Module *module)
{
    int count = module ? dwfl_module_getsymtab(module) : 0;
    for (int i = count > 0 ? dwfl_module_getsymtab_first_global(module) : 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *symbol = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        for (const char *const *name = mpi_layer_names; symbol && *name; name++)
            if (entry.st_shndx != SHN_UNDEF && strcmp(symbol, *name) == 0)
                return true;
    }
    return false;
}

bool symbols_is_mpi_layer(struct symbols **symbols, const char *path)
{
    struct symbols *file = file_of(symbols, path);
    if (file && !file->was_asked) {
        file->was_asked = true;
        file->is_mpi_layer = library_is_choirs(path) || defines_mpi(file->module);
    }
    return file && file->is_mpi_layer;
}

void symbols_free(struct symbols *symbols)
{
    for (struct symbols *next; symbols; symbols = next) {
        next = symbols->next;
        dwfl_end(symbols->session);
        free(symbols);
    }
}

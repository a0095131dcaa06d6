/* Looks names up in the hash tables of loaded ELF libraries, without the C library's help. */
#include "loading/exports.h"

#include <stddef.h>
#include <stdint.h>

const void *library_table(const struct link_map *library, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry && entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    if (!entry || entry->d_tag != tag)
        return NULL;
    /* The loader has made this address absolute if it can write the dynamic section. Otherwise it
     * is still relative to the library's base. */
    ElfW(Addr) address = entry->d_un.d_ptr;
    return (const void *)(address < library->l_addr ? library->l_addr + address : address);
}

static bool is_definition(const struct link_map *library, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)library_table(library, DT_SYMTAB) + index;
    const char *text = (const char *)library_table(library, DT_STRTAB) + symbol->st_name;
    for (; *name && *name == *text; name++)
        text++;
    if (*name != *text || symbol->st_shndx == SHN_UNDEF)
        return false;
    const ElfW(Half) *versions = library_table(library, DT_VERSYM);
    return ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC &&
           !(versions && versions[index] & VERSION_IS_HIDDEN);
}

static bool in_gnu_table(const struct link_map *library, const uint32_t *table, const char *name)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t bucket_count = table[0], first_symbol = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chain = buckets + bucket_count;
    for (uint32_t index = buckets[hash % bucket_count]; index && index >= first_symbol; index++) {
        if (is_definition(library, index, name))
            return true;
        if (chain[index - first_symbol] & 1)
            break;
    }
    return false;
}

bool library_defines(const struct link_map *library, const char *name)
{
    const uint32_t *table = library_table(library, DT_GNU_HASH);
    if (table)
        return in_gnu_table(library, table, name);
    table = library_table(library, DT_HASH);
    for (uint32_t index = 0; table && index < table[1]; index++)
        if (is_definition(library, index, name))
            return true;
    return false;
}

const struct link_map *library_defining(const char *name)
{
    const struct link_map *library = _r_debug.r_map;
    while (library && (library->l_ld == _DYNAMIC || !library_defines(library, name)))
        library = library->l_next;
    return library;
}

/* Every MPI library defines this name, and neither choir nor a profiler does. */
const struct link_map *library_with_mpi(void)
{
    return library_defining("PMPI_Comm_rank");
}

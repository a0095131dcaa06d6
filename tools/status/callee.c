/* Decodes an x86-64 call instruction in another process, and finds the function's name in the
 * relocation of the global offset table entry that the call uses. */
#include "status/callee.h"

#include <string.h>
#include <sys/uio.h>

static bool read_code(Dwfl *session, Dwarf_Addr address, unsigned char *code, size_t bytes)
{
    struct iovec here = {code, bytes}, there = {(void *)address, bytes};
    return process_vm_readv(dwfl_pid(session), &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

static Dwarf_Addr displaced(Dwarf_Addr next_instruction, const unsigned char *displacement)
{
    int32_t distance;
    memcpy(&distance, displacement, sizeof distance);
    return next_instruction + (Dwarf_Addr)(int64_t)distance;
}

/* Returns the address of the global offset table entry through which a call goes, either directly
 * or by a stub in the procedure linkage table. Returns 0 for any other call. */
static Dwarf_Addr slot_of_call(Dwfl *session, Dwarf_Addr call)
{
    unsigned char code[6], stub[12];
    if (!read_code(session, call + 1 - sizeof code, code, sizeof code))
        return 0;
    Dwarf_Addr target = displaced(call + 1, code + 2);
    if (memcmp(code, "\xff\x15", 2) == 0)
        return target;
    if (code[1] != 0xe8 || !read_code(session, target, stub, sizeof stub))
        return 0;
    size_t at = memcmp(stub, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
    at += stub[at] == 0xf2;                                       /* bnd */
    return memcmp(stub + at, "\xff\x25", 2) == 0 ? displaced(target + at + 6, stub + at + 2) : 0;
}

static const char *name_of_import(Elf *file, const GElf_Shdr *relocations, size_t index)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *table = elf_getscn(file, relocations->sh_link);
    return gelf_getshdr(table, &header) &&
                   gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol)
               ? elf_strptr(file, header.sh_link, symbol.st_name)
               : NULL;
}

const char *callee_of(Dwfl *session, Dwarf_Addr call)
{
    GElf_Addr bias = 0;
    GElf_Ehdr file_header;
    Elf *file = dwfl_module_getelf(dwfl_addrmodule(session, call), &bias);
    bool is_x86 = gelf_getehdr(file, &file_header) && file_header.e_machine == EM_X86_64;
    Dwarf_Addr slot = is_x86 ? slot_of_call(session, call) : 0;
    for (Elf_Scn *section = NULL; slot && (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        GElf_Rela entry;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        for (int i = 0; gelf_getrela(entries, i, &entry); i++)
            if (entry.r_offset + bias == slot)
                return name_of_import(file, &header, GELF_R_SYM(entry.r_info));
    }
    return NULL;
}

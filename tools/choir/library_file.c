/* Maps a 64-bit ELF file and searches its dynamic symbol table for a name. */
#include "choir/library_file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct image {
    const char *start;
    size_t bytes;
};

/* Returns a pointer to `bytes` bytes at `offset` in the file, or NULL if the file ends too
 * early. */
static const void *bytes_at(struct image image, size_t offset, size_t bytes)
{
    return offset <= image.bytes && bytes <= image.bytes - offset ? image.start + offset : NULL;
}

static bool table_defines(struct image image, const Elf64_Shdr *table, const Elf64_Shdr *names,
                          const char *name)
{
    const Elf64_Sym *symbols = bytes_at(image, table->sh_offset, table->sh_size);
    for (size_t i = 0; symbols && i < table->sh_size / sizeof *symbols; i++) {
        const char *text = bytes_at(image, names->sh_offset + symbols[i].st_name, strlen(name) + 1);
        if (text && symbols[i].st_shndx != SHN_UNDEF && strcmp(text, name) == 0)
            return true;
    }
    return false;
}

static bool image_defines(struct image image, const char *name)
{
    const Elf64_Ehdr *header = bytes_at(image, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    const Elf64_Shdr *sections =
        bytes_at(image, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_DYNSYM && sections[i].sh_link < header->e_shnum)
            return table_defines(image, &sections[i], &sections[sections[i].sh_link], name);
    return false;
}

bool library_file_defines(const char *path, const char *name)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t bytes = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *start = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (start == MAP_FAILED)
        return false;
    bool found = image_defines((struct image){start, bytes}, name);
    munmap(start, bytes);
    return found;
}

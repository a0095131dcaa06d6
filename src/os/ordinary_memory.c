/* Finds the address ranges of the executable, the heap and the threads' stacks. */
#include "os/ordinary_memory.h"

#include "base/arithmetic.h"
#include "os/process.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct ordinary_memory ordinary_memory = {.heap_start = UINTPTR_MAX};

/* Returns the calling thread's stack, but at most its top 1 GiB. If the stack has no size limit,
 * glibc reports the main thread's as reaching down to where other memory gets mapped. */
static struct address_range stack_of_this_thread(void)
{
    enum {
        DEEPEST = 1024 * MIB
    };
    pthread_attr_t attributes;
    void *start = NULL;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &bytes);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t end = (uintptr_t)start + bytes;
    return (struct address_range){end - smaller(bytes, DEEPEST), end};
}

/* Points to _dl_find_object(), which finds the loaded object that holds an address and takes no
 * lock. It is NULL before glibc 2.35. */
static int (*find_library)(const void *address, void *description);

bool is_ordinary_memory_slow_path(uintptr_t frame, const void *pointer)
{
    static _Thread_local struct {
        bool is_known;
        struct address_range range;
    } stack;
    if (!stack.is_known) {
        stack.range = stack_of_this_thread();
        stack.is_known = true;
    }
    uint64_t description[16]; /* room for a struct dl_find_object, which older headers lack */
    return stack_holds(stack.range, frame, (uintptr_t)pointer) ||
           (find_library && find_library(pointer, description) == 0);
}

/* A callback for dl_iterate_phdr() that records the address range of the first object, the
 * executable, and stops there. Unlike a library, the executable cannot be unloaded. */
static int note_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct address_range range = {UINTPTR_MAX, 0};
    for (const ElfW(Phdr) *header = object->dlpi_phdr;
         header < object->dlpi_phdr + object->dlpi_phnum; header++)
        if (header->p_type == PT_LOAD)
            range = (struct address_range){
                smaller(range.start, object->dlpi_addr + header->p_vaddr),
                larger(range.end, object->dlpi_addr + header->p_vaddr + header->p_memsz)};
    ordinary_memory.program = range;
    return 1;
}

/* Returns where the heap starts, or UINTPTR_MAX if that is unknown. It takes the process's number
 * from /proc/self, because in a PID namespace without its own /proc, getpid() gives another. */
static uintptr_t start_of_heap(void)
{
    enum {
        START_BRK = 47
    };
    char number[16] = "";
    uintptr_t start = readlink("/proc/self", number, sizeof number - 1) > 0
                          ? process_field((int)strtol(number, NULL, 10), START_BRK)
                          : 0;
    return start ? start : UINTPTR_MAX;
}

void ordinary_memory_find(void)
{
    *(void **)&find_library = dlsym(RTLD_DEFAULT, "_dl_find_object");
    dl_iterate_phdr(note_program, NULL);
    ordinary_memory.heap_start = start_of_heap();
    if (syscall(SYS_gettid) == getpid())
        ordinary_memory.main_stack = stack_of_this_thread();
}

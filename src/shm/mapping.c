/* Creates and attaches the node's System V shared memory, and reads other ranks' private memory
 * with process_vm_readv(). */
#include "shm/mapping.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static struct region *map(int id)
{
    void *memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

struct region *mapping_create(int local_size, struct mapping_name *name)
{
    name->id = shmget(IPC_PRIVATE, (size_t)local_size * sizeof(struct region), IPC_CREAT | 0600);
    if (name->id < 0)
        return NULL;
    struct region *regions = map(name->id);
    int cause = errno;
    shmctl(name->id, IPC_RMID, NULL);
    if (!regions) {
        name->id = -1;
        errno = cause;
        return NULL;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    name->token = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    regions->token = name->token;
    return regions;
}

struct region *mapping_attach(int local_size, struct mapping_name name)
{
    struct shmid_ds facts = {0};
    if (shmctl(name.id, IPC_STAT, &facts) != 0 && errno != EINVAL)
        return NULL;
    /* In another IPC namespace the same identifier names nothing, or somebody else's memory. */
    errno = EIDRM;
    if (facts.shm_segsz != (size_t)local_size * sizeof(struct region))
        return NULL;
    struct region *regions = map(name.id);
    if (regions && regions->token != name.token) {
        mapping_detach(regions);
        errno = EIDRM;
        return NULL;
    }
    return regions;
}

void mapping_touch(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 4096)
        (void)((const volatile char *)start)[at];
    (void)((const volatile char *)start)[bytes - 1];
}

void mapping_init_region(struct region *region)
{
    /* The signature must be in private memory. Any rank might have the shared memory at the same
     * address, so reading that would not prove which process was reached. */
    static const void *signature;
    mapping_touch(region, offsetof(struct region, channels));
    region->process = getpid();
    region->mapped_at = signature = region;
    region->signature_at = &signature;
}

void mapping_populate_cell(struct node *node, int place)
{
    enum {
        /* MADV_POPULATE_READ, from Linux 5.14. On an older kernel the pages come by faults. */
        POPULATE_FOR_READING = 22
    };
    size_t offset = (size_t)place * PLACE_UNIT, owner = offset / sizeof(struct region);
    size_t cell = (offset % sizeof(struct region) - offsetof(struct region, large)) / LARGE_CELL;
    /* Relaxed, and no read-modify-write: a bit that is lost only repeats the madvise(). */
    uint64_t mapped = atomic_load_explicit(&node->mapped[owner], memory_order_relaxed);
    if (mapped >> cell & 1)
        return;
    atomic_store_explicit(&node->mapped[owner], mapped | UINT64_C(1) << cell, memory_order_relaxed);
    madvise((char *)&node->regions[owner] + offsetof(struct region, large) + cell * LARGE_CELL,
            LARGE_CELL, POPULATE_FOR_READING);
}

void mapping_detach(struct region *regions)
{
    shmdt(regions);
}

bool mapping_read_owner(const struct region *region, void *to, const void *from, size_t bytes)
{
    struct iovec here = {to, bytes};
    struct iovec there = {(void *)from, bytes};
    return process_vm_readv(region->process, &here, 1, &there, 1, 0) == (ssize_t)bytes;
}

bool mapping_can_read_owner(const struct region *region)
{
    const void *signature = NULL;
    return mapping_read_owner(region, &signature, region->signature_at, sizeof signature) &&
           signature == region->mapped_at;
}

/* A stand-in for libcuda.so.1, with one GPU, for a real CUDA-aware Open MPI 5.
 *
 * Device memory has addresses that allow no access, so any touch by the CPU is a crash. Its
 * contents lie elsewhere, where only the driver's copies reach them. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    NOT_SUPPORTED = 801
};

enum {
    ATTRIBUTE_CONTEXT = 1,
    ATTRIBUTE_MEMORY_TYPE = 2,
    ATTRIBUTE_BUFFER_ID = 7,
    MEMORY_TYPE_DEVICE = 2
};

static const size_t capacity = (size_t)1 << 32;
static char *addresses, *contents;
static atomic_size_t allocated;
static char the_handle; /* of the context, and of every stream and event */

__attribute__((constructor)) static void power_on(void)
{
    int kind = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    addresses = mmap(NULL, capacity, PROT_NONE, kind, -1, 0);
    contents = mmap(NULL, capacity, PROT_READ | PROT_WRITE, kind, -1, 0);
}

static bool is_on_device(const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)addresses < capacity;
}

static void *reach(const void *pointer)
{
    return is_on_device(pointer) ? contents + ((const char *)pointer - addresses) : (void *)pointer;
}

#define DRIVER(name, ...)  \
    int name(__VA_ARGS__); \
    int name(__VA_ARGS__)

DRIVER(cuMemAlloc_v2, void **pointer, size_t bytes)
{
    size_t at = atomic_fetch_add(&allocated, (bytes / 256 + 1) * 256);
    *pointer = addresses + at;
    return at + bytes <= capacity ? SUCCESS : INVALID_VALUE;
}

DRIVER(cuMemcpyAsync, void *to, const void *from, size_t bytes, void *stream)
{
    (void)stream;
    memmove(reach(to), reach(from), bytes);
    return SUCCESS;
}

DRIVER(cuPointerGetAttribute, void *value, int attribute, const void *pointer)
{
    bool found = is_on_device(pointer);
    if (attribute == ATTRIBUTE_CONTEXT)
        *(void **)value = found ? &the_handle : NULL;
    else if (attribute == ATTRIBUTE_BUFFER_ID)
        *(uint64_t *)value = found;
    else if (attribute <= 9) /* the kind of memory, whether it is managed, the device's number */
        *(int *)value = found && attribute == ATTRIBUTE_MEMORY_TYPE ? MEMORY_TYPE_DEVICE : 0;
    return attribute <= 9 ? SUCCESS : INVALID_VALUE;
}

DRIVER(cuPointerGetAttributes, unsigned count, const int *attributes, void **values,
       const void *pointer)
{
    for (unsigned i = 0; i < count; i++)
        cuPointerGetAttribute(values[i], attributes[i], pointer);
    return SUCCESS;
}

DRIVER(cuMemGetAddressRange_v2, void **start, size_t *bytes, const void *pointer)
{
    *start = addresses;
    *bytes = capacity;
    return is_on_device(pointer) ? SUCCESS : INVALID_VALUE;
}

#define GIVES(name, type, value)           \
    DRIVER(name, __typeof__(type) *result) \
    {                                      \
        *result = value;                   \
        return SUCCESS;                    \
    }
#define RETURNS(result, name) \
    DRIVER(name, void)        \
    {                         \
        return result;        \
    }

GIVES(cuDeviceGetCount, int, 1)
GIVES(cuCtxGetDevice, int, 0)
GIVES(cuCtxGetCurrent, void *, &the_handle)
GIVES(cuStreamCreate, void *, &the_handle)
GIVES(cuEventCreate, void *, &the_handle)

RETURNS(SUCCESS, cuInit)
RETURNS(SUCCESS, cuCtxPopCurrent_v2)
RETURNS(SUCCESS, cuCtxPushCurrent_v2)
RETURNS(SUCCESS, cuCtxSetCurrent)
RETURNS(SUCCESS, cuEventDestroy_v2)
RETURNS(SUCCESS, cuEventQuery)
RETURNS(SUCCESS, cuEventRecord)
RETURNS(SUCCESS, cuMemFree_v2)
RETURNS(SUCCESS, cuMemHostRegister_v2)
RETURNS(SUCCESS, cuMemHostUnregister)
RETURNS(SUCCESS, cuMemRelease)
RETURNS(SUCCESS, cuPointerSetAttribute)
RETURNS(SUCCESS, cuStreamDestroy_v2)
RETURNS(SUCCESS, cuStreamSynchronize)
RETURNS(NOT_SUPPORTED, cuDeviceCanAccessPeer)
RETURNS(NOT_SUPPORTED, cuDeviceGet)
RETURNS(NOT_SUPPORTED, cuDeviceGetAttribute)
RETURNS(NOT_SUPPORTED, cuDeviceGetPCIBusId)
RETURNS(NOT_SUPPORTED, cuDevicePrimaryCtxGetState)
RETURNS(NOT_SUPPORTED, cuDevicePrimaryCtxRetain)
RETURNS(NOT_SUPPORTED, cuMemGetAccess)
RETURNS(NOT_SUPPORTED, cuMemGetAllocationPropertiesFromHandle)
RETURNS(NOT_SUPPORTED, cuMemPoolGetAccess)
RETURNS(NOT_SUPPORTED, cuMemRetainAllocationHandle)

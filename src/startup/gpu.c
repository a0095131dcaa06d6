/* Decides whether a program's buffers might be on a GPU, which choir must know because it reads and
 * writes them with the CPU. They might be if this process can open a GPU, and the host accepts that
 * vendor's memory. Neither depends on when, or whether, the program loads a GPU runtime. */
#include "base/arithmetic.h"
#include "startup/startup.h"
#include "text/words.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_DEVICES = 64,
    FIRST_RENDER_NODE = 128
};

static bool can_open(const char *format, int number)
{
    char path[64];
    snprintf(path, sizeof path, format, number);
    int file = open(path, O_RDWR | O_CLOEXEC);
    return file >= 0 && close(file) == 0;
}

/* Returns whether the variable says that no device is visible. That is how batch systems without
 * device control groups hide a node's GPUs from a job. */
static bool hides_all(const char *variable)
{
    static const char *const values[] = {"", "-1", "NoDevFiles"};
    const char *value = getenv(variable);
    return value && word_find(word_of(value), values, LENGTH(values)) >= 0;
}

/* Under WSL this one file stands for the GPUs of all makers. */
static bool can_open_windows_gpu(void)
{
    return can_open("/dev/dxg", 0);
}

static bool can_open_nvidia(void)
{
    if (hides_all("CUDA_VISIBLE_DEVICES"))
        return false;
    for (int number = 0; number < MOST_DEVICES; number++)
        if (can_open("/dev/nvidia%d", number))
            return true;
    /* After a boot, the driver's helper makes the device files when they are first needed. */
    bool to_be_made = access("/dev/nvidiactl", F_OK) != 0 &&
                      access("/proc/driver/nvidia/gpus", F_OK) == 0 &&
                      access("/usr/bin/nvidia-modprobe", X_OK) == 0;
    return to_be_made || can_open_windows_gpu() || can_open("/dev/nvmap", 0); /* Tegra's */
}

static bool can_open_amd(void)
{
    return !hides_all("ROCR_VISIBLE_DEVICES") &&
           (can_open("/dev/kfd", 0) || can_open_windows_gpu());
}

static bool can_open_intel(void)
{
    for (int number = 0; number < MOST_DEVICES; number++)
        if (can_open("/dev/dri/renderD%d", FIRST_RENDER_NODE + number))
            return true;
    return can_open_windows_gpu();
}

static const struct vendor {
    bool (*can_open)(void);
    const char *queries[2];  /* the host's functions that tell whether it supports the vendor */
    const char *accelerator; /* Open MPI's component */
    const char *transport;   /* UCX's library, which takes such memory whatever the host says */
} vendors[] = {
    {can_open_nvidia, {"MPIX_Query_cuda_support"}, "cuda", "/libuct_cuda."},
    {can_open_amd, {"MPIX_Query_hip_support", "MPIX_Query_rocm_support"}, "rocm", "/libuct_rocm."},
    {can_open_intel, {"MPIX_Query_ze_support"}, "ze", "/libuct_ze."},
};

/* Returns whether a variable turns the host's GPU support on. Intel MPI, Cray MPICH, MVAPICH and
 * the Omni-Path libraries are configured that way, and have no query function. */
static bool host_has_gpu_variable(void)
{
    static const char *const variables[] = {"I_MPI_OFFLOAD",  "MPICH_GPU_SUPPORT_ENABLED",
                                            "MV2_USE_CUDA",   "MV2_USE_ROCM",
                                            "MVP_ENABLE_GPU", "PSM2_CUDA",
                                            "PSM3_CUDA"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *value = getenv(variables[i]);
        bool on = value && *value; /* Intel's takes a level too */
        if (on)
            word_parse_switch(word_of(value), &on);
        if (on)
            return true;
    }
    return false;
}

/* Open MPI 5 and later pick one accelerator component in MPI_Init, and have no query for Intel's.
 * The struct below is how each of their components begins (mca_base_component_t in
 * opal/mca/mca.h). */
static bool open_mpi_has_selected(const char *accelerator)
{
    const struct {
        int mca_version[3];
        char project[16];
        int project_version[3];
        char framework[32];
        int framework_version[3];
        char name[64];
    } *component = host_global("opal_accelerator_base_selected_component");
    return component && strncmp(component->name, accelerator, sizeof component->name) == 0;
}

static bool host_takes_memory_of(const struct vendor *vendor)
{
    for (size_t i = 0; i < LENGTH(vendor->queries) && vendor->queries[i]; i++) {
        int (*query)(void) = (int (*)(void))host_global(vendor->queries[i]);
        if (query && query())
            return true;
    }
    return open_mpi_has_selected(vendor->accelerator) || host_has_gpu_variable() ||
           host_has_loaded(vendor->transport);
}

bool startup_may_meet_gpu_memory(void)
{
    for (size_t i = 0; i < LENGTH(vendors); i++)
        if (host_takes_memory_of(&vendors[i]) && vendors[i].can_open())
            return true;
    return false;
}

bool startup_host_packs_gpu_memory(void)
{
    for (size_t i = 0; i < LENGTH(vendors); i++)
        if (open_mpi_has_selected(vendors[i].accelerator))
            return true;
    return false;
}

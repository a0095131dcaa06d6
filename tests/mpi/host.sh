# shellcheck shell=sh
# What the test scripts share: settings that keep each host on this machine and let it run more
# ranks than cores, a scratch directory, and `die`.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
export UCX_TLS=self,sm UCX_LOG_LEVEL=error FI_TCP_IFACE=lo FI_SOCKETS_IFACE=lo I_MPI_FABRICS=shm
# The hosts' hwloc would load every OpenCL driver that is installed. Mesa's throws a C++ exception,
# which AddressSanitizer in a C program does not survive.
export HWLOC_COMPONENTS=-opencl,-gl

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

die() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

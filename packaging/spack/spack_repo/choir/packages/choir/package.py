import os
from typing import List

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, requires, version


class Choir(CMakePackage):  # type: ignore[misc]  # mypy runs without Spack
    """choir takes the collective calls of an unchanged C, Fortran or Python program and runs them
    faster. Everything else stays with the program's own MPI library."""

    # choir has no public address. The source is a checkout, through `spack dev-build`, or the
    # archive of `make package` in the working directory, which has no fixed checksum.
    url = f"file://{os.getcwd()}/choir-0.3.0.tar.gz"
    manual_download = True

    version("0.3.0")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("elfutils")
    depends_on("hwloc@2.5:")
    depends_on("jansson+shared")
    # choir takes only the headers when it is built, and loads the library when it runs.
    depends_on("mpi", type=("build", "link", "run"))

    def cmake_args(self) -> List[str]:
        return [self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc)]

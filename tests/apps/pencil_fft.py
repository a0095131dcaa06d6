"""Transforms a real cube forth and back with mpi4py-fft, whose transposes are alltoallws."""
import numpy
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

comm = MPI.COMM_WORLD
fft = PFFT(comm, (64, 64, 64), dtype=float, grid=(-1,), planner_effort="FFTW_ESTIMATE")
start = newDistArray(fft, False)
start[:] = numpy.random.default_rng(comm.rank).random(start.shape)
field = start
for _ in range(2000):
    field = fft.backward(fft.forward(field))
assert numpy.allclose(field, start)
total = comm.allreduce(float(field.sum()))
if comm.rank == 0:
    print(f"sum of the field: {total:.4f}")

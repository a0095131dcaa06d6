"""Poisson's equation in DOLFINx, by conjugate gradients with a halo exchange in each step."""

import numpy as np
import ufl
from dolfinx import fem, la, mesh
from mpi4py import MPI

grid = mesh.create_unit_square(MPI.COMM_WORLD, 48, 48)
space = fem.functionspace(grid, ("Lagrange", 1))
trial, test = ufl.TrialFunction(space), ufl.TestFunction(space)
x = ufl.SpatialCoordinate(grid)
stiffness = (ufl.dot(ufl.grad(trial), ufl.grad(test)) + trial * test) * ufl.dx
matrix = fem.assemble_matrix(fem.form(stiffness))
matrix.scatter_reverse()
load = fem.assemble_vector(fem.form(ufl.sin(5 * x[0]) * x[1] * test * ufl.dx))
load.scatter_reverse(la.InsertMode.add)

owned = matrix.index_map(0).size_local
direction = la.vector(matrix.index_map(1))
product = la.vector(matrix.index_map(0))
total = np.zeros(1)


def dot(a, b):
    MPI.COMM_WORLD.Allreduce(np.array([a @ b]), total)
    return total[0]


for _ in range(200):
    solution = np.zeros(owned)
    residual = load.array[:owned].copy()
    direction.array[:owned] = residual
    square = first = dot(residual, residual)
    while square > 1e-20 * first:
        product.array[:] = 0
        matrix.mult(direction, product)
        step = square / dot(direction.array[:owned], product.array[:owned])
        solution += step * direction.array[:owned]
        residual -= step * product.array[:owned]
        square, last = dot(residual, residual), square
        direction.array[:owned] = residual + square / last * direction.array[:owned]

energy = dot(solution, load.array[:owned])
if MPI.COMM_WORLD.rank == 0:
    print(f"energy {energy:.8e}")

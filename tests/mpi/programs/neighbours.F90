! The neighbourhood collectives in every form and binding, on a ring. Rank 1 starts late, so that the
! others' requests are still incomplete when the binding gets them.
#include "forms.inc"

program neighbours
#if BINDING == 3
  use mpi_f08
#elif BINDING == 2
  use mpi
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Comm) :: ring
  HANDLE(MPI_Datatype) :: types(2)
  integer :: e, rank, ranks, form, below, above, upward, token(1)
  integer :: counts(2) = 2, places(2) = [0, 2]
  integer(kind=MPI_ADDRESS_KIND) :: bytes(2) = [0, 8]
  integer, volatile :: from(4), to(4)

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  below = modulo(rank - 1, ranks)
  above = modulo(rank + 1, ranks)
#if BINDING == 3
  ! MPICH's mpi_f08 takes every communicator of these calls for a distributed graph.
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, [below, above], [1, 1], 2, [above, below], [1, 1], &
                                      INFO, .false., ring, e)
  upward = 0
#else
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., ring, e)
  upward = 2
#endif
  types = WORD
  from = 10 * rank + [1, 2, 3, 4]

  do form = 1, FORMS
    call prepare()
    if (form == 1) call MPI_Neighbor_allgather(from, 2, WORD, to, 2, WORD, ring, e)
    if (form == 2) call MPI_Ineighbor_allgather(from, 2, WORD, to, 2, WORD, ring, request, e)
    PERSISTENT(MPI_Neighbor_allgather_init(from, 2, WORD, to, 2, WORD, ring, INFO, request, e))
    call finish(0, 0)

    call prepare()
    if (form == 1) call MPI_Neighbor_allgatherv(from, 2, WORD, to, counts, places, WORD, ring, e)
    if (form == 2) call MPI_Ineighbor_allgatherv(from, 2, WORD, to, counts, places, WORD, ring, request, e)
    PERSISTENT(MPI_Neighbor_allgatherv_init(from, 2, WORD, to, counts, places, WORD, ring, INFO, request, e))
    call finish(0, 0)

    call prepare()
    if (form == 1) call MPI_Neighbor_alltoall(from, 2, WORD, to, 2, WORD, ring, e)
    if (form == 2) call MPI_Ineighbor_alltoall(from, 2, WORD, to, 2, WORD, ring, request, e)
    PERSISTENT(MPI_Neighbor_alltoall_init(from, 2, WORD, to, 2, WORD, ring, INFO, request, e))
    call finish(upward, 2 - upward)

    call prepare()
    if (form == 1) call MPI_Neighbor_alltoallv(from, counts, places, WORD, to, counts, places, WORD, ring, e)
    if (form == 2) call MPI_Ineighbor_alltoallv(from, counts, places, WORD, to, counts, places, WORD, ring, request, e)
    PERSISTENT(MPI_Neighbor_alltoallv_init(from, counts, places, WORD, to, counts, places, WORD, ring, INFO, request, e))
    call finish(upward, 2 - upward)

    call prepare()
    if (form == 1) call MPI_Neighbor_alltoallw(from, counts, bytes, types, to, counts, bytes, types, ring, e)
    if (form == 2) call MPI_Ineighbor_alltoallw(from, counts, bytes, types, to, counts, bytes, types, ring, request, e)
    PERSISTENT(MPI_Neighbor_alltoallw_init(from, counts, bytes, types, to, counts, bytes, types, ring, INFO, request, e))
    call finish(upward, 2 - upward)
  end do
  call MPI_Comm_free(ring, e)
  call MPI_Finalize(e)

contains

  subroutine prepare()
    to = 0
    if (form == 2 .and. rank == 1) call MPI_Recv(token, 1, WORD, 0, 0, ring, MPI_STATUS_IGNORE, e)
  end subroutine

  ! A rank's blocks for the ranks above and below it start after `up` and `down` values.
  subroutine finish(up, down)
    integer, intent(in) :: up, down
    if (form == 2 .and. rank == 0) call MPI_Send(token, 1, WORD, 1, 0, ring, e)
    if (form == 3) call MPI_Start(request, e)
    if (form > 1) call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    if (form == 3) call MPI_Request_free(request, e)
    if (any(to /= [10 * below + up + [1, 2], 10 * above + down + [1, 2]])) error stop 'FAILED'
  end subroutine
end program

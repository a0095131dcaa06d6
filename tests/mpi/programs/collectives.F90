! Every collective in every form, through mpif.h (BINDING 1), use mpi (2) and use mpi_f08 (3).
! The ranks start each nonblocking call one after the other, so that its request is still incomplete
! when the binding gets it.
#include "forms.inc"
#define W MPI_COMM_WORLD

program collectives
#if BINDING == 3
  use mpi_f08
#elif BINDING == 2
  use mpi
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  integer, parameter :: most = 16
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Datatype) :: types(most)
  integer :: e, rank, ranks, root, form, turn, i, counts(most), places(most), bytes(most), token(1)
  integer, volatile :: from(2 * most), to(2 * most)

  call MPI_Init(e)
  call MPI_Comm_rank(W, rank, e)
  call MPI_Comm_size(W, ranks, e)
  counts = 2
  places = [(2 * i, i = 0, most - 1)]
  bytes = 4 * places
  types = WORD

  do turn = 0, 2 * FORMS - 1
    form = 1 + turn / 2
    root = mod(turn, 2) * (ranks - 1)

    call prepare()
    if (form == 1) call MPI_Barrier(W, e)
    if (form == 2) call MPI_Ibarrier(W, request, e)
    PERSISTENT(MPI_Barrier_init(W, INFO, request, e))
    call finish()

    call prepare()
    if (form == 1) call MPI_Bcast(from, 2, WORD, root, W, e)
    if (form == 2) call MPI_Ibcast(from, 2, WORD, root, W, request, e)
    PERSISTENT(MPI_Bcast_init(from, 2, WORD, root, W, INFO, request, e))
    call finish()
    if (any(from(:2) /= part(root, 0))) error stop 'bcast'

    call prepare()
    if (form == 1) call MPI_Allgather(from, 2, WORD, to, 2, WORD, W, e)
    if (form == 2) call MPI_Iallgather(from, 2, WORD, to, 2, WORD, W, request, e)
    PERSISTENT(MPI_Allgather_init(from, 2, WORD, to, 2, WORD, W, INFO, request, e))
    call finish()
    call expect('allgather', gathered(0))

    call prepare()
    if (form == 1) call MPI_Allgatherv(from, 2, WORD, to, counts, places, WORD, W, e)
    if (form == 2) call MPI_Iallgatherv(from, 2, WORD, to, counts, places, WORD, W, request, e)
    PERSISTENT(MPI_Allgatherv_init(from, 2, WORD, to, counts, places, WORD, W, INFO, request, e))
    call finish()
    call expect('allgatherv', gathered(0))

    call prepare()
    if (form == 1) call MPI_Gather(from, 2, WORD, to, 2, WORD, root, W, e)
    if (form == 2) call MPI_Igather(from, 2, WORD, to, 2, WORD, root, W, request, e)
    PERSISTENT(MPI_Gather_init(from, 2, WORD, to, 2, WORD, root, W, INFO, request, e))
    call finish()
    if (rank == root) call expect('gather', gathered(0))

    call prepare()
    if (form == 1) call MPI_Gatherv(from, 2, WORD, to, counts, places, WORD, root, W, e)
    if (form == 2) call MPI_Igatherv(from, 2, WORD, to, counts, places, WORD, root, W, request, e)
    PERSISTENT(MPI_Gatherv_init(from, 2, WORD, to, counts, places, WORD, root, W, INFO, request, e))
    call finish()
    if (rank == root) call expect('gatherv', gathered(0))

    call prepare()
    if (form == 1) call MPI_Scatter(from, 2, WORD, to, 2, WORD, root, W, e)
    if (form == 2) call MPI_Iscatter(from, 2, WORD, to, 2, WORD, root, W, request, e)
    PERSISTENT(MPI_Scatter_init(from, 2, WORD, to, 2, WORD, root, W, INFO, request, e))
    call finish()
    call expect('scatter', part(root, rank))

    call prepare()
    if (form == 1) call MPI_Scatterv(from, counts, places, WORD, to, 2, WORD, root, W, e)
    if (form == 2) call MPI_Iscatterv(from, counts, places, WORD, to, 2, WORD, root, W, request, e)
    PERSISTENT(MPI_Scatterv_init(from, counts, places, WORD, to, 2, WORD, root, W, INFO, request, e))
    call finish()
    call expect('scatterv', part(root, rank))

    call prepare()
    if (form == 1) call MPI_Alltoall(from, 2, WORD, to, 2, WORD, W, e)
    if (form == 2) call MPI_Ialltoall(from, 2, WORD, to, 2, WORD, W, request, e)
    PERSISTENT(MPI_Alltoall_init(from, 2, WORD, to, 2, WORD, W, INFO, request, e))
    call finish()
    call expect('alltoall', gathered(rank))

    call prepare()
    if (form == 1) call MPI_Alltoallv(from, counts, places, WORD, to, counts, places, WORD, W, e)
    if (form == 2) call MPI_Ialltoallv(from, counts, places, WORD, to, counts, places, WORD, W, request, e)
    PERSISTENT(MPI_Alltoallv_init(from, counts, places, WORD, to, counts, places, WORD, W, INFO, request, e))
    call finish()
    call expect('alltoallv', gathered(rank))

    call prepare()
    if (form == 1) call MPI_Alltoallw(from, counts, bytes, types, to, counts, bytes, types, W, e)
    if (form == 2) call MPI_Ialltoallw(from, counts, bytes, types, to, counts, bytes, types, W, request, e)
    PERSISTENT(MPI_Alltoallw_init(from, counts, bytes, types, to, counts, bytes, types, W, INFO, request, e))
    call finish()
    call expect('alltoallw', gathered(rank))

    call prepare()
    if (form == 1) call MPI_Allreduce(from, to, 2, WORD, MPI_SUM, W, e)
    if (form == 2) call MPI_Iallreduce(from, to, 2, WORD, MPI_SUM, W, request, e)
    PERSISTENT(MPI_Allreduce_init(from, to, 2, WORD, MPI_SUM, W, INFO, request, e))
    call finish()
    call expect('allreduce', summed(ranks, 0))

    call prepare()
    if (form == 1) call MPI_Reduce(from, to, 2, WORD, MPI_SUM, root, W, e)
    if (form == 2) call MPI_Ireduce(from, to, 2, WORD, MPI_SUM, root, W, request, e)
    PERSISTENT(MPI_Reduce_init(from, to, 2, WORD, MPI_SUM, root, W, INFO, request, e))
    call finish()
    if (rank == root) call expect('reduce', summed(ranks, 0))

    call prepare()
    if (form == 1) call MPI_Reduce_scatter(from, to, counts, WORD, MPI_SUM, W, e)
    if (form == 2) call MPI_Ireduce_scatter(from, to, counts, WORD, MPI_SUM, W, request, e)
    PERSISTENT(MPI_Reduce_scatter_init(from, to, counts, WORD, MPI_SUM, W, INFO, request, e))
    call finish()
    call expect('reduce_scatter', summed(ranks, rank))

    call prepare()
    if (form == 1) call MPI_Reduce_scatter_block(from, to, 2, WORD, MPI_SUM, W, e)
    if (form == 2) call MPI_Ireduce_scatter_block(from, to, 2, WORD, MPI_SUM, W, request, e)
    PERSISTENT(MPI_Reduce_scatter_block_init(from, to, 2, WORD, MPI_SUM, W, INFO, request, e))
    call finish()
    call expect('reduce_scatter_block', summed(ranks, rank))

    call prepare()
    if (form == 1) call MPI_Scan(from, to, 2, WORD, MPI_SUM, W, e)
    if (form == 2) call MPI_Iscan(from, to, 2, WORD, MPI_SUM, W, request, e)
    PERSISTENT(MPI_Scan_init(from, to, 2, WORD, MPI_SUM, W, INFO, request, e))
    call finish()
    call expect('scan', summed(rank + 1, 0))

    call prepare()
    if (form == 1) call MPI_Exscan(from, to, 2, WORD, MPI_SUM, W, e)
    if (form == 2) call MPI_Iexscan(from, to, 2, WORD, MPI_SUM, W, request, e)
    PERSISTENT(MPI_Exscan_init(from, to, 2, WORD, MPI_SUM, W, INFO, request, e))
    call finish()
    if (rank > 0) call expect('exscan', summed(rank, 0))
  end do
  call MPI_Finalize(e)

contains

  ! What one rank has for another.
  pure function part(sender, receiver)
    integer, intent(in) :: sender, receiver
    integer :: part(2)
    part = 1000 * turn + 100 * sender + 2 * receiver + [1, 2]
  end function

  function gathered(receiver)
    integer, intent(in) :: receiver
    integer :: gathered(2 * ranks), sender
    gathered = [(part(sender, receiver), sender = 0, ranks - 1)]
  end function

  function summed(senders, receiver)
    integer, intent(in) :: senders, receiver
    integer :: summed(2), sender
    summed = 0
    do sender = 0, senders - 1
      summed = summed + part(sender, receiver)
    end do
  end function

  subroutine prepare()
    from = [(part(rank, i), i = 0, most - 1)]
    to = -1
    if (form == 2 .and. rank > 0) call MPI_Recv(token, 0, WORD, rank - 1, 0, W, MPI_STATUS_IGNORE, e)
  end subroutine

  subroutine finish()
    if (form == 2 .and. rank < ranks - 1) call MPI_Send(token, 0, WORD, rank + 1, 0, W, e)
    if (form == 3) call MPI_Start(request, e)
    if (form > 1) call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    if (form == 3) call MPI_Request_free(request, e)
    if (form > 1 .and. request /= MPI_REQUEST_NULL) error stop 'the request is left'
  end subroutine

  subroutine expect(name, right)
    character(*), intent(in) :: name
    integer, intent(in) :: right(:)
    if (any(to(:size(right)) /= right) .or. any(to(size(right) + 1:) /= -1)) error stop name
  end subroutine
end program

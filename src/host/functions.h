/* The list of MPI functions that choir or its benchmark calls, and that every host must have.
 * host.h expands it into the members of `struct host`, and host_open() fills those in. */
#ifndef CHOIR_HOST_FUNCTIONS_H
#define CHOIR_HOST_FUNCTIONS_H

// clang-format off
#define HOST_FUNCTIONS(X) \
    X(Abort) X(Init) X(Init_thread) X(Finalize) X(Query_thread) X(Wtime) X(Get_library_version) \
    X(Get_processor_name) X(Comm_rank) X(Comm_size) X(Comm_test_inter) X(Comm_get_attr) \
    X(Comm_group) X(Comm_set_errhandler) X(Comm_call_errhandler) X(Comm_get_parent) X(Comm_dup) \
    X(Comm_dup_with_info) X(Comm_idup) X(Comm_split) X(Comm_split_type) X(Comm_create) \
    X(Comm_create_group) X(Comm_free) X(Intercomm_merge) X(Cart_create) \
    X(Cart_sub) X(Graph_create) X(Dist_graph_create) X(Dist_graph_create_adjacent) X(Group_incl) \
    X(Group_intersection) X(Group_free) X(Type_size_x) X(Type_get_extent_x) \
    X(Type_get_true_extent_x) X(Type_get_envelope) X(Type_get_contents) X(Type_contiguous) \
    X(Type_create_struct) X(Type_commit) X(Type_free) X(Type_set_name) X(Pack) X(Unpack) \
    X(Op_create) X(Op_free) X(Op_commutative) X(Reduce_local) X(Send) X(Recv) X(Isend) X(Issend) \
    X(Irecv) X(Sendrecv) X(Recv_init) X(Iprobe) X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) \
    X(Testall) X(Testany) X(Testsome) X(Request_get_status) X(Request_free) X(Start) X(Startall) \
    X(Grequest_start) X(Grequest_complete) X(Status_set_cancelled) X(Status_set_elements) \
    X(Barrier) X(Ibarrier) X(Bcast) X(Ibcast) X(Allgather) X(Iallgather) X(Allgatherv) \
    X(Iallgatherv) X(Gather) X(Igather) X(Gatherv) X(Igatherv) X(Scatter) X(Iscatter) X(Scatterv) \
    X(Iscatterv) X(Alltoall) X(Ialltoall) X(Alltoallv) X(Ialltoallv) X(Alltoallw) X(Ialltoallw) \
    X(Allreduce) X(Iallreduce) X(Reduce) X(Ireduce) X(Reduce_scatter) X(Ireduce_scatter) \
    X(Reduce_scatter_block) X(Ireduce_scatter_block) X(Scan) X(Iscan) X(Exscan) X(Iexscan) \
    X(Group_size) X(Get_count) X(Comm_remote_group) X(Group_translate_ranks) X(Comm_create_keyval) \
    X(Comm_free_keyval) X(Comm_set_attr) X(Comm_delete_attr) X(Type_create_keyval) \
    X(Type_free_keyval) X(Type_set_attr) X(Cancel) X(Error_class) X(Type_vector) \
    X(Type_indexed) X(Type_create_subarray) X(Type_create_resized) X(Ssend) X(Win_create) \
    X(Win_free) X(Win_lock) X(Win_unlock) X(Fetch_and_op) X(Topo_test) X(Cartdim_get) \
    X(Cart_shift) X(Graph_neighbors_count) X(Graph_neighbors) X(Dist_graph_neighbors_count) \
    X(Dist_graph_neighbors) X(Neighbor_allgather) X(Ineighbor_allgather) X(Neighbor_allgatherv) \
    X(Ineighbor_allgatherv) X(Neighbor_alltoall) X(Ineighbor_alltoall) X(Neighbor_alltoallv) \
    X(Ineighbor_alltoallv) X(Neighbor_alltoallw) X(Ineighbor_alltoallw) X(Comm_get_name) \
    X(Send_init) X(Test_cancelled) X(Type_create_hindexed) X(Group_rank) X(Intercomm_create)
// clang-format on

#endif

/* The end of a job. */
#ifndef CHOIR_MPI_FINALIZE_H
#define CHOIR_MPI_FINALIZE_H

/* Has the host call us back inside MPI_Finalize. `report_path` is rank 0's, or NULL. */
int finalize_arrange(char *const *report_path);

#endif

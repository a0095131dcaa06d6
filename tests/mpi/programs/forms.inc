/* What the Fortran programs share: handles in each binding, and the forms that the host has. */
#if BINDING == 3
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif

#ifdef OLD_OPEN_MPI
#define FORMS 2
#define PERSISTENT(making)
#else
#define FORMS 3
#define PERSISTENT(making) if (form == 3) call making
#endif

#define WORD MPI_INTEGER
#define INFO MPI_INFO_NULL

/* The stand-ins of a solver's sequential build, such as MUMPS's libmpiseq, and a solver that calls
 * them. */
int MPI_Init(const int *count, char ***words);
int MPI_Finalize(void);
int solve(void);

static int calls;

int MPI_Init(const int *count, char ***words)
{
    (void)count, (void)words;
    return calls++;
}

int MPI_Finalize(void)
{
    return 40 + calls--;
}

int solve(void)
{
    return MPI_Init(0, 0) ? -1 : MPI_Finalize() + 1;
}

/* world RANKS: MPI_Init to MPI_Finalize. It fails unless the world has that size. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	int size = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Finalize();
	return argc == 2 && size == strtol(argv[1], NULL, 10) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/*
 * mpi_ranks [abort|leave RANK]: each rank prints its place, and the sum of all the ranks. With
 * arguments, one rank instead calls MPI_Abort, or exits without finalising.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ABORT_CODE = 17 };

int main(int argc, char **argv)
{
	int rank, size, sum;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (argc == 3) {
		/* The others keep out of MPI, so that only the launcher can end them. */
		while (rank != strtol(argv[2], NULL, 10))
			pause();
		if (strcmp(argv[1], "abort") == 0)
			MPI_Abort(MPI_COMM_WORLD, ABORT_CODE);
		return EXIT_SUCCESS;
	}
	printf("%d of %d, sum %d\n", rank, size, sum);
	MPI_Finalize();
	return EXIT_SUCCESS;
}

/* Says which application of its world this rank is in, once all ranks have met. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	int rank, sum, is_set, *application;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &application, &is_set);
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	printf("%d is %s in %d, sum %d\n", rank, argv[1], is_set ? *application : -1, sum);
	return MPI_Finalize();
}

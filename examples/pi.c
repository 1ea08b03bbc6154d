/*
 * An MPI program to try yhrm with: the ranks share the integral of 4 / (1 + x^2) from 0 to 1, and
 * rank 0 prints where each one ran and checks their sum against pi.
 *
 *   mpicc.mpich -O2 -o pi examples/pi.c
 *   yhrun -N4 -n8 ./pi
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { INTERVALS = 10000000, NAME_SIZE = MPI_MAX_PROCESSOR_NAME };

static const double PI = 3.14159265358979323846;
static const double TOLERANCE = 1e-9;

/* This rank's share of the midpoint sum. */
static double integrate(int rank, int size)
{
	double sum = 0;

	for (int i = rank; i < INTERVALS; i += size) {
		double x = (i + 0.5) / INTERVALS;

		sum += 4 / (1 + x * x);
	}
	return sum / INTERVALS;
}

/* The nodes of an ordinary user's local cluster share a host name, so prefer the node's own. */
static void get_node_name(char name[NAME_SIZE])
{
	const char *node = getenv("SLURMD_NODENAME");
	int length;

	if (node)
		snprintf(name, NAME_SIZE, "%s", node);
	else
		MPI_Get_processor_name(name, &length);
}

static void print_nodes(int rank, int size)
{
	char name[NAME_SIZE] = "";

	get_node_name(name);
	if (rank != 0) {
		MPI_Send(name, NAME_SIZE, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
		return;
	}
	for (int peer = 0; peer < size; peer++) {
		if (peer != 0)
			MPI_Recv(name, NAME_SIZE, MPI_CHAR, peer, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
		printf("rank %d of %d ran on %s\n", peer, size, name);
	}
}

int main(int argc, char **argv)
{
	int rank, size;
	double pi;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	print_nodes(rank, size);

	double share = integrate(rank, size);

	MPI_Allreduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	int is_right = fabs(pi - PI) < TOLERANCE;

	if (rank == 0)
		printf("pi is %.10f by %d ranks: %s\n", pi, size, is_right ? "correct" : "WRONG");
	MPI_Finalize();
	return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

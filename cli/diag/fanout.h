/* yhdiag fanout. */
#pragma once

/* Reads its own options after argv[0], and returns the exit code. */
int diag_fanout(char **argv);

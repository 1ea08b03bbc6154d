/* Finds the known word that a mistyped one most likely meant. */
#pragma once

/* Set `typed`, zero the rest, offer every known word, then read `best`: NULL if none is near. */
struct nearest {
	const char *typed;
	const char *best;
	unsigned distance;
};

void nearest_offer(struct nearest *nearest, const char *known);

/* A run of free ports on loopback, held so that no other cluster picks them meanwhile. */
#pragma once

#include "base/error.h"

/* Zeroed, it holds none. */
struct ports {
	uint32_t first, count;
	int *sockets;
};

/* While they are held, a daemon can listen on them but ports_hold cannot take them. */
int ports_hold(struct ports *ports, uint32_t count, struct error *error);
void ports_release(struct ports *ports);
#define AUTO_PORTS __attribute__((cleanup(ports_release)))

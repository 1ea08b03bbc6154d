/* Who is at the other end of a loopback connection. Any local user can reach such a port. */
#pragma once

#include <stdbool.h>

/* Whether the far end of an accepted IPv4 connection is open, and belongs to our own user. */
bool peer_is_own_user(int connection);

/*
 * The addresses, routes and queues of `--netns`, as input for `ip -batch` and `tc -batch`. No I/O.
 *
 * Each host has one veth link to a hub, which routes between them. A bridge would take at most
 * 1,023 links, and N hosts on it would want N * N entries in the kernel's one neighbour table. Here
 * a link has two, which are permanent and so count towards no limit.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Of the block that is set aside for benchmarks, so that they mean nothing outside. */
#define WIRING_HUB_ADDRESS "198.18.0.1"
#define WIRING_COMMANDS_ADDRESS "198.18.0.2"
#define WIRING_BACKUP_ADDRESS "198.18.0.3" /* the hub has this one too */

struct wiring_host {
	uint32_t number; /* its own among the hosts */
	const char *address;
	uint64_t rate; /* bits a second each way, or 0 for no limit */
};

struct wiring_script {
	struct buffer ip, tc;
};

void wiring_script_release(struct wiring_script *script);
#define AUTO_WIRING_SCRIPT __attribute__((cleanup(wiring_script_release)))

/* Such as "50mbit", to bits a second. */
int wiring_parse_rate(const char *text, uint64_t *rate, struct error *error);

/* The addresses of `count` nodes from the `first` on, as a host list for the caller to free. */
char *wiring_node_addresses(uint32_t first, uint32_t count);
int wiring_check_node_address(const char *address, struct error *error);

/* The most that one connection may have in flight, in bytes. */
uint32_t wiring_window(uint64_t rate);

void wiring_begin_hub(struct wiring_script *hub);
/* Adds a link. The host's script makes it, and so must run first. `hub_path` names a namespace. */
void wiring_connect(const struct wiring_host *host, const char *hub_path, struct wiring_script *own,
		    struct wiring_script *hub);

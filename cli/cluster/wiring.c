/* Chooses addresses, and describes each link and how it is shaped. */
#include "cli/cluster/wiring.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/set/hostlist.h"
#include "base/text/number.h"

#define PREFIX "198.18."
#define HOST_DEVICE "eth0"
/* The two ends of every link. */
#define HUB_MAC "02:00:00:00:00:01"
#define HOST_MAC "02:00:00:00:00:02"

#define MEGABIT UINT64_C(1000000)
#define GIGABIT (1000 * MEGABIT)

/* A burst and one packet are all that a link can be ahead of its rate: under 1% of 3 seconds. */
#define BURST_TIME (15 * MILLISECOND)
#define PACKET_TIME (10 * MILLISECOND)
#define WINDOW_TIME (100 * MILLISECOND)

enum {
	NODES_PER_BLOCK = 250,
	FRAME_SIZE = 1514,
	MOST_FRAMES_PER_PACKET = 45, /* 64 KiB */
	QUEUE_PACKETS = 30000,	     /* windows bound a queue long before this does */
	ACK_SHARE = 10,		     /* acknowledgements are sure of a tenth of the rate */
};

void wiring_script_release(struct wiring_script *script)
{
	buffer_release(&script->ip);
	buffer_release(&script->tc);
}

int wiring_parse_rate(const char *text, uint64_t *rate, struct error *error)
{
	static const struct {
		const char *name;
		uint64_t bits;
	} units[] = {{"kbit", 1000}, {"mbit", MEGABIT}, {"gbit", GIGABIT}};
	const char *unit = text;
	uint64_t count = 0;

	number_scan(&unit, &count);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strcasecmp(unit, units[i].name) == 0 &&
		    count <= 100 * GIGABIT / units[i].bits && count * units[i].bits >= MEGABIT) {
			*rate = count * units[i].bits;
			return 0;
		}
	}
	return FAIL(error, EINVAL,
		    "'%s' is not a whole number of kbit, mbit or gbit from 1mbit to 100gbit", text);
}

char *wiring_node_addresses(uint32_t first, uint32_t count)
{
	AUTO(hostlist) addresses = hostlist_create();
	char address[HOST_NAME_SIZE];

	for (uint32_t i = first; i < first + count; i++) {
		snprintf(address, sizeof(address), PREFIX "%u.%u", 1 + i / NODES_PER_BLOCK,
			 1 + i % NODES_PER_BLOCK);
		hostlist_append(addresses, address);
	}
	return hostlist_format(addresses);
}

int wiring_check_node_address(const char *address, struct error *error)
{
	struct in_addr parsed;

	if (inet_pton(AF_INET, address, &parsed) == 1 &&
	    strncmp(address, PREFIX, strlen(PREFIX)) == 0 && address[strlen(PREFIX)] != '0')
		return 0;
	return FAIL(error, EINVAL, "with --netns a node cannot have NodeAddr=%s: leave it out",
		    address);
}

static uint64_t bytes_in(uint64_t rate, int64_t time)
{
	return rate / 8 * time / SECOND;
}

uint32_t wiring_window(uint64_t rate)
{
	return MIN(MAX(bytes_in(rate, WINDOW_TIME), 128 * KIB), 4 * MIB);
}

/* TCP's large packets cross the kernel whole, which keeps its cost per byte low. */
static uint32_t frames_per_packet(uint64_t rate)
{
	uint64_t frames = rate ? bytes_in(rate, PACKET_TIME) / FRAME_SIZE : UINT64_MAX;

	return MIN(MAX(frames, 1), MOST_FRAMES_PER_PACKET);
}

static void add_class(struct buffer *tc, const char *device, const char *place, uint64_t assured,
		      uint64_t rate)
{
	buffer_printf(tc,
		      "class add dev %s %s rate %" PRIu64 " burst %" PRIu64 " ceil %" PRIu64
		      " cburst %" PRIu64 " quantum 65536\n",
		      device, place, assured, bytes_in(assured, BURST_TIME), rate,
		      bytes_in(rate, BURST_TIME));
}

/*
 * Limits what leaves by a device. A node that relays sends data and acknowledgements on one link,
 * and in tbf's single queue the second would wait behind the first. So htb has a class for each.
 */
static void shape(struct buffer *tc, const char *device, uint64_t rate)
{
	if (!rate)
		return;
	buffer_printf(tc, "qdisc add dev %s root handle 1: htb default 3\n", device);
	add_class(tc, device, "parent 1: classid 1:1 htb", rate, rate);
	add_class(tc, device, "parent 1:1 classid 1:2 htb prio 0", rate / ACK_SHARE, rate);
	add_class(tc, device, "parent 1:1 classid 1:3 htb prio 1", rate - rate / ACK_SHARE, rate);
	/* 52 bytes of IP and TCP headers with time stamps, and no flag but ACK. */
	buffer_printf(tc,
		      "filter add dev %s parent 1: protocol ip u32 match ip protocol 6 0xff "
		      "match u16 52 0xffff at 2 match u16 0x8010 0xffff at 32 flowid 1:2\n",
		      device);
}

static void bring_up(struct buffer *ip, const char *device, const char *peer, const char *peer_mac)
{
	/* An IPv6 address would only bring chatter, and neighbours. */
	buffer_printf(ip, "link set %s addrgenmode none txqueuelen %d\n", device, QUEUE_PACKETS);
	buffer_printf(ip, "link set %s up\n", device);
	buffer_printf(ip, "route add %s dev %s\n", peer, device);
	buffer_printf(ip, "neighbour add %s lladdr %s dev %s nud permanent\n", peer, peer_mac,
		      device);
}

void wiring_begin_hub(struct wiring_script *hub)
{
	buffer_append_text(&hub->ip, "link set lo up\naddress add " WIRING_HUB_ADDRESS " dev lo\n"
				     "address add " WIRING_BACKUP_ADDRESS " dev lo\n");
}

void wiring_connect(const struct wiring_host *host, const char *hub_path, struct wiring_script *own,
		    struct wiring_script *hub)
{
	AUTO_FREE char *port = xasprintf("port%u", host->number);

	buffer_append_text(&own->ip, "link set lo up\n");
	buffer_printf(&own->ip,
		      "link add " HOST_DEVICE " address " HOST_MAC " gso_max_segs %u type veth "
		      "peer name %s address " HUB_MAC " netns %s\n",
		      frames_per_packet(host->rate), port, hub_path);
	buffer_printf(&own->ip, "address add %s/16 dev " HOST_DEVICE " noprefixroute\n",
		      host->address);
	bring_up(&own->ip, HOST_DEVICE, WIRING_HUB_ADDRESS, HUB_MAC);
	/* Every kernel has Reno. Some default to BBR, which would take a burst for the rate. */
	buffer_append_text(&own->ip,
			   "route add " PREFIX "0.0/16 via " WIRING_HUB_ADDRESS " congctl reno\n");
	shape(&own->tc, HOST_DEVICE, host->rate);

	bring_up(&hub->ip, port, host->address, HOST_MAC);
	shape(&hub->tc, port, host->rate);
}

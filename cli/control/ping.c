/* yhcontrol ping. */
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/table/print.h"

struct ping {
	const char *host, *state;
};

static void get_host(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct ping *)row)->host);
}

static void get_state(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct ping *)row)->state);
}

static void print_ping(const struct control_settings *settings, const char *host, bool up)
{
	static const struct column columns[] = {
		{"Host", .get = get_host, .key = "hostname"},
		{"State", .get = get_state, .key = "pinged"},
		{0},
	};
	static const struct column_set set = {.noun = "pings", .columns = columns};
	const struct ping ping = {host, up ? "UP" : "DOWN"};

	if (settings->json) {
		print_all_as_json(&set, ROWS(&ping, 1), stdout);
		return;
	}
	printf("Slurmctld(primary) at %s is %s\n", ping.host, ping.state);
	if (!up)
		puts("*****************************************\n"
		     "** RESTORE SLURMCTLD DAEMON TO SERVICE **\n"
		     "*****************************************");
}

int control_ping(const struct control_settings *settings, const char *argument UNUSED,
		 struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};

	int result = contact_configure(&contact, NULL, error);

	contact.target.impatient = true;
	if (result == 0)
		result = contact_connect(&contact, error);
	if (result < 0)
		return result;
	result = contact_ping(&contact, error);
	print_ping(settings, contact.conf->controller_host, result == 0);
	return result;
}

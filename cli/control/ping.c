/* yhcontrol ping. */
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/table/print.h"

struct ping {
	const char *mode, *host, *state;
};

static void get_host(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct ping *)row)->host);
}

static void get_state(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct ping *)row)->state);
}

static void get_mode(const void *row, struct cell *cell)
{
	cell_text(cell, ((const struct ping *)row)->mode);
}

static void print_pings(const struct control_settings *settings, const struct ping *pings,
			size_t count, bool all_are_up)
{
	static const struct column columns[] = {
		{"Host", .get = get_host, .key = "hostname"},
		{"State", .get = get_state, .key = "pinged"},
		{"Mode", .get = get_mode, .key = "mode"},
		{0},
	};
	static const struct column_set set = {.noun = "pings", .columns = columns};

	if (settings->json) {
		print_all_as_json(&set, ROWS(pings, count), stdout);
		return;
	}
	for (const struct ping *ping = pings; ping < pings + count; ping++)
		printf("Slurmctld(%s) at %s is %s\n", ping->mode, ping->host, ping->state);
	if (!all_are_up)
		puts("*****************************************\n"
		     "** RESTORE SLURMCTLD DAEMON TO SERVICE **\n"
		     "*****************************************");
}

/* It succeeds if either controller answers. */
int control_ping(const struct control_settings *settings, const char *argument UNUSED,
		 struct error *error)
{
	AUTO_CONTACT struct contact contact = {0};
	Yh__Request request = YH__REQUEST__INIT;
	Yh__Ping body = YH__PING__INIT;
	int result = contact_configure(&contact, NULL, error);

	if (result < 0)
		return result;
	const struct conf *conf = contact.conf;

	request.body_case = YH__REQUEST__BODY_PING;
	request.ping = &body;
	contact.target.impatient = true;
	result = contact_tell_one(&contact, conf->controller_address, &request, error);
	bool backup_is_up = conf->backup_host &&
			    contact_tell_one(&contact, conf->backup_address, &request, NULL) == 0;
	const struct ping pings[] = {
		{"primary", conf->controller_host, result == 0 ? "UP" : "DOWN"},
		{"backup", conf->backup_host, backup_is_up ? "UP" : "DOWN"},
	};

	print_pings(settings, pings, conf->backup_host ? 2 : 1,
		    result == 0 && (backup_is_up || !conf->backup_host));
	return backup_is_up ? 0 : result;
}

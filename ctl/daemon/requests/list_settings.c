/* The configuration that the controller is running under: as a view, and as files for nodes. */
#include <string.h>

#include "conf/describe.h"
#include "ctl/daemon/requests/handlers.h"

struct listing {
	const struct controller *controller;
	Yh__SettingList list;
	size_t capacity;
};

static void add_setting(struct listing *listing, const char *name, const char *value,
			const char *unit)
{
	Yh__SettingList__Setting *setting = NEW(Yh__SettingList__Setting);

	yh__setting_list__setting__init(setting);
	setting->name = (char *)name;
	setting->value = xstrdup(value);
	setting->unit = (char *)unit;
	RESERVE(listing->list.settings, listing->capacity, listing->list.n_settings + 1);
	listing->list.settings[listing->list.n_settings++] = setting;
}

/* Where the daemon knows better than the file, it has the last word. */
static void add_key(void *owner, const char *name, const char *value, const char *unit)
{
	struct listing *listing = owner;
	const struct controller *controller = listing->controller;
	AUTO_FREE char *user = NULL;

	if (strcmp(name, "SlurmUser") == 0)
		value = user = xasprintf("%s(%u)", controller->user, controller->trust.controller);
	else if (strcmp(name, "SlurmdUser") == 0)
		value = user = xasprintf("%s(%u)", value, controller->trust.node);
	else if (strcmp(name, "SlurmctldLogFile") == 0)
		value = controller->options->log_file ?: value;
	add_setting(listing, name, value, unit);
}

int handle_list_settings(struct call *call, const Yh__Request *request UNUSED,
			 struct error *error UNUSED)
{
	const struct controller *controller = call->client->controller;
	struct listing listing = {controller, YH__SETTING_LIST__INIT, 0};
	AUTO_FREE char *next_job = xasprintf("%u", controller->core->next_job);
	Yh__Reply reply = YH__REPLY__INIT;

	conf_describe(controller->conf, add_key, &listing);
	add_setting(&listing, "NEXT_JOB_ID", next_job, NULL);
	add_setting(&listing, "SLURM_CONF", controller->conf->path, NULL);
	add_setting(&listing, "YHRM_VERSION", YH_VERSION, NULL);
	listing.list.started = controller->started;
	reply.body_case = YH__REPLY__BODY_SETTINGS;
	reply.settings = &listing.list;
	call_reply(call, &reply);
	for (size_t i = 0; i < listing.list.n_settings; i++) {
		free(listing.list.settings[i]->value);
		free(listing.list.settings[i]);
	}
	free(listing.list.settings);
	return 0;
}

int handle_fetch_conf(struct call *call, const Yh__Request *request UNUSED,
		      struct error *error UNUSED)
{
	const struct conf_transcript *transcripts = call->client->controller->conf->transcripts;
	Yh__ConfFiles__File files[CONF_MAX_TRANSCRIPTS], *each[CONF_MAX_TRANSCRIPTS];
	Yh__ConfFiles list = YH__CONF_FILES__INIT;
	Yh__Reply reply = YH__REPLY__INIT;

	for (size_t i = 0; i < CONF_MAX_TRANSCRIPTS && transcripts[i].name; i++) {
		yh__conf_files__file__init(&files[i]);
		files[i].name = (char *)transcripts[i].name;
		files[i].text = transcripts[i].text;
		each[list.n_files++] = &files[i];
	}
	list.files = each;
	reply.body_case = YH__REPLY__BODY_CONF_FILES;
	reply.conf_files = &list;
	call_reply(call, &reply);
	return 0;
}

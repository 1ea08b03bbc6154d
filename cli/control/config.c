/* yhcontrol show config. */
#include <string.h>

#include "base/buffer.h"
#include "base/text/date.h"
#include "cli/command.h"
#include "cli/contact.h"
#include "cli/control/control.h"
#include "cli/table/json.h"
#include "cli/table/text.h"
#include "wire/message.h"
#include "wire/variables.h"

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(((const Yh__SettingList__Setting *)a)->name,
			  ((const Yh__SettingList__Setting *)b)->name);
}

static void print_lines(const Yh__SettingList__Setting *settings, size_t count)
{
	AUTO_BUFFER struct buffer value = {0};

	for (const Yh__SettingList__Setting *each = settings; each < settings + count; each++) {
		buffer_clear(&value);
		text_append_printable(&value, each->value ?: "(null)", SIZE_MAX);
		if (each->value && each->unit)
			buffer_printf(&value, " %s", each->unit);
		printf("%-23s = %s\n", each->name, buffer_text(&value));
	}
}

static void print_as_json(const Yh__SettingList__Setting *settings, size_t count)
{
	json_t *object = json_object();

	for (const Yh__SettingList__Setting *each = settings; each < settings + count; each++)
		json_object_set_new(object, each->name, json_from_text(each->value));
	json_print(json_pack("{so}", "config", object));
}

static void print_settings(const Yh__SettingList *list, bool json)
{
	char date[DATE_TEXT_SIZE];
	const Yh__SettingList__Setting own[] = {
		{.name = "BOOT_TIME", .value = date_format(list->started / SECOND, date)},
		{.name = "SLURM_VERSION", .value = SLURM_VERSION},
	};
	size_t count = list->n_settings + ARRAY_SIZE(own);
	AUTO_FREE Yh__SettingList__Setting *settings = xcalloc(count, sizeof(*settings));

	for (size_t i = 0; i < count; i++)
		settings[i] = i < list->n_settings ? *list->settings[i] : own[i - list->n_settings];
	qsort(settings, count, sizeof(*settings), compare_names);
	(json ? print_as_json : print_lines)(settings, count);
}

int control_show_config(const struct control_settings *settings, const char *argument UNUSED,
			struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	Yh__ListSettings body = YH__LIST_SETTINGS__INIT;
	Yh__Request request = YH__REQUEST__INIT;

	request.body_case = YH__REQUEST__BODY_LIST_SETTINGS;
	request.list_settings = &body;
	int result = contact_consult(&request, YH__REPLY__BODY_SETTINGS, &reply, error);

	if (result < 0)
		error_prefix(error, "slurm_load_ctl_conf error");
	else
		print_settings(reply->settings, settings->json);
	return result;
}

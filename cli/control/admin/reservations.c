/* yhcontrol create, update and delete of reservations. The controller reads the settings. */
#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "cli/control/control.h"
#include "cli/job/manage.h"
#include "cli/options/values.h"
#include "wire/message.h"

#define CHANGE(name) YH__EDIT_RESERVATION__CHANGE__##name

static bool begins(const char *name, const char *word, size_t length)
{
	return length >= 2 && strncasecmp(name, word, length) == 0;
}

/* They may exist on other hosts, so a doubt is all that can be had here. */
static void check_users(const char *list)
{
	AUTO_STRINGS struct strings names = {0};

	words_split(&names, list);
	for (size_t i = 0; i < names.count; i++)
		if (*names.items[i] != '-' && !getpwnam(names.items[i] + (*names.items[i] == '+')))
			log_warning("this host knows no user %s", names.items[i]);
}

static int submit(Yh__EditReservation__Change change, char **words, Yh__Reply **reply,
		  struct error *error)
{
	AUTO_PETITION struct petition petition = petition_begin(YH__MANAGE_JOBS__ACTION__UPDATE);
	Yh__EditReservation body = YH__EDIT_RESERVATION__INIT;
	Yh__Request request = YH__REQUEST__INIT;
	int result = 0;

	body.change = change;
	body.name = strchr(words[0], '=') + 1;
	while (result == 0 && *++words) {
		size_t length = strcspn(*words, "=");

		if (begins("Name", *words, length) && (*words)[length] && !*body.name)
			body.name = *words + length + 1;
		else if ((*words)[length] || !begins("reservations", *words, length))
			result = petition_add_setting(&petition, *words, error);
	}
	if (result == 0 && change == CHANGE(DELETE) && petition.body.n_settings)
		return FAIL(error, EINVAL, "delete takes only the reservation's name");
	body.settings = petition.body.settings;
	body.n_settings = petition.body.n_settings;
	request.body_case = YH__REQUEST__BODY_EDIT_RESERVATION;
	request.edit_reservation = &body;
	result = result ?: contact_consult(&request, YH__REPLY__BODY_INSPECTION, reply, error);
	for (size_t i = 0; result == 0 && i < body.n_settings; i++)
		if (begins("Users", body.settings[i]->key, strlen(body.settings[i]->key)) &&
		    body.settings[i]->sign >= 0)
			check_users(body.settings[i]->value);
	return result;
}

int control_create_reservation(const struct control_settings *settings UNUSED, char **words,
			       struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	int result = submit(CHANGE(CREATE), words, &reply, error);

	if (result == 0)
		printf("Reservation created: %s\n", reply->inspection->name ?: "");
	return result;
}

int control_update_reservation(const struct control_settings *settings UNUSED, char **words,
			       struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;
	int result = submit(CHANGE(UPDATE), words, &reply, error);

	if (result == 0)
		printf("Reservation updated.\n");
	return result;
}

int control_delete_reservation(const struct control_settings *settings UNUSED, char **words,
			       struct error *error)
{
	AUTO_MESSAGE Yh__Reply *reply = NULL;

	return submit(CHANGE(DELETE), words, &reply, error);
}

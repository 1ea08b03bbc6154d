/* yhcontrol show hostnames, hostlist and hostlistsorted. */
#include "cli/job/hosts.h"
#include "cli/control/control.h"
#include "cli/options/values.h"
#include "cli/table/print.h"

static int read_hosts(const char *argument, struct hostlist **hosts, struct error *error)
{
	const char *text = argument ?: getenv("SLURM_JOB_NODELIST") ?: getenv("SLURM_NODELIST");

	if (!text)
		return FAIL(error, EINVAL, "no host list is given, and this is not inside a job");
	return hosts_read(text, hosts, error);
}

static void get_word(const void *row, struct cell *cell)
{
	cell_text(cell, *(const char *const *)row);
}

static void print_words(const struct control_settings *settings, const struct strings *words)
{
	static const struct column columns[] = {{"Name", .get = get_word, .key = "name"}, {0}};
	static const struct column_set set = {.noun = "hosts", .columns = columns};

	if (settings->json) {
		print_all_as_json(&set, ROWS(words->items, words->count), stdout);
		return;
	}
	for (size_t i = 0; i < words->count; i++)
		puts(words->items[i]);
}

int control_show_hostnames(const struct control_settings *settings, const char *argument,
			   struct error *error)
{
	AUTO(hostlist) hosts = NULL;
	AUTO_STRINGS struct strings names = {0};
	char name[HOST_NAME_SIZE];
	int result = read_hosts(argument, &hosts, error);

	if (result < 0)
		return result;
	for (uint32_t i = 0; i < hostlist_count(hosts); i++)
		strings_add(&names, xstrdup(hostlist_name(hosts, i, name)));
	print_words(settings, &names);
	return 0;
}

static int show_expression(const struct control_settings *settings, const char *argument,
			   bool sorted, struct error *error)
{
	AUTO(hostlist) hosts = NULL;
	AUTO_STRINGS struct strings expression = {0};
	int result = read_hosts(argument, &hosts, error);

	if (result < 0)
		return result;
	if (sorted)
		hostlist_sort_unique(hosts);
	strings_add(&expression, hostlist_format(hosts));
	print_words(settings, &expression);
	return 0;
}

int control_show_hostlist(const struct control_settings *settings, const char *argument,
			  struct error *error)
{
	return show_expression(settings, argument, false, error);
}

int control_show_sorted(const struct control_settings *settings, const char *argument,
			struct error *error)
{
	return show_expression(settings, argument, true, error);
}

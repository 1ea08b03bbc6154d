/* The fixture of the configuration tests. */
#include "tests/unit/conf/site.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int site_set_up(void **state)
{
	struct site *site = *state = NEW(struct site);

	strcpy(site->directory, "/tmp/yhrm-conf[1]-XXXXXX"); /* not to be taken for a pattern */
	return mkdtemp(site->directory) ? chdir(site->directory) : -1;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *walk UNUSED)
{
	return remove(path);
}

int site_tear_down(void **state)
{
	AUTO_FREE struct site *site = *state;

	conf_destroy(site->conf);
	buffer_release(&site->heard);
	return chdir("/") ? -1 : nftw(site->directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void site_write(const char *name, const char *text)
{
	FILE *file = fopen(name, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static void hear(void *owner, enum conf_severity severity, const char *message)
{
	static const char *const names[] = {"note", "warning", "error"};
	struct site *site = owner;
	const char *last_name = strrchr(site->directory, '/');

	buffer_printf(&site->heard, "%s: ", names[severity]);
	for (const char *found; (found = strstr(message, last_name));) {
		const char *start = found;

		while (start > message && start[-1] != ' ')
			start--;
		buffer_append(&site->heard, message, start - message);
		message = found + strlen(last_name) + 1;
	}
	buffer_printf(&site->heard, "%s\n", message);
}

int site_load(struct site *site, enum conf_scope scope, const char *text)
{
	const struct conf_listener listener = {hear, site};

	if (text)
		site_write("slurm.conf", text);
	conf_destroy(TAKE(site->conf));
	buffer_clear(&site->heard);
	return conf_load("slurm.conf", scope, &listener, &site->conf, &site->error);
}

const struct conf *site_accepts(struct site *site, const char *text, const char *heard)
{
	int result = site_load(site, CONF_WHOLE, text);

	assert_string_equal(buffer_text(&site->heard), heard);
	assert_int_equal(result, 0);
	return site->conf;
}

void site_refuses(struct site *site, const char *text, const char *heard)
{
	assert_true(site_load(site, CONF_WHOLE, text) < 0);
	assert_string_equal(buffer_text(&site->heard), heard);
	assert_null(site->conf);
}

void assert_nodes(const struct conf *conf, const struct bitmap *nodes, const char *expected)
{
	AUTO_FREE char *text = conf_format_nodes(conf, nodes);

	assert_string_equal(text, expected);
}

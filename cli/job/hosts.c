/* Reads a host list from an argument or from the file that it names. */
#include "cli/job/hosts.h"

#include <string.h>

#include "base/file.h"

#define HOST_FILE_LIMIT (16 * MIB)

static int check_lines(const char *path, char *text, struct error *error)
{
	for (size_t number = 1; text; number++) {
		AUTO(hostlist) hosts = NULL;

		if (hostlist_parse(strsep(&text, "\n"), &hosts, error) < 0) {
			error_prefix(error, "%s:%zu", path, number);
			return -EINVAL;
		}
	}
	return 0;
}

int hosts_read_file(const char *path, struct hostlist **hosts, struct error *error)
{
	AUTO_FREE char *text = NULL;
	int result = file_read_text(path, HOST_FILE_LIMIT, &text, error);

	if (result < 0)
		return result;
	for (char *comment = text; (comment = strchr(comment, '#'));)
		memset(comment, ' ', strcspn(comment, "\n"));
	result = hostlist_parse(text, hosts, error);
	if (result < 0 && check_lines(path, text, error) == 0)
		error_prefix(error, "%s", path);
	return result;
}

int hosts_read(const char *text, struct hostlist **hosts, struct error *error)
{
	return strchr(text, '/') ? hosts_read_file(text, hosts, error)
				 : hostlist_parse(text, hosts, error);
}

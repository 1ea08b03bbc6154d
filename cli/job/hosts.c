/* Reads a host list from an argument or from the file that it names. */
#include "cli/job/hosts.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"

#define HOST_FILE_LIMIT (16 * MIB)

static void blank_comments(char *text)
{
	while ((text = strchr(text, '#')))
		memset(text, ' ', strcspn(text, "\n"));
}

static int read_file(const char *path, struct hostlist **hosts, struct error *error)
{
	AUTO_BUFFER struct buffer contents = {0};
	int result = file_read(AT_FDCWD, path, HOST_FILE_LIMIT, &contents);
	size_t size = buffer_size(&contents);

	if (result < 0)
		return FAIL(error, -result, "cannot read %s: %s", path, strerror(-result));

	AUTO_FREE char *text = buffer_take_text(&contents);

	if (strlen(text) != size)
		return FAIL(error, EINVAL, "%s is not a text file", path);
	blank_comments(text);
	result = hostlist_parse(text, hosts, error);
	if (result < 0)
		error_prefix(error, "%s", path);
	return result;
}

int hosts_read(const char *text, struct hostlist **hosts, struct error *error)
{
	return strchr(text, '/') ? read_file(text, hosts, error)
				 : hostlist_parse(text, hosts, error);
}

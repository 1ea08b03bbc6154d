/* Host lists. */
#include <string.h>

#include "api/error.h"
#include "base/buffer.h"
#include "base/set/hostlist.h"

/* The names follow the pointers to them, in one block. */
int yhrm_hosts_expand(const char *expression, char ***names)
{
	AUTO(hostlist) list = NULL;
	AUTO_BUFFER struct buffer texts = {0};
	int result = hostlist_parse(expression, &list, api_begin());
	char name[HOST_NAME_SIZE];

	if (result < 0)
		return result;
	size_t count = hostlist_count(list);

	for (uint32_t i = 0; i < count; i++)
		buffer_append(&texts, name, strlen(hostlist_name(list, i, name)) + 1);
	char **each = *names = xcalloc(1, (count + 1) * sizeof(char *) + buffer_size(&texts));
	char *text = memcpy(each + count + 1, buffer_text(&texts), buffer_size(&texts));

	for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
		each[i] = text;
	return 0;
}

int yhrm_hosts_fold(const char *const *names, char **expression)
{
	AUTO(hostlist) list = hostlist_create();
	struct error *error = api_begin();

	for (; *names; names++) {
		if (!**names || strlen(*names) >= HOST_NAME_SIZE || strpbrk(*names, "[], \t\r\n"))
			return FAIL(error, EINVAL, "'%.200s' is not a host's name", *names);
		hostlist_append(list, *names);
	}
	*expression = hostlist_format(list);
	return 0;
}

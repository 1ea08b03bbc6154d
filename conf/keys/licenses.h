/* Lists of licences, as Licenses and --licenses have them: "fluent:2,matlab" or "fluent*2". */
#pragma once

#include "base/error.h"

enum { LICENSES_MOST = 1024, LICENSE_MOST_COUNT = INT32_MAX };

struct license_count {
	const char *name;
	uint32_t count;
};

/* Each name is there once, with the sum of its counts. Zeroed, it is empty. */
struct license_list {
	struct license_count *items;
	size_t count, capacity;
	char *names;
};

void license_list_release(struct license_list *list);
#define AUTO_LICENSE_LIST __attribute__((cleanup(license_list_release)))

/* NULL is the empty list. The caller releases `list`, even after a failure. */
int license_list_parse(const char *text, struct license_list *list, struct error *error);
/* The place of a name, or -ENOENT. */
int license_list_find(const struct license_list *list, const char *name);

/* For the table of keys. */
struct setting;
int licenses_parse_setting(const struct setting *setting, struct error *error);

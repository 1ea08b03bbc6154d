/* The words of --mail-type and MailType. */
#include "wire/mail.h"

#include <string.h>

#include "wire/proto/job.pb-c.h"

#define MAIL(name) YH__TERMS__MAIL__MAIL_##name

static int add_mail_type(const char *word, uint32_t *types, struct error *error)
{
	static const struct {
		const char *name;
		uint32_t types;
	} names[] = {
		{"NONE", 0},
		{"BEGIN", MAIL(BEGIN)},
		{"END", MAIL(END)},
		{"FAIL", MAIL(FAIL)},
		{"REQUEUE", MAIL(REQUEUE)},
		{"ALL",
		 MAIL(BEGIN) | MAIL(END) | MAIL(FAIL) | MAIL(REQUEUE) | MAIL(INVALID_DEPEND)},
		{"INVALID_DEPEND", MAIL(INVALID_DEPEND)},
		{"TIME_LIMIT", MAIL(TIME_LIMIT)},
		{"TIME_LIMIT_90", MAIL(TIME_LIMIT_90)},
		{"TIME_LIMIT_80", MAIL(TIME_LIMIT_80)},
		{"TIME_LIMIT_50", MAIL(TIME_LIMIT_50)},
		{"ARRAY_TASKS", MAIL(ARRAY_TASKS)},
		{"STAGE_OUT", 0}, /* with no burst buffers, it never happens */
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcasecmp(word, names[i].name) == 0) {
			*types |= names[i].types;
			return 0;
		}
	}
	return FAIL(error, EINVAL,
		    "'%.64s' is not NONE, BEGIN, END, FAIL, REQUEUE, ALL, INVALID_DEPEND, "
		    "TIME_LIMIT[_90|_80|_50] or ARRAY_TASKS",
		    word);
}

int mail_types_parse(const char *list, uint32_t *types, struct error *error)
{
	AUTO_FREE char *words = xstrdup(list);
	int result = 0;

	for (char *rest = words; rest && result == 0;) {
		const char *word = strsep(&rest, ",");

		result = *word ? add_mail_type(word, types, error) : 0;
	}
	return result;
}

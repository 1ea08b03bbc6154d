/* Applies environment variables as if they had been typed as options. */
#include "cli/options/variables.h"

#include <string.h>

#include "base/text/strings.h"

/* Setters keep pointers into these, as they do into argv. */
static struct strings words;

/* Each only once, since libyhrm comes here for every submission. */
static char *keep(char *word)
{
	for (size_t i = 0; i < words.count; i++) {
		if (strcmp(words.items[i], word) == 0) {
			free(word);
			return words.items[i];
		}
	}
	strings_add(&words, word);
	return word;
}

int options_scan_variables(const struct option_binding *bindings,
			   const struct option_variable *variables, struct option_uses *uses,
			   struct error *error)
{
	for (const struct option_variable *variable = variables; variable->name; variable++) {
		const char *value = getenv(variable->name);

		if (!value || !*value ||
		    (variable->is_flag && (!strcmp(value, "0") || !strcasecmp(value, "no"))))
			continue;
		char *word = variable->is_flag ? xasprintf("--%s", variable->option)
					       : xasprintf("--%s=%s", variable->option, value);
		int result = options_scan(bindings, OPTIONS_FIRST, (char *[]){keep(word), NULL},
					  variable->name, uses, error);

		if (result < 0)
			return result;
	}
	return 0;
}

int options_parse_variables(const struct option_binding *bindings,
			    const struct option_variable *variables, struct error *error)
{
	AUTO_OPTION_USES struct option_uses uses = {0};

	return options_scan_variables(bindings, variables, &uses, error)
		       ?: options_apply(&uses, error);
}

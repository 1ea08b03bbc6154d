/* JSON that is no table. */
#include "cli/table/json.h"

#include "cli/table/text.h"

json_t *json_from_text(const char *text)
{
	AUTO_BUFFER struct buffer valid = {0};

	if (!text)
		return json_null();
	text_append_valid(&valid, text);
	return json_string(buffer_text(&valid));
}

void json_print(json_t *value)
{
	json_dumpf(value, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(value);
}

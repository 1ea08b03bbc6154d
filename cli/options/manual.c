/* Lays out a manual page. */
#include "cli/options/manual.h"

#include <ctype.h>
#include <string.h>

#include "cli/options/help.h"

/* As a line of text, whatever it starts with. */
static void put(struct buffer *page, const char *font, const char *text, size_t length)
{
	buffer_printf(page, "\\&%s", font);
	for (const char *c = text; c < text + length; c++) {
		if (*c == '-' || *c == '\\' || *c == '\'')
			buffer_append_text(page, *c == '-' ? "\\-" : *c == '\\' ? "\\e" : "\\(aq");
		else
			buffer_append(page, c, 1);
	}
	buffer_append_text(page, *font ? "\\fR\n" : "\n");
}

static void put_item(struct buffer *page, const char *term, const char *meaning)
{
	buffer_append_text(page, ".TP\n");
	put(page, "\\fB", term, strlen(term));
	put(page, "", meaning, strlen(meaning));
}

/* Its first sentence is the summary, and lines that are indented keep their layout. */
static void put_description(struct buffer *page, const struct manual *manual)
{
	const char *text = manual->description, *stop = text;
	const char *operands = manual->operands ?: "";

	while (*stop && !(strchr(".:", *stop) && isspace((unsigned char)stop[1])))
		stop++;
	buffer_printf(page, ".SH NAME\n%s \\- %c", manual->name, tolower((unsigned char)*text));
	put(page, "", text + 1, stop - text - 1);
	buffer_printf(page, ".SH SYNOPSIS\n.B %s\n[OPTION]...\n", manual->name);
	put(page, "", operands, strlen(operands));
	buffer_append_text(page, ".SH DESCRIPTION\n");
	for (bool is_verbatim = false; *text;) {
		size_t length = strcspn(text, "\n");

		if (is_verbatim != (*text == ' '))
			buffer_append_text(page, (is_verbatim = !is_verbatim) ? ".nf\n" : ".fi\n");
		if (length)
			put(page, "", text, length);
		else
			buffer_append_text(page, ".PP\n");
		text += length + (text[length] == '\n');
	}
	buffer_append_text(page, ".fi\n");
}

static void put_options(struct buffer *page, const struct option_binding *bindings)
{
	buffer_append_text(page, ".SH OPTIONS\n");
	for (const struct option_binding *each = bindings; each->group; each++) {
		if (each->group->support != OPTIONS_OBEYED)
			continue;
		if (each->group->title)
			buffer_printf(page, ".SS %s\n", each->group->title);
		for (const struct option_spec *option = each->group->options; option->name;
		     option++) {
			AUTO_BUFFER struct buffer term = {0};

			help_name_option(bindings, option, &term);
			for (size_t i = 0; i < ARRAY_SIZE(option->aliases) && option->aliases[i];
			     i++)
				buffer_printf(&term, ", --%s", option->aliases[i]);
			put_item(page, buffer_text(&term), option->help);
		}
	}
}

static void put_lacking(struct buffer *page, const struct option_binding *bindings,
			enum option_support support, const char *title)
{
	AUTO_BUFFER struct buffer names = {0};

	for (const struct option_binding *each = bindings; each->group; each++)
		for (const struct option_spec *option = each->group->options;
		     each->group->support == support && option->name; option++)
			buffer_printf(&names, "%s--%s", buffer_size(&names) ? ", " : "",
				      option->name);
	if (!buffer_size(&names))
		return;
	buffer_printf(page, ".SS %s\n", title);
	put(page, "", buffer_text(&names), buffer_size(&names));
}

void manual_write(const struct option_binding *bindings, const struct manual *manual,
		  struct buffer *page)
{
	buffer_printf(page, ".TH \"%s\" 1 \"\" \"yhrm " YH_VERSION "\"\n.nh\n.ad l\n",
		      manual->name);
	put_description(page, manual);
	put_options(page, bindings);
	put_lacking(page, bindings, OPTIONS_IGNORED, "Slurm's options that only draw a warning");
	put_lacking(page, bindings, OPTIONS_REFUSED, "Slurm's options that are refused");
	buffer_append_text(page, ".SH ENVIRONMENT\n");
	put_item(page, "SLURM_CONF", "the configuration, if it is not /etc/slurm/slurm.conf");
	for (const struct option_variable *variable = manual->variables; variable && variable->name;
	     variable++) {
		AUTO_FREE char *meaning = xasprintf("stands for --%s", variable->option);

		put_item(page, variable->name, meaning);
	}
	buffer_append_text(
		page,
		".SH SEE ALSO\n.BR slurm.conf (5yhrm),\nand the guides in /usr/share/doc/yhrm\n");
}

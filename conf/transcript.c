/* Writes each file that nodes need as one text that reads the same, and needs no other file. */
#include "conf/transcript.h"

#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "conf/digest.h"
#include "conf/private.h"
#include "conf/syntax/reader.h"

static void take_line(void *owner, struct line *line)
{
	struct buffer *text = owner;

	for (const char *c = line->text; *c; c++) {
		if (*c == '#')
			buffer_append_text(text, "\\");
		buffer_append(text, c, 1);
	}
	buffer_append_text(text, "\n");
}

void transcripts_take(struct conf *conf, struct report *report)
{
	const char *const names[CONF_MAX_TRANSCRIPTS] = {"slurm.conf", "cgroup.conf", "gres.conf",
							 "plugstack.conf"};
	struct report quiet = {.first_error = report->first_error, .brief = true};
	struct conf_transcript *next = conf->transcripts;
	struct pool *pool = &conf->inner->strings;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *name =
			i == ARRAY_SIZE(names) - 1 ? conf->extensions.plugin_file : names[i];
		AUTO_FREE char *path = i ? conf_path_beside(conf, name) : xstrdup(conf->path);
		AUTO_BUFFER struct buffer text = {0};
		struct reader reader = {take_line, &text, &quiet, pool,
					.cluster_name = &conf->cluster_name};

		if (access(path, F_OK) < 0)
			continue;
		if (reader_read(&reader, path) < 0)
			report_at(report, CONF_ERROR, (struct place){path, 0},
				  "it has changed while it was read");
		if (i == 0) /* wherever ours is, the copy lies beside this */
			buffer_append_text(&text, "PlugStackConfig=plugstack.conf\n");
		conf->transcript_digest =
			31 * conf->transcript_digest + conf_digest_words(buffer_text(&text));
		*next++ = (struct conf_transcript){names[i],
						   pool_adopt(pool, buffer_take_text(&text))};
	}
	report_release(&quiet);
}

/* Reads the options for sending files. */
#include "cli/job/bcast.h"

#include <strings.h>

#include "cli/options/values.h"

int bcast_set_codec(void *field, const char *value, struct error *error)
{
	struct bcast_request *request = field;

	request->has_codec = true;
	for (enum codec codec = CODEC_NONE; codec < CODECS; codec++) {
		request->options.codec = codec;
		if (value ? strcasecmp(value, codec_name(codec)) == 0 : codec == CODEC_LZ4)
			return 0;
	}
	return FAIL(error, EINVAL, "'%s' is not lz4, zstd or none", value);
}

int bcast_set_libraries(void *field, const char *value, struct error *error)
{
	static const char *const answers[][2] = {{"no", "yes"}, {"n", "y"}, {"0", "1"}};
	struct bcast_request *request = field;

	request->has_libraries = true;
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		request->options.sends_libraries = !value || strcasecmp(value, answers[i][1]) == 0;
		if (request->options.sends_libraries || strcasecmp(value, answers[i][0]) == 0)
			return 0;
	}
	return FAIL(error, EINVAL, "'%s' is neither yes nor no", value);
}

int bcast_set_excluded(void *field, const char *value, struct error *error)
{
	struct bcast_request *request = field;
	AUTO_STRINGS struct strings directories = {0};

	request->options.excluded = value;
	if (strcasecmp(value, "none") != 0)
		words_split(&directories, value);
	for (size_t i = 0; i < directories.count; i++) {
		if (directories.items[i][0] != '/')
			return FAIL(error, EINVAL, "'%s' is neither an absolute path nor NONE",
				    directories.items[i]);
	}
	return 0;
}

struct bcast_options bcast_request_complete(const struct bcast_request *request,
					    const struct conf *conf)
{
	static const enum codec codecs[] = {
		[CONF_CODEC_NONE] = CODEC_NONE,
		[CONF_CODEC_LZ4] = CODEC_LZ4,
		[CONF_CODEC_ZSTD] = CODEC_ZSTD,
	};
	struct bcast_options options = request->options;

	if (!request->has_codec)
		options.codec = codecs[conf->broadcast.codec];
	if (!request->has_libraries)
		options.sends_libraries = conf->broadcast.sends_libraries;
	if (!options.excluded)
		options.excluded = conf->broadcast.excluded_directories ?: "";
	options.directory = conf->broadcast.destination_directory;
	return options;
}

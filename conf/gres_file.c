/* Reads gres.conf. Whether its files exist is for each node to find out. */
#include "conf/gres_file.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text/number.h"
#include "conf/cluster/generics.h"
#include "conf/syntax/reader.h"
#include "conf/syntax/values.h"

enum { MAX_FILES = 1024, MAX_CORES = UINT16_MAX };

struct written {
	char *nodes, *name, *type, *file, *multiple_files, *count, *cores;
	uint32_t variables;
};

static const struct choice flags[] = {
	{"nvidia_gpu_env", .value = GRES_CUDA},	     {"amd_gpu_env", .value = GRES_ROCM},
	{"intel_gpu_env", .value = GRES_LEVEL_ZERO}, {"opencl_env", .value = GRES_OPENCL},
	{"no_gpu_env", .value = GRES_NO_VARIABLE},   {"CountOnly", .value = 0},
	{"explicit", .unimplemented = true},	     {"one_sharing", .unimplemented = true},
	{"all_sharing", .unimplemented = true},	     {0},
};

static int parse_flag(const struct setting *item, struct error *error)
{
	uint32_t *variables = item->field, before = *variables;
	int result = value_choice(item, error);

	*variables |= before;
	return result;
}

static int parse_flags(const struct setting *setting, struct error *error)
{
	return value_each_item(setting, parse_flag, error);
}

#define RECORD struct written
static const struct key keys[] = {
	{"NodeName", TEXT(nodes)},
	{"Name", TEXT(name)},
	{"Type", TEXT(type)},
	{"File", "Files", TEXT(file)},
	{"MultipleFiles", TEXT(multiple_files)},
	{"Count", TEXT(count)},
	{"Cores", "CPUs", TEXT(cores)},
	{"Flags", .parse = parse_flags, FIELD(variables, uint32_t), .choices = flags},

	{"AutoDetect", UNIMPLEMENTED, .honoured = "off"},
	{"Links", "Link", UNIMPLEMENTED},
};
static const struct key_table table = {keys, ARRAY_SIZE(keys)};

static int parse_files(const char *expression, struct strings *files, struct error *error)
{
	AUTO(hostlist) list = NULL;
	char path[HOST_NAME_SIZE];

	if (expression && hostlist_parse(expression, &list, error) < 0)
		return -EINVAL;
	if (list && hostlist_count(list) > MAX_FILES)
		return FAIL(error, E2BIG, "the line has more than %d files", MAX_FILES);
	for (uint32_t i = 0; list && i < hostlist_count(list); i++) {
		if (*hostlist_name(list, i, path) != '/')
			return FAIL(error, EINVAL, "the file \"%s\" needs a full path", path);
		strings_add(files, xstrdup(path));
	}
	return 0;
}

static int parse_cores(const char *text, struct rangeset *cores, struct error *error)
{
	for (const char *at = text ? text + (*text == '[') : ""; *at && strcmp(at, "]") != 0;) {
		uint64_t first = 0, last;
		bool is_valid = number_scan(&at, &first);

		last = first;
		if (is_valid && *at == '-') {
			at++;
			is_valid = number_scan(&at, &last);
		}
		if (!is_valid || last < first || last >= MAX_CORES)
			return FAIL(error, EINVAL, "Cores: \"%.64s\" is not a list such as 0-3,8",
				    text);
		rangeset_add_range(cores, (struct range){first, last + 1});
		at += *at == ',';
	}
	return 0;
}

static int check_count(const char *text, const struct gres_line *item, struct error *error)
{
	size_t expected = item->files_are_one ? 1 : item->files.count;
	const char *suffix = text;
	uint64_t count;

	if (!text)
		return 0;
	if (!number_scan(&suffix, &count) || strlen(suffix) > 1 || !strchr("kKmMgGtTpP", *suffix))
		return FAIL(error, EINVAL, "Count: \"%.64s\" is not a number such as 4 or 10G",
			    text);
	if (item->files.count && (*suffix || count != expected))
		return FAIL(error, EINVAL, "Count=%.64s does not match the files, which make %zu",
			    text, expected);
	return 0;
}

static int interpret(const struct written *written, struct gres_line *item, struct error *error)
{
	*item = (struct gres_line){
		.name = written->name,
		.type = written->type,
		.files_are_one = written->multiple_files != NULL,
		.variables = written->variables,
	};
	if (!written->name)
		return FAIL(error, EINVAL, "the line names no resource: it needs Name=NAME");
	if (written->file && written->multiple_files)
		return FAIL(error, EINVAL, "it takes File or MultipleFiles, not both");
	if (written->nodes && hostlist_parse(written->nodes, &item->nodes, error) < 0)
		return -EINVAL;
	if (parse_files(written->file ?: written->multiple_files, &item->files, error) < 0)
		return -EINVAL;
	return check_count(written->count, item, error)
		       ?: parse_cores(written->cores, &item->cores, error);
}

static void release_line(struct gres_line *item)
{
	hostlist_destroy(item->nodes);
	strings_release(&item->files);
	rangeset_release(&item->cores);
}

static bool is_part_of_a_gpu(const char *name)
{
	return name && (!strcmp(name, "mps") || !strcmp(name, "shard"));
}

static void take_line(void *owner, struct line *line)
{
	struct conf_private *inner = owner;
	enum key_use uses[ARRAY_SIZE(keys)] = {0};
	bool detects = strcasestr(line->text, "AutoDetect") != NULL;
	struct written written = {0};
	struct gres_line item;
	struct error error;

	if (!keys_apply(&table, line, &written, uses))
		return;
	if (detects && !written.name && !written.file && !written.multiple_files && !written.count)
		return;
	if (written.name)
		generic_fold_name(written.name);
	if (is_part_of_a_gpu(written.name)) {
		report_once(line->report, CONF_WARNING, line->place,
			    "sharing a GPU through %s is not implemented", written.name);
	} else if (interpret(&written, &item, &error) < 0) {
		report_at(line->report, CONF_ERROR, line->place, "%s", error.text);
		release_line(&item);
	} else {
		if (!generic_is_declared(inner->conf.generic_names, item.name))
			report_at(line->report, CONF_WARNING, line->place,
				  "%s is not among GresTypes, so the line has no effect",
				  item.name);
		RESERVE(inner->gres_lines, inner->gres_line_capacity, inner->gres_line_count + 1);
		inner->gres_lines[inner->gres_line_count++] = item;
	}
}

void gres_file_load(struct conf_private *inner, struct report *report)
{
	AUTO_FREE char *path = conf_path_beside(&inner->conf, "gres.conf");
	struct reader reader = {
		.take = take_line,
		.owner = inner,
		.report = report,
		.pool = &inner->strings,
		.cluster_name = &inner->conf.cluster_name,
	};
	struct stat status;

	if (lstat(path, &status) == 0 || errno != ENOENT)
		reader_read(&reader, path);
}

void gres_file_release(struct conf_private *inner)
{
	for (size_t i = 0; i < inner->gres_line_count; i++)
		release_line(&inner->gres_lines[i]);
	free(inner->gres_lines);
}

bool gres_line_is_for(const struct gres_line *line, const struct conf_node *node)
{
	return !line->nodes || hostlist_find(line->nodes, node->name) >= 0;
}

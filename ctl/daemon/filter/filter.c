/* Puts jobs before the script, and turns what it returns into a verdict. A fault refuses the job.
 */
#include "ctl/daemon/filter/filter.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/log.h"
#include "ctl/daemon/filter/record.h"
#include "ctl/daemon/filter/script.h"
#include "wire/message.h"

struct filter {
	struct lua_script *script; /* or NULL */
	int64_t changed;	   /* the file had, when it was last tried */
	struct error failure;	   /* of that try, or "" */
};

struct filter *filter_create(void)
{
	struct filter *filter = NEW(struct filter);

	filter->changed = -1;
	return filter;
}

void filter_destroy(struct filter *filter)
{
	if (filter)
		lua_script_destroy(filter->script);
	free(filter);
}

int filter_refresh(struct filter *filter, const struct conf *conf, struct error *error)
{
	AUTO_FREE char *path = conf_path_beside(conf, FILTER_FILE);
	struct lua_script *fresh = NULL;
	struct stat status = {0};

	stat(path, &status);
	int64_t changed = clock_nanoseconds(status.st_ctim) + status.st_size;

	if (changed != filter->changed) {
		filter->changed = changed;
		if (lua_script_load(path, &fresh, &filter->failure) == 0) {
			lua_script_destroy(filter->script);
			filter->script = fresh;
		} else if (filter->script) {
			log_error("%s; the old job_submit.lua stays", filter->failure.text);
		}
	}
	return filter->script ? 0 : FAIL(error, EINVAL, "%s", filter->failure.text);
}

static void set_number(lua_State *lua, const char *name, lua_Integer number)
{
	lua_pushinteger(lua, number);
	lua_setfield(lua, -2, name);
}

static lua_Integer in_minutes(uint32_t seconds)
{
	return seconds == CONF_UNLIMITED ? INFINITE : seconds ? seconds / 60 : NO_VAL;
}

static void push_partitions(lua_State *lua, const struct conf *conf)
{
	lua_newtable(lua);
	for (const struct conf_partition *each = conf->partitions;
	     each < conf->partitions + conf->partition_count; each++) {
		lua_newtable(lua);
		lua_pushstring(lua, each->name);
		lua_setfield(lua, -2, "name");
		set_number(lua, "flag_default", each->is_default);
		set_number(lua, "max_time", in_minutes(each->max_time));
		set_number(lua, "default_time", in_minutes(each->default_time));
		set_number(lua, "min_nodes", each->min_nodes);
		set_number(lua, "max_nodes", each->max_nodes);
		set_number(lua, "priority_tier", each->priority_tier);
		lua_setfield(lua, -2, each->name);
	}
}

static int blame_script(int result, struct error *error)
{
	log_error("%s", error->text);
	error_prefix(error, "The site's job filter is faulty; tell the administrator");
	return result;
}

/* The result of the call is on top of the stack. */
static int judge(struct lua_script *script, const struct filter_case *subject, struct error *error)
{
	char *messages = (char *)buffer_text(&script->messages);
	int is_number;
	lua_Integer code = lua_tointegerx(script->lua, -1, &is_number);

	if (!is_number)
		return blame_script(
			FAIL(error, EINVAL,
			     "job_submit.lua has returned no code, such as slurm.SUCCESS"),
			error);
	if (code == 0 && *messages && !strstr(buffer_text(subject->remarks), messages))
		buffer_printf(subject->remarks, "%s\n", messages);
	if (code == 0)
		return 0;
	for (char *c = messages; (c = strchr(c, '\n'));)
		*c = ' ';
	return FAIL(error, EPERM, "%s%s%s",
		    lua_script_explain(code) ?: "The site's job filter refuses it",
		    *messages ? ": " : "", messages);
}

/* `records` become the first arguments. They stay on the stack, so that none is collected early. */
static int consult(struct filter *filter, const struct filter_case *subject, const char *function,
		   struct job_record *records, int count, struct error *error)
{
	int result = filter_refresh(filter, subject->conf, error);

	if (result < 0)
		return blame_script(result, error);
	lua_State *lua = filter->script->lua;
	struct job_record **held[2];

	for (int i = 0; i < count; i++)
		held[i] = job_record_push(lua, &records[i]);
	if (lua_script_push_global(filter->script, function) != LUA_TNIL) {
		for (int i = 1; i <= count; i++)
			lua_pushvalue(lua, i);
		push_partitions(lua, subject->conf);
		lua_pushinteger(lua, subject->caller);
		result = lua_script_call(filter->script, count + 2, error);
		result = result < 0 ? blame_script(result, error)
				    : judge(filter->script, subject, error);
	}
	for (int i = 0; i < count; i++)
		*held[i] = NULL;
	lua_settop(lua, 0);
	return result;
}

static Yh__Allocate *copy_with_terms(const Yh__Allocate *request)
{
	Yh__Terms none = YH__TERMS__INIT;
	Yh__Allocate whole = *request;

	whole.terms = whole.terms ?: &none;
	return message_copy(&whole);
}

static void exchange(Yh__Allocate *request, Yh__Component *component)
{
	Yh__Component first = {.demand = request->demand, .partition = request->partition};

	request->demand = component->demand;
	request->partition = component->partition;
	component->demand = first.demand;
	component->partition = first.partition;
}

/* Each component of a heterogeneous job comes before it as a job of its own. */
int filter_submission(struct filter *filter, const struct filter_case *subject,
		      const Yh__Allocate *request, Yh__Allocate **amended, struct error *error)
{
	struct job_record record = {.request = *amended = copy_with_terms(request),
				    .owner = subject->owner};
	const Yh__Components *further = record.request->further;
	int result = consult(filter, subject, "slurm_job_submit", &record, 1, error);

	for (size_t i = 0; result == 0 && further && i < further->n_each; i++) {
		exchange(record.request, further->each[i]);
		result = consult(filter, subject, "slurm_job_submit", &record, 1, error);
		exchange(record.request, further->each[i]);
	}
	return result;
}

int filter_update(struct filter *filter, const struct filter_case *subject, uint32_t job,
		  const Yh__Allocate *before, const Yh__Allocate *wanted,
		  Yh__ManageJobs **amendments, struct error *error)
{
	AUTO_MESSAGE Yh__Allocate *draft = copy_with_terms(wanted);
	struct job_record records[] = {
		{draft, subject->owner, job, .before = before,
		 .amendments = *amendments = message_copy(&(Yh__ManageJobs)YH__MANAGE_JOBS__INIT)},
		{(Yh__Allocate *)before, subject->owner, job, .is_fixed = true},
	};

	return consult(filter, subject, "slurm_job_modify", records, ARRAY_SIZE(records), error);
}

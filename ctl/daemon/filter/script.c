/* Runs the site's Lua. It holds up the controller's loop, so each call has a deadline. */
#include "ctl/daemon/filter/script.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "ctl/daemon/filter/record.h"

enum { INSTRUCTIONS_PER_LOOK = 10000, MOST_BYTES = 256 * MIB, MOST_MESSAGES = 16 * KIB };
#define TIME_LIMIT SECOND

/* Slurm's numbers, since scripts also write them out. */
static const struct constant {
	const char *name;
	lua_Integer value;
	const char *meaning;
} constants[] = {
	{"SUCCESS", 0, NULL},
	{"ERROR", -1, NULL},
	{"FAILURE", -1, NULL},
	{"ESLURM_INVALID_PARTITION_NAME", 2000, "Invalid partition name specified"},
	{"ESLURM_ACCESS_DENIED", 2002, "Access/permission denied"},
	{"ESLURM_INVALID_NODE_COUNT", 2006, "Node count specification invalid"},
	{"ESLURM_INVALID_FEATURE", 2029, "Invalid feature specification"},
	{"ESLURM_NOT_SUPPORTED", 2036, "Requested operation not supported on this system"},
	{"ESLURM_INVALID_TASK_MEMORY", 2044, "Memory specification can not be satisfied"},
	{"ESLURM_INVALID_ACCOUNT", 2045,
	 "Invalid account or account/partition combination specified"},
	{"ESLURM_INVALID_LICENSES", 2048, "Invalid license specification"},
	{"ESLURM_ACCOUNTING_POLICY", 2050, "Job violates accounting/QOS policy"},
	{"ESLURM_INVALID_TIME_LIMIT", 2051, "Requested time limit is invalid"},
	{"ESLURM_INVALID_QOS", 2066, "Invalid qos specification"},
	{"ESLURM_INVALID_GRES", 2072, "Invalid generic resource (gres) specification"},
	{"ESLURM_MISSING_TIME_LIMIT", 8000, "Time limit specification required, but not provided"},
	{"NO_VAL", NO_VAL, NULL},
	{"NO_VAL16", NO_VAL16, NULL},
	{"NO_VAL64", NO_VAL64, NULL},
	{"INFINITE", INFINITE, NULL},
	{"MEM_PER_CPU", INT64_MIN, NULL},
};

static const struct {
	const char *name;
	void (*write)(const char *format, ...); /* NULL for the user */
} loggers[] = {
	{"log_user", NULL},	   {"user_msg", NULL},		 {"log_error", log_error},
	{"log_info", log_info},	   {"log_verbose", log_verbose}, {"log_debug", log_debug},
	{"log_debug2", log_debug}, {"log_debug3", log_debug},	 {"log_debug4", log_debug},
};

const char *lua_script_explain(lua_Integer code)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (constants[i].value == code)
			return constants[i].meaning;
	return NULL;
}

static struct lua_script *script_of(lua_State *lua)
{
	void *script;

	lua_getallocf(lua, &script);
	return script;
}

/* The limit holds only within a call, where Lua can raise an error. */
static void *allocate(void *owner, void *block, size_t old_size, size_t size)
{
	struct lua_script *script = owner;
	size_t total = script->memory + size - (block ? old_size : 0);

	if (script->deadline && total > MOST_BYTES && total > script->memory)
		return NULL;
	script->memory = total;
	if (size)
		return xrealloc(block, size);
	free(block);
	return NULL;
}

/* Once it is late every instruction fails, so that pcall cannot keep it going. */
static void look_at_clock(lua_State *lua, lua_Debug *where UNUSED)
{
	if (clock_monotonic() < script_of(lua)->deadline)
		return;
	lua_sethook(lua, look_at_clock, LUA_MASKCOUNT, 1);
	luaL_error(lua, "it has run for more than a second");
}

/* With further arguments the first is a format, in which scripts for Slurm also use %u. */
static int write_log(lua_State *lua)
{
	void (*write)(const char *, ...) = loggers[lua_tointeger(lua, lua_upvalueindex(1))].write;
	struct buffer *messages = &script_of(lua)->messages;

	if (lua_gettop(lua) > 1) {
		luaL_gsub(lua, luaL_checkstring(lua, 1), "%u", "%d");
		lua_replace(lua, 1);
		lua_getfield(lua, 1, "format");
		lua_insert(lua, 1);
		lua_call(lua, lua_gettop(lua) - 1, 1);
	}
	const char *text = luaL_tolstring(lua, 1, NULL);

	if (write)
		write("job_submit.lua: %s", text);
	else if (buffer_size(messages) < MOST_MESSAGES)
		buffer_printf(messages, "%s%.*s", buffer_size(messages) ? "\n" : "",
			      (int)MOST_MESSAGES, text);
	return 0;
}

static void define_slurm(lua_State *lua)
{
	lua_newtable(lua);
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		lua_pushinteger(lua, constants[i].value);
		lua_setfield(lua, -2, constants[i].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(loggers); i++) {
		lua_pushinteger(lua, (lua_Integer)i);
		lua_pushcclosure(lua, write_log, 1);
		lua_setfield(lua, -2, loggers[i].name);
	}
	lua_setglobal(lua, "slurm");
}

int lua_script_push_global(struct lua_script *script, const char *name)
{
	lua_pushglobaltable(script->lua);
	lua_pushstring(script->lua, name);
	return lua_rawget(script->lua, -2);
}

int lua_script_call(struct lua_script *script, int argument_count, struct error *error)
{
	buffer_clear(&script->messages);
	script->deadline = clock_monotonic() + TIME_LIMIT;
	lua_sethook(script->lua, look_at_clock, LUA_MASKCOUNT, INSTRUCTIONS_PER_LOOK);
	int status = lua_pcall(script->lua, argument_count, 1, 0);

	bool is_late = clock_monotonic() > script->deadline;

	script->deadline = 0;
	if (status ==
	    LUA_OK) /* a function of Lua's library runs to its end, however long it takes */
		return is_late ? FAIL(error, ETIME, "job_submit.lua has run for more than a second")
			       : 0;
	return FAIL(error, ECANCELED, "%s",
		    lua_tostring(script->lua, -1) ?: "it has raised an error");
}

int lua_script_load(const char *path, struct lua_script **loaded, struct error *error)
{
	AUTO(lua_script) script = NEW(struct lua_script);
	lua_State *lua = script->lua = lua_newstate(allocate, script);

	luaL_openlibs(lua);
	define_slurm(lua);
	if (luaL_loadfilex(lua, path, "t") != LUA_OK)
		return FAIL(error, EINVAL, "%s", lua_tostring(lua, -1));
	int result = lua_script_call(script, 0, error);

	if (result < 0)
		return result;
	if (lua_script_push_global(script, "slurm_job_submit") != LUA_TFUNCTION)
		return FAIL(error, EINVAL, "%s has no function slurm_job_submit", path);
	lua_settop(lua, 0);
	*loaded = TAKE(script);
	return 0;
}

void lua_script_destroy(struct lua_script *script)
{
	if (!script)
		return;
	lua_close(script->lua);
	buffer_release(&script->messages);
	free(script);
}

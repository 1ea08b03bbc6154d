/* A Lua state with the table `slurm` in it, and calls that are bounded in time and memory. */
#pragma once

#include <lua.h>

#include "base/buffer.h"
#include "base/error.h"

struct lua_script {
	lua_State *lua;
	struct buffer messages; /* lines for the user, from the latest call */
	int64_t deadline;
	size_t memory;
};

/* Runs the file, which must define slurm_job_submit. */
int lua_script_load(const char *path, struct lua_script **loaded, struct error *error);
void lua_script_destroy(struct lua_script *script);
DEFINE_AUTO(lua_script)
/* Returns its type. None of the script's code runs, so this cannot raise an error. */
int lua_script_push_global(struct lua_script *script, const char *name);
/* Calls the function that is on the stack beneath its arguments, and leaves one result there. */
int lua_script_call(struct lua_script *script, int argument_count, struct error *error);
/* What a code that the script has returned means, or NULL if it says no more than "no". */
const char *lua_script_explain(lua_Integer code);

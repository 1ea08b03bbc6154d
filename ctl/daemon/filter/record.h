/* A job as a script sees it: job_desc and job_rec, with Slurm's names, units and marks of absence.
 */
#pragma once

#include <lua.h>

#include "wire/proto/credential.pb-c.h"
#include "wire/proto/manage.pb-c.h"
#include <stdbool.h>

#define NO_VAL16 0xfffe
#define NO_VAL 0xfffffffe
#define INFINITE 0xffffffff
#define NO_VAL64 (-2) /* as Lua wraps it */

struct job_record {
	Yh__Allocate *request; /* it has terms, and all its parts are on the heap */
	const Yh__Identity *owner;
	uint32_t id; /* or 0 */
	bool is_fixed;
	/* For an update. What is as in `before` reads as absent, and each change becomes a setting.
	 */
	const Yh__Allocate *before;
	Yh__ManageJobs *amendments;
};

/* Pushes a value that stands for `record` until it is set to NULL through the result. */
struct job_record **job_record_push(lua_State *lua, struct job_record *record);

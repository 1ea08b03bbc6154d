/* The table of a job's fields in Lua. Reading and writing go straight to the request. */
#include "ctl/daemon/filter/record.h"

#include <lauxlib.h>
#include <string.h>

#include "base/text/duration.h"
#include "base/util.h"
#include "ctl/core/support/text.h"
#include "wire/message.h"
#include "wire/proto/script.pb-c.h"

#define TYPE_NAME "job"
/* Slurm sets this bit in pn_min_memory for an amount that is for each CPU. */
#define MEM_PER_CPU INT64_MIN
#define NICE_OFFSET 0x80000000LL

enum part { PART_REQUEST, PART_DEMAND, PART_TERMS, PART_BATCH };
enum unit { UNIT_PLAIN, UNIT_MINUTES, UNIT_NICE };

static const struct field {
	const char *name;
	enum part part;
	const char *member;  /* in job.proto */
	const char *setting; /* its key in an update, or NULL */
	lua_Integer absent;  /* of a number; 0 for nil */
	enum unit unit;
} fields[] = {
	{"account", PART_TERMS, "account", "Account", 0, 0},
	{"alloc_node", PART_REQUEST, "submit_host", NULL, 0, 0},
	{"array_inx", PART_BATCH, "array", NULL, 0, 0},
	{"begin_time", PART_TERMS, "begin", NULL, 0, 0},
	{"comment", PART_TERMS, "comment", "Comment", 0, 0},
	{"contiguous", PART_DEMAND, "contiguous", "Contiguous", NO_VAL16, 0},
	{"cores_per_socket", PART_DEMAND, "cores_per_socket", "ReqCores", NO_VAL16, 0},
	{"cpus_per_task", PART_DEMAND, "cpus_per_task", "CPUsPerTask", NO_VAL16, 0},
	{"dependency", PART_TERMS, "dependency", "Dependency", 0, 0},
	{"exc_nodes", PART_DEMAND, "exclude_nodes", "ExcNodeList", 0, 0},
	{"features", PART_DEMAND, "constraint", "Features", 0, 0},
	{"gpus", PART_DEMAND, "gpus", NULL, 0, 0},
	{"gpus_per_node", PART_DEMAND, "gpus_per_node", NULL, 0, 0},
	{"gpus_per_task", PART_DEMAND, "gpus_per_task", NULL, 0, 0},
	{"gres", PART_DEMAND, "generics", "Gres", 0, 0},
	{"hold", PART_TERMS, "hold", NULL, 0, 0},
	{"licenses", PART_TERMS, "licenses", "Licenses", 0, 0},
	{"mail_user", PART_TERMS, "mail_user", "MailUser", 0, 0},
	{"max_nodes", PART_DEMAND, "max_nodes", NULL, NO_VAL, 0},
	{"min_mem_per_cpu", PART_DEMAND, "memory_per_cpu", "MinMemoryCPU", 0, 0},
	{"min_mem_per_node", PART_DEMAND, "memory_per_node", "MinMemoryNode", 0, 0},
	{"min_nodes", PART_DEMAND, "min_nodes", "NumNodes", NO_VAL, 0},
	{"name", PART_DEMAND, "name", "JobName", 0, 0},
	{"nice", PART_TERMS, "nice", "Nice", NO_VAL, UNIT_NICE},
	{"ntasks_per_node", PART_DEMAND, "tasks_per_node", "TasksPerNode", NO_VAL16, 0},
	{"num_tasks", PART_DEMAND, "tasks", "NumTasks", NO_VAL, 0},
	{"partition", PART_REQUEST, "partition", "Partition", 0, 0},
	{"pn_min_cpus", PART_DEMAND, "min_cpus", "MinCPUsNode", NO_VAL16, 0},
	{"pn_min_tmp_disk", PART_DEMAND, "temporary_disk", "MinTmpDiskNode", NO_VAL, 0},
	{"priority", PART_TERMS, "priority", "Priority", NO_VAL, 0},
	{"qos", PART_TERMS, "qos", "QOS", 0, 0},
	{"req_nodes", PART_DEMAND, "include_nodes", "ReqNodeList", 0, 0},
	{"requeue", PART_TERMS, "requeue", "Requeue", NO_VAL16, 0},
	{"reservation", PART_TERMS, "reservation", "ReservationName", 0, 0},
	{"sockets_per_node", PART_DEMAND, "sockets_per_node", "ReqSockets", NO_VAL16, 0},
	{"std_err", PART_BATCH, "error", "StdErr", 0, 0},
	{"std_in", PART_BATCH, "input", "StdIn", 0, 0},
	{"std_out", PART_BATCH, "output", "StdOut", 0, 0},
	{"threads_per_core", PART_DEMAND, "threads_per_core", "ReqThreads", NO_VAL16, 0},
	{"time_limit", PART_DEMAND, "time_limit", "TimeLimit", NO_VAL, UNIT_MINUTES},
	{"time_min", PART_DEMAND, "least_time", NULL, NO_VAL, UNIT_MINUTES},
	{"wckey", PART_TERMS, "wckey", "WCKey", 0, 0},
	{"work_dir", PART_REQUEST, "work_directory", "WorkDir", 0, 0},
};

/* Where a field is in a request. `value` is NULL if the request lacks that part. */
struct slot {
	const ProtobufCFieldDescriptor *type;
	void *value;
	protobuf_c_boolean *has; /* of a number */
};

static const struct field *find_field(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (strcmp(fields[i].name, name) == 0)
			return &fields[i];
	return NULL;
}

static struct slot locate(const Yh__Allocate *request, const struct field *field)
{
	const void *parts[] = {request, request->demand, request->terms, request->batch};
	ProtobufCMessage *part = (ProtobufCMessage *)parts[field->part];

	if (!part)
		return (struct slot){0};
	const ProtobufCFieldDescriptor *type =
		protobuf_c_message_descriptor_get_field_by_name(part->descriptor, field->member);

	return (struct slot){type, (char *)part + type->offset,
			     (protobuf_c_boolean *)((char *)part + type->quantifier_offset)};
}

static lua_Integer read_number(struct slot slot, enum unit unit)
{
	if (slot.type->type == PROTOBUF_C_TYPE_INT64)
		return *(int64_t *)slot.value;
	if (unit == UNIT_NICE)
		return *(int32_t *)slot.value + NICE_OFFSET;
	uint32_t number = *(uint32_t *)slot.value;

	return unit == UNIT_MINUTES && number != DURATION_UNLIMITED ? howmany((int64_t)number, 60)
								    : number;
}

static void push_absent(lua_State *lua, const struct field *field)
{
	if (field->absent)
		lua_pushinteger(lua, field->absent);
	else
		lua_pushnil(lua);
}

static void push_value(lua_State *lua, const Yh__Allocate *request, const struct field *field)
{
	struct slot slot = locate(request, field);

	if (slot.value && slot.type->type == PROTOBUF_C_TYPE_STRING)
		lua_pushstring(lua, *(char **)slot.value);
	else if (slot.value && *slot.has)
		lua_pushinteger(lua, read_number(slot, field->unit));
	else
		push_absent(lua, field);
}

static void mark_as_cleared(lua_State *lua)
{
	lua_pop(lua, 1);
	lua_pushliteral(lua, "");
}

static void push_field(lua_State *lua, const struct job_record *record, const struct field *field)
{
	push_value(lua, record->request, field);
	if (!record->before)
		return;
	push_value(lua, record->before, field);
	bool is_same = lua_rawequal(lua, -1, -2);
	struct slot slot = locate(record->request, field);

	lua_pop(lua, 1 + is_same);
	if (is_same)
		push_absent(lua, field);
	else if (lua_isnil(lua, -1) && slot.value && slot.type->type == PROTOBUF_C_TYPE_STRING)
		mark_as_cleared(lua);
}

static void push_memory(lua_State *lua, const struct job_record *record)
{
	push_field(lua, record, find_field("min_mem_per_cpu"));
	push_field(lua, record, find_field("min_mem_per_node"));
	if (lua_isnil(lua, -1))
		lua_pushinteger(lua, lua_isnil(lua, -2) ? NO_VAL64
							: lua_tointeger(lua, -2) | MEM_PER_CPU);
}

static int refuse_variable(lua_State *lua)
{
	return luaL_error(lua, "the environment cannot be changed");
}

static int list_variables(lua_State *lua)
{
	lua_getglobal(lua, "next");
	luaL_getmetafield(lua, 1, "__index");
	return 2;
}

/* Replaces the table on top of the stack with a view of it. */
static void make_read_only(lua_State *lua)
{
	static const luaL_Reg methods[] = {
		{"__newindex", refuse_variable}, {"__pairs", list_variables}, {0}};

	lua_newtable(lua);
	lua_newtable(lua);
	luaL_setfuncs(lua, methods, 0);
	lua_rotate(lua, -3, -1);
	lua_setfield(lua, -2, "__index");
	lua_setmetatable(lua, -2);
}

static void push_environment(lua_State *lua, const Yh__Batch *batch)
{
	AUTO_MESSAGE Yh__Surroundings *surroundings =
		batch ? message_unpack(&yh__surroundings__descriptor,
				       field_bytes(batch->surroundings))
		      : NULL;

	lua_newtable(lua);
	for (size_t i = 0; surroundings && i < surroundings->launch->n_environment; i++) {
		const char *variable = surroundings->launch->environment[i];
		size_t length = strcspn(variable, "=");

		lua_pushlstring(lua, variable, length);
		lua_pushstring(lua, variable + length + (variable[length] == '='));
		lua_rawset(lua, -3);
	}
	make_read_only(lua);
}

static struct job_record *check_record(lua_State *lua)
{
	struct job_record **record = luaL_checkudata(lua, 1, TYPE_NAME);

	if (!*record)
		luaL_error(lua, "a job cannot be kept from one call to the next");
	return *record;
}

/* As in Slurm, a name that is not known reads as nil. */
static int get(lua_State *lua)
{
	const struct job_record *record = check_record(lua);
	const char *name = luaL_checkstring(lua, 2);
	const struct field *field = find_field(name);
	const Yh__Batch *batch = record->request->batch;

	if (field)
		push_field(lua, record, field);
	else if (strcmp(name, "pn_min_memory") == 0)
		push_memory(lua, record);
	else if (strcmp(name, "user_id") == 0 || strcmp(name, "group_id") == 0)
		lua_pushinteger(lua, *name == 'u' ? record->owner->uid : record->owner->gid);
	else if (strcmp(name, "user_name") == 0)
		lua_pushstring(lua, record->owner->user);
	else if (strcmp(name, "job_id") == 0)
		lua_pushinteger(lua, record->id ?: NO_VAL);
	else if (strcmp(name, "script") == 0 && batch && batch->has_script)
		lua_pushlstring(lua, (const char *)batch->script.data, batch->script.len);
	else if (strcmp(name, "environment") == 0)
		push_environment(lua, batch);
	else
		lua_pushnil(lua);
	return 1;
}

static void write_number(lua_State *lua, const struct field *field, struct slot slot)
{
	lua_Integer number = lua_isboolean(lua, 3) ? lua_toboolean(lua, 3)
						   : luaL_optinteger(lua, 3, field->absent);

	*slot.has = !lua_isnil(lua, 3) && (!field->absent || number != field->absent);
	if (number < 0 || (number > UINT32_MAX && slot.type->type != PROTOBUF_C_TYPE_INT64))
		luaL_error(lua, "%s cannot be %I", field->name, number);
	if (*slot.has && field->unit == UNIT_NICE && number < NICE_OFFSET / 2)
		luaL_error(lua, "nice counts from %I", NICE_OFFSET);
	if (!*slot.has)
		number = 0;
	else if (field->unit == UNIT_MINUTES)
		number = MIN(number * 60, DURATION_UNLIMITED);
	else if (field->unit == UNIT_NICE)
		number -= NICE_OFFSET;
	if (slot.type->type == PROTOBUF_C_TYPE_INT64)
		*(int64_t *)slot.value = number;
	else
		*(uint32_t *)slot.value = (uint32_t)number;
}

static void note_setting(lua_State *lua, const struct job_record *record, const struct field *field,
			 struct slot slot)
{
	Yh__ManageJobs *list = record->amendments;
	Yh__ManageJobs__Setting setting = YH__MANAGE_JOBS__SETTING__INIT;
	bool is_text = slot.type->type == PROTOBUF_C_TYPE_STRING;
	lua_Integer number = is_text ? 0 : read_number(slot, field->unit);

	if (!is_text && !*slot.has)
		luaL_error(lua, "an update cannot take %s away", field->name);
	setting.key = (char *)field->setting;
	if (is_text)
		setting.value = *(char **)slot.value ?: "";
	else if (field->unit == UNIT_MINUTES && number == INFINITE)
		setting.value = "UNLIMITED";
	else
		setting.value = (char *)lua_pushfstring(
			lua, "%I", number - (field->unit == UNIT_NICE ? NICE_OFFSET : 0));
	list->settings = xrealloc(list->settings, (list->n_settings + 1) * sizeof(void *));
	list->settings[list->n_settings++] = message_copy(&setting);
}

/* Keeps what a Demand promises of its fields, and Slurm's way to hold a job. */
static void reconcile(Yh__Allocate *request, const struct field *field)
{
	Yh__Demand *demand = request->demand;

	if (strcmp(field->member, "memory_per_cpu") == 0 && demand->has_memory_per_cpu)
		demand->has_memory_per_node = demand->has_memory_per_gpu = false;
	if (strcmp(field->member, "memory_per_node") == 0 && demand->has_memory_per_node)
		demand->has_memory_per_cpu = demand->has_memory_per_gpu = false;
	if (demand->has_max_nodes && !demand->has_min_nodes)
		MESSAGE_SET(demand, min_nodes, 1);
	if (demand->has_min_nodes && demand->max_nodes < demand->min_nodes) {
		bool lowers = strcmp(field->member, "max_nodes") == 0 && demand->has_max_nodes;

		demand->min_nodes = lowers ? demand->max_nodes : demand->min_nodes;
		MESSAGE_SET(demand, max_nodes, demand->min_nodes);
	}
	if (request->terms->has_priority && request->terms->priority == 0) {
		request->terms->has_priority = false;
		MESSAGE_SET(request->terms, hold, true);
	}
}

/* Turns a value of pn_min_memory into that of the field that it means. */
static const char *translate_memory(lua_State *lua, const Yh__Demand *demand)
{
	lua_Integer amount = luaL_optinteger(lua, 3, NO_VAL64);

	if (amount == NO_VAL64) {
		lua_pushnil(lua);
		lua_replace(lua, 3);
		return demand->has_memory_per_cpu ? "min_mem_per_cpu" : "min_mem_per_node";
	}
	lua_pushinteger(lua, amount & ~MEM_PER_CPU);
	lua_replace(lua, 3);
	return amount & MEM_PER_CPU ? "min_mem_per_cpu" : "min_mem_per_node";
}

static int set(lua_State *lua)
{
	struct job_record *record = check_record(lua);
	const char *name = luaL_checkstring(lua, 2);
	const struct field *field = find_field(
		strcmp(name, "pn_min_memory") == 0 ? translate_memory(lua, record->request->demand)
						   : name);
	struct slot slot = field ? locate(record->request, field) : (struct slot){0};

	if (!field || record->is_fixed || (record->amendments && !field->setting))
		return luaL_error(lua, "%s cannot be set here", name);
	if (!record->request->batch && strcmp(name, "work_dir") == 0)
		return luaL_error(lua, "work_dir can be set only for a batch job");
	if (!slot.value) /* as with std_out for a job that has no script */
		return 0;
	if (slot.type->type != PROTOBUF_C_TYPE_STRING)
		write_number(lua, field, slot);
	else if (slot.type->label == PROTOBUF_C_LABEL_REQUIRED)
		text_replace(slot.value, luaL_checkstring(lua, 3));
	else
		text_replace(slot.value, luaL_optstring(lua, 3, NULL));
	if (record->amendments)
		note_setting(lua, record, field, slot);
	reconcile(record->request, field);
	return 0;
}

struct job_record **job_record_push(lua_State *lua, struct job_record *record)
{
	static const luaL_Reg methods[] = {{"__index", get}, {"__newindex", set}, {0}};
	struct job_record **held = lua_newuserdatauv(lua, sizeof(void *), 0);

	*held = record;
	if (luaL_newmetatable(lua, TYPE_NAME))
		luaL_setfuncs(lua, methods, 0);
	lua_setmetatable(lua, -2);
	return held;
}

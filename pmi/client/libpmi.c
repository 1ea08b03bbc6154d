/* The functions of libpmi, in the terms of a session. */
#include <string.h>

#include "pmi/client/session.h"

#pragma GCC visibility push(default)
#include "pmi/client/slurm/pmi.h"
#pragma GCC visibility pop

static int give_limit(int limit, int *length)
{
	if (!length)
		return PMI_ERR_INVALID_ARG;
	*length = limit;
	return PMI_SUCCESS;
}

static int give_name(char *name, int length)
{
	const struct session *session = session_state();

	return session->is_open ? session_give_text(session->name, name, length) : PMI_ERR_INIT;
}

static int check_name(const char *name)
{
	if (!session_state()->is_open)
		return PMI_ERR_INIT;
	return name && strcmp(name, session_state()->name) == 0 ? PMI_SUCCESS : PMI_ERR_INVALID_KVS;
}

int PMI_Init(int *spawned)
{
	if (!spawned)
		return PMI_ERR_INVALID_ARG;
	*spawned = PMI_FALSE;
	return session_open();
}

int PMI_Initialized(PMI_BOOL *initialized)
{
	if (!initialized)
		return PMI_ERR_INVALID_ARG;
	*initialized = session_state()->is_open;
	return PMI_SUCCESS;
}

int PMI_Finalize(void)
{
	return session_close();
}

int PMI_Abort(int exit_code, const char message[])
{
	session_abort(exit_code, message);
}

int PMI_Get_size(int *size)
{
	return session_give_number(session_state()->size, size);
}

int PMI_Get_rank(int *rank)
{
	return session_give_number(session_state()->rank, rank);
}

int PMI_Get_universe_size(int *size)
{
	return session_give_number(session_state()->size, size);
}

int PMI_Get_appnum(int *appnum)
{
	return session_give_number(session_state()->application, appnum);
}

int PMI_Get_clique_size(int *size)
{
	int count = session_read_numbers(session_neighbours(), NULL, 0);

	return count < 0 ? PMI_FAIL : session_give_number(count, size);
}

int PMI_Get_clique_ranks(int ranks[], int length)
{
	if (!session_state()->is_open)
		return PMI_ERR_INIT;
	if (!ranks)
		return PMI_ERR_INVALID_ARG;
	int count = session_read_numbers(session_neighbours(), ranks, length);

	if (count < 0)
		return PMI_FAIL;
	return count > length ? PMI_ERR_INVALID_LENGTH : PMI_SUCCESS;
}

int PMI_KVS_Get_my_name(char name[], int length)
{
	return give_name(name, length);
}

int PMI_Get_id(char name[], int length)
{
	return give_name(name, length);
}

int PMI_Get_kvs_domain_id(char name[], int length)
{
	return give_name(name, length);
}

int PMI_Get_id_length_max(int *length)
{
	return give_limit(SESSION_NAME_SIZE, length);
}

int PMI_KVS_Get_name_length_max(int *length)
{
	return give_limit(SESSION_NAME_SIZE, length);
}

int PMI_KVS_Get_key_length_max(int *length)
{
	return give_limit(PMI_KEY_LIMIT, length);
}

int PMI_KVS_Get_value_length_max(int *length)
{
	return give_limit(PMI_VALUE_LIMIT, length);
}

int PMI_KVS_Put(const char name[], const char key[], const char value[])
{
	return check_name(name) ?: session_put(SPACE_VALUES, key, value);
}

int PMI_KVS_Commit(const char name[])
{
	/* Each value went to the supervisor when it was put. */
	return check_name(name);
}

int PMI_Barrier(void)
{
	return session_fence();
}

int PMI_KVS_Get(const char name[], const char key[], char value[], int length)
{
	char text[SESSION_VALUE_SIZE];
	bool found = false;
	int code = check_name(name) ?: session_get(SPACE_VALUES, key, false, text, &found);

	if (code != PMI_SUCCESS)
		return code;
	return found ? session_give_text(text, value, length) : PMI_FAIL;
}

int PMI_KVS_Create(char name[] UNUSED, int length UNUSED)
{
	return PMI_FAIL;
}

int PMI_KVS_Destroy(const char name[] UNUSED)
{
	return PMI_FAIL;
}

int PMI_KVS_Iter_first(const char name[] UNUSED, char key[] UNUSED, int key_length UNUSED,
		       char value[] UNUSED, int length UNUSED)
{
	return PMI_FAIL;
}

int PMI_KVS_Iter_next(const char name[] UNUSED, char key[] UNUSED, int key_length UNUSED,
		      char value[] UNUSED, int length UNUSED)
{
	return PMI_FAIL;
}

int PMI_Publish_name(const char service[] UNUSED, const char port[] UNUSED)
{
	return PMI_FAIL;
}

int PMI_Unpublish_name(const char service[] UNUSED)
{
	return PMI_FAIL;
}

int PMI_Lookup_name(const char service[] UNUSED, char port[] UNUSED)
{
	return PMI_FAIL;
}

int PMI_Spawn_multiple(int count UNUSED, const char *commands[] UNUSED,
		       const char **arguments[] UNUSED, const int most_tasks[] UNUSED,
		       const int info_sizes[] UNUSED, const PMI_keyval_t *infos[] UNUSED,
		       int preput_size UNUSED, const PMI_keyval_t preput[] UNUSED,
		       int errors[] UNUSED)
{
	return PMI_FAIL;
}

int PMI_Parse_option(int count UNUSED, char *arguments[] UNUSED, int *parsed UNUSED,
		     PMI_keyval_t **pairs UNUSED, int *size UNUSED)
{
	return PMI_FAIL;
}

int PMI_Args_to_keyval(int *count UNUSED, char *((*arguments)[])UNUSED, PMI_keyval_t **pairs UNUSED,
		       int *size UNUSED)
{
	return PMI_FAIL;
}

int PMI_Free_keyvals(PMI_keyval_t pairs[] UNUSED, int size UNUSED)
{
	return PMI_FAIL;
}

int PMI_Get_options(char *text UNUSED, int *length UNUSED)
{
	return PMI_FAIL;
}

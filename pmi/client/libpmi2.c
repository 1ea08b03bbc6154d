/* The functions of libpmi2, in the terms of a session. */
#include <stdio.h>
#include <string.h>

#include "pmi/client/session.h"

#pragma GCC visibility push(default)
#include "pmi/client/slurm/pmi2.h"
#pragma GCC visibility pop

static int get_attribute(enum space space, const char *name, bool wait, char *value, int size,
			 int *found)
{
	char text[SESSION_VALUE_SIZE];
	bool is_there;

	if (!found)
		return PMI2_ERR_INVALID_ARG;
	int code = session_get(space, name, wait, text, &is_there);

	*found = is_there;
	return code == PMI2_SUCCESS && is_there ? session_give_text(text, value, size) : code;
}

static int get_numbers(enum space space, const char *name, int *array, int size, int *count,
		       int *found)
{
	char text[SESSION_VALUE_SIZE];

	if (!array || !count || size < 0)
		return PMI2_ERR_INVALID_ARG;
	int code = get_attribute(space, name, false, text, sizeof(text), found);

	if (code != PMI2_SUCCESS || !*found)
		return code;
	int listed = session_read_numbers(text, array, size);

	if (listed < 0)
		return PMI2_ERR_INVALID_VAL;
	*count = MIN(listed, size);
	return PMI2_SUCCESS;
}

static const char *ring_key(char key[PMI2_MAX_KEYLEN], unsigned round, int offset)
{
	const struct session *session = session_state();

	snprintf(key, PMI2_MAX_KEYLEN, "PMIX_Ring-%u-%d", round,
		 (session->rank + offset + session->size) % session->size);
	return key;
}

int PMI2_Init(int *spawned, int *size, int *rank, int *appnum)
{
	const struct session *session = session_state();

	if (!spawned || !size || !rank || !appnum)
		return PMI2_ERR_INVALID_ARG;
	int code = session_open();

	*spawned = 0;
	*size = session->size;
	*rank = session->rank;
	*appnum = session->application;
	return code;
}

int PMI2_Initialized(void)
{
	return session_state()->is_open;
}

int PMI2_Finalize(void)
{
	return session_close();
}

int PMI2_Abort(int all UNUSED, const char message[])
{
	session_abort(EXIT_FAILURE, message);
}

int PMI2_Job_GetId(char id[], int size)
{
	const struct session *session = session_state();

	return session->is_open ? session_give_text(session->name, id, size) : PMI2_ERR_INIT;
}

int PMI2_Job_GetRank(int *rank)
{
	return session_give_number(session_state()->rank, rank);
}

int PMI2_Info_GetSize(int *size)
{
	int count = session_read_numbers(session_neighbours(), NULL, 0);

	return count < 0 ? PMI2_FAIL : session_give_number(count, size);
}

int PMI2_KVS_Put(const char key[], const char value[])
{
	return session_put(SPACE_VALUES, key, value);
}

int PMI2_KVS_Fence(void)
{
	return session_fence();
}

int PMI2_KVS_Get(const char *id, int source UNUSED, const char key[], char value[], int size,
		 int *length)
{
	char text[SESSION_VALUE_SIZE];
	bool found;

	if (!value || !length || size < 1)
		return PMI2_ERR_INVALID_ARG;
	int code = session_get(SPACE_VALUES, key, false, text, &found);

	if (code != PMI2_SUCCESS)
		return code;
	if (!found || (id && *id && strcmp(id, session_state()->name) != 0))
		return PMI2_ERR_OTHER;
	*length = (int)strlen(text);
	if (session_give_text(text, value, size) != PMI2_SUCCESS)
		*length = -*length;
	return PMI2_SUCCESS;
}

int PMI2_Info_PutNodeAttr(const char name[], const char value[])
{
	return session_put(SPACE_NODE, name, value);
}

int PMI2_Info_GetNodeAttr(const char name[], char value[], int size, int *found, int wait)
{
	return get_attribute(SPACE_NODE, name, wait, value, size, found);
}

int PMI2_Info_GetJobAttr(const char name[], char value[], int size, int *found)
{
	return get_attribute(SPACE_JOB, name, false, value, size, found);
}

int PMI2_Info_GetNodeAttrIntArray(const char name[], int array[], int size, int *count, int *found)
{
	return get_numbers(SPACE_NODE, name, array, size, count, found);
}

int PMI2_Info_GetJobAttrIntArray(const char name[], int array[], int size, int *count, int *found)
{
	return get_numbers(SPACE_JOB, name, array, size, count, found);
}

int PMIX_Ring(const char value[], int *rank, int *ranks, char left[], char right[], int size)
{
	static unsigned round;
	char key[PMI2_MAX_KEYLEN];
	int found;
	int code = session_give_number(session_state()->rank, rank);

	code = code ?: session_give_number(session_state()->size, ranks);
	code = code ?: session_put(SPACE_VALUES, ring_key(key, ++round, 0), value);
	code = code ?: session_fence();
	code = code
		       ?: get_attribute(SPACE_VALUES, ring_key(key, round, -1), false, left, size,
					&found);
	return code
		       ?: get_attribute(SPACE_VALUES, ring_key(key, round, 1), false, right, size,
					&found);
}

int PMI2_Job_Spawn(int count UNUSED, const char *commands[] UNUSED, int argument_counts[] UNUSED,
		   const char **arguments[] UNUSED, const int most_tasks[] UNUSED,
		   const int info_sizes[] UNUSED, const struct MPID_Info *infos[] UNUSED,
		   int preput_size UNUSED, const struct MPID_Info *preput[] UNUSED,
		   char id[] UNUSED, int id_size UNUSED, int errors[] UNUSED)
{
	return PMI2_ERR_OTHER;
}

int PMI2_Job_Connect(const char id[] UNUSED, PMI2_Connect_comm_t *connection UNUSED)
{
	return PMI2_ERR_OTHER;
}

int PMI2_Job_Disconnect(const char id[] UNUSED)
{
	return PMI2_ERR_OTHER;
}

int PMI2_Nameserv_publish(const char service[] UNUSED, const struct MPID_Info *info UNUSED,
			  const char port[] UNUSED)
{
	return PMI2_ERR_OTHER;
}

int PMI2_Nameserv_lookup(const char service[] UNUSED, const struct MPID_Info *info UNUSED,
			 char port[] UNUSED, int size UNUSED)
{
	return PMI2_ERR_OTHER;
}

int PMI2_Nameserv_unpublish(const char service[] UNUSED, const struct MPID_Info *info UNUSED)
{
	return PMI2_ERR_OTHER;
}

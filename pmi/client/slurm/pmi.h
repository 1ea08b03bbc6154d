/*
 * PMI-1: how an MPI library learns its place in a step and exchanges addresses. Link with -lpmi.
 * Every function returns PMI_SUCCESS or one of the codes below. Lengths count the final NUL.
 */
#ifndef PMI_H
#define PMI_H

#ifdef __cplusplus
extern "C" {
#endif

#define PMI_SUCCESS 0
#define PMI_FAIL (-1)
#define PMI_ERR_INIT 1
#define PMI_ERR_NOMEM 2
#define PMI_ERR_INVALID_ARG 3
#define PMI_ERR_INVALID_KEY 4
#define PMI_ERR_INVALID_KEY_LENGTH 5
#define PMI_ERR_INVALID_VAL 6
#define PMI_ERR_INVALID_VAL_LENGTH 7
#define PMI_ERR_INVALID_LENGTH 8
#define PMI_ERR_INVALID_NUM_ARGS 9
#define PMI_ERR_INVALID_ARGS 10
#define PMI_ERR_INVALID_NUM_PARSED 11
#define PMI_ERR_INVALID_KEYVALP 12
#define PMI_ERR_INVALID_SIZE 13
#define PMI_ERR_INVALID_KVS 14

typedef int PMI_BOOL;
#define PMI_TRUE 1
#define PMI_FALSE 0

typedef struct PMI_keyval_t {
	char *key;
	char *val;
} PMI_keyval_t;

int PMI_Init(int *spawned);
int PMI_Initialized(PMI_BOOL *initialized);
int PMI_Finalize(void);
/* Ends the whole step, and does not return. */
int PMI_Abort(int exit_code, const char message[]);

int PMI_Get_size(int *size);
int PMI_Get_rank(int *rank);
int PMI_Get_universe_size(int *size);
int PMI_Get_appnum(int *appnum);
/* The ranks on this node. */
int PMI_Get_clique_size(int *size);
int PMI_Get_clique_ranks(int ranks[], int length);

/* All three give the name of the step's one key-value space. */
int PMI_KVS_Get_my_name(char name[], int length);
int PMI_Get_id(char name[], int length);
int PMI_Get_kvs_domain_id(char name[], int length);

int PMI_Get_id_length_max(int *length);
int PMI_KVS_Get_name_length_max(int *length);
int PMI_KVS_Get_key_length_max(int *length);
int PMI_KVS_Get_value_length_max(int *length);

/* What is put and committed before a barrier can be got by every rank after it. */
int PMI_KVS_Put(const char name[], const char key[], const char value[]);
int PMI_KVS_Commit(const char name[]);
int PMI_Barrier(void);
int PMI_KVS_Get(const char name[], const char key[], char value[], int length);

/* The interface's optional parts. They are here so that programs link, and return PMI_FAIL. */
int PMI_KVS_Create(char name[], int length);
int PMI_KVS_Destroy(const char name[]);
int PMI_KVS_Iter_first(const char name[], char key[], int key_length, char value[], int length);
int PMI_KVS_Iter_next(const char name[], char key[], int key_length, char value[], int length);
int PMI_Publish_name(const char service[], const char port[]);
int PMI_Unpublish_name(const char service[]);
int PMI_Lookup_name(const char service[], char port[]);
int PMI_Spawn_multiple(int count, const char *commands[], const char **arguments[],
		       const int most_tasks[], const int info_sizes[], const PMI_keyval_t *infos[],
		       int preput_size, const PMI_keyval_t preput[], int errors[]);
int PMI_Parse_option(int count, char *arguments[], int *parsed, PMI_keyval_t **pairs, int *size);
int PMI_Args_to_keyval(int *count, char *((*arguments)[]), PMI_keyval_t **pairs, int *size);
int PMI_Free_keyvals(PMI_keyval_t pairs[], int size);
int PMI_Get_options(char *text, int *length);

#ifdef __cplusplus
}
#endif

#endif

/*
 * PMI-2: how an MPI library learns its place in a step and exchanges addresses. Link with -lpmi2.
 * Functions return PMI2_SUCCESS or one of the codes below. Sizes count the final NUL.
 */
#ifndef PMI2_H_INCLUDED
#define PMI2_H_INCLUDED

#ifdef __cplusplus
extern "C" {
#endif

#define PMI2_MAX_KEYLEN 64
#define PMI2_MAX_VALLEN 1024
#define PMI2_MAX_ATTRVALUE 1024
#define PMI2_ID_NULL (-1)

#define PMI2_SUCCESS 0
#define PMI2_FAIL (-1)
#define PMI2_ERR_INIT 1
#define PMI2_ERR_NOMEM 2
#define PMI2_ERR_INVALID_ARG 3
#define PMI2_ERR_INVALID_KEY 4
#define PMI2_ERR_INVALID_KEY_LENGTH 5
#define PMI2_ERR_INVALID_VAL 6
#define PMI2_ERR_INVALID_VAL_LENGTH 7
#define PMI2_ERR_INVALID_LENGTH 8
#define PMI2_ERR_INVALID_NUM_ARGS 9
#define PMI2_ERR_INVALID_ARGS 10
#define PMI2_ERR_INVALID_NUM_PARSED 11
#define PMI2_ERR_INVALID_KEYVALP 12
#define PMI2_ERR_INVALID_SIZE 13
#define PMI2_ERR_OTHER 14

struct MPID_Info;

typedef struct PMI2_Connect_comm {
	int (*read)(void *buffer, int size, void *context);
	int (*write)(const void *buffer, int size, void *context);
	void *ctx;
	int isMaster;
} PMI2_Connect_comm_t;

int PMI2_Init(int *spawned, int *size, int *rank, int *appnum);
/* Not a code: whether PMI2_Init has been called, and PMI2_Finalize not since. */
int PMI2_Initialized(void);
int PMI2_Finalize(void);
/* Ends the whole step whatever `all` says, and does not return. */
int PMI2_Abort(int all, const char message[]);

int PMI2_Job_GetId(char id[], int size);
int PMI2_Job_GetRank(int *rank);
/* How many ranks this node has. */
int PMI2_Info_GetSize(int *size);

/* What is put before a fence can be got by every rank after it. */
int PMI2_KVS_Put(const char key[], const char value[]);
int PMI2_KVS_Fence(void);
/* `id` may be NULL. *length is that of the value, negated if it had to be cut to fit. */
int PMI2_KVS_Get(const char *id, int source, const char key[], char value[], int size, int *length);

/* Attributes need no fence. With `wait`, the call returns once a rank on this node has put it. */
int PMI2_Info_PutNodeAttr(const char name[], const char value[]);
int PMI2_Info_GetNodeAttr(const char name[], char value[], int size, int *found, int wait);
int PMI2_Info_GetJobAttr(const char name[], char value[], int size, int *found);
/* For attributes that are lists of numbers parted by commas. */
int PMI2_Info_GetNodeAttrIntArray(const char name[], int array[], int size, int *count, int *found);
int PMI2_Info_GetJobAttrIntArray(const char name[], int array[], int size, int *count, int *found);

/* An extension that all ranks call together: each gets the values of its neighbours in a ring. */
#define HAVE_PMIX_RING 1
int PMIX_Ring(const char value[], int *rank, int *ranks, char left[], char right[], int size);

/* These are here so that programs link, and return PMI2_ERR_OTHER. */
int PMI2_Job_Spawn(int count, const char *commands[], int argument_counts[],
		   const char **arguments[], const int most_tasks[], const int info_sizes[],
		   const struct MPID_Info *infos[], int preput_size,
		   const struct MPID_Info *preput[], char id[], int id_size, int errors[]);
int PMI2_Job_Connect(const char id[], PMI2_Connect_comm_t *connection);
int PMI2_Job_Disconnect(const char id[]);
int PMI2_Nameserv_publish(const char service[], const struct MPID_Info *info, const char port[]);
int PMI2_Nameserv_lookup(const char service[], const struct MPID_Info *info, char port[], int size);
int PMI2_Nameserv_unpublish(const char service[], const struct MPID_Info *info);

#ifdef __cplusplus
}
#endif

#endif

/* The reply Granted: a job's resources, and perhaps a credential for a tree on its nodes. */
#pragma once

#include "ctl/daemon/call.h"

struct grant {
	const struct job *job;
	bool is_last;

	const struct claim *claim; /* the tree's nodes, or NULL if there is to be none */
	Yh__Credential__Purpose purpose;
	uint32_t step;
	bool uses_aes;
};

/* The reply joins controller.held. */
void grant_hold(struct call *call, const struct grant *grant);
/* For the caller to free. `key` gets the tree's. */
Yh__SignedCredential *grant_sign(const struct controller *controller, const struct grant *grant,
				 struct key *key);

/* A job's description, with the memory that it borrows. It starts zeroed. */
struct job_account {
	Yh__Granted__Job message;
	Yh__Granted__ArrayTask task;
	struct runs tasks, cpus;
};

Yh__Granted__Job *grant_describe_job(const struct job *job, struct job_account *account);
void job_account_release(struct job_account *account);
#define AUTO_JOB_ACCOUNT __attribute__((cleanup(job_account_release)))

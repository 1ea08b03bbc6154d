/* The site's job_submit.lua, which may change or refuse each submission and update. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "conf/conf.h"
#include "wire/proto/credential.pb-c.h"
#include "wire/proto/manage.pb-c.h"

#define FILTER_FILE "job_submit.lua"

struct filter;

struct filter *filter_create(void);
void filter_destroy(struct filter *filter);
DEFINE_AUTO(filter)
/* Reads the script, if it has changed. After a bad change, the one that was read before stays. */
int filter_refresh(struct filter *filter, const struct conf *conf, struct error *error);

/* What the script is asked about. */
struct filter_case {
	const struct conf *conf;
	uint32_t caller;
	const Yh__Identity *owner;
	struct buffer *remarks; /* gets lines for the caller, unless the result is a refusal */
};

/* `amended` is for message_free. */
int filter_submission(struct filter *filter, const struct filter_case *subject,
		      const Yh__Allocate *request, Yh__Allocate **amended, struct error *error);
/* `amendments` is for message_free, and has only settings: those that the script has made. */
int filter_update(struct filter *filter, const struct filter_case *subject, uint32_t job,
		  const Yh__Allocate *before, const Yh__Allocate *wanted,
		  Yh__ManageJobs **amendments, struct error *error);

/* A program that the driver is to run, and whose end changes nothing. It leaves as an order. */
#pragma once

#include "base/text/strings.h"
#include "ctl/core/core.h"

/* Those of one kind wait for each other, and for no others. */
enum errand_kind { ERRAND_MAIL, ERRAND_TRIGGER, ERRAND_POWER, ERRAND_KINDS };

struct errand {
	struct list_item item;
	enum errand_kind kind;
	char *failure; /* what to log if it fails, before the cause */
	struct strings command, environment;
	uint32_t timeout; /* seconds, or 0 */
	char *user;	  /* a uid in decimal, or NULL for the controller's own */
};

/* Queues one for the caller to fill in. It takes `failure` over. */
struct errand *errand_add(struct core *core, enum errand_kind kind, const char *program,
			  char *failure);
/* Accepts NULL. */
void errand_destroy(struct errand *errand);
/* The next ORDER_ERRAND, or NULL. */
struct order *errand_next_order(struct core *core);

/* Runs MailProg for the core's letters, a few at a time. */
#pragma once

#include "ctl/daemon/context.h"

struct postman *postman_create(struct controller *controller);
/* What has not been handed to MailProg by now is lost. */
void postman_destroy(struct postman *postman);

/* Takes an ORDER_MAIL. */
void postman_send(struct postman *postman, struct order *order);

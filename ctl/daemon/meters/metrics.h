/* The cluster's figures in Prometheus's text format. They name no user, job or account. */
#pragma once

#include "ctl/daemon/context.h"

void metrics_write(const struct controller *controller, struct buffer *text);

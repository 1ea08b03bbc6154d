/* Serves /metrics over HTTP, if MetricsPort is set. */
#pragma once

#include "ctl/daemon/context.h"

/* NULL if there is no port, or it cannot be had. The cluster runs without, so that is only logged.
 */
struct exporter *exporter_create(struct controller *controller);
void exporter_destroy(struct exporter *exporter);

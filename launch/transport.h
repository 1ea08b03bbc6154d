/* Which transport a command's trees use. */
#pragma once

#include "conf/conf.h"
#include "wire/proto/tree.pb-c.h"

/* By YH_TRANSPORT, or else FanoutTransport. Fails if this host cannot do as they ask. */
int transport_choose(const struct conf *conf, Yh__Transport *transport, struct error *error);

/* Chooses between TCP and verbs. */
#include "launch/transport.h"

#include <strings.h>

static const struct {
	const char *name;
	Yh__Transport transport;
} transports[] = {
	[CONF_TRANSPORT_AUTO] = {"auto", YH__TRANSPORT__TRANSPORT_AUTO},
	[CONF_TRANSPORT_TCP] = {"tcp", YH__TRANSPORT__TRANSPORT_TCP},
	[CONF_TRANSPORT_VERBS] = {"verbs", YH__TRANSPORT__TRANSPORT_VERBS},
};

int transport_choose(const struct conf *conf, Yh__Transport *transport, struct error *error)
{
	const char *wanted = getenv("YH_TRANSPORT");
	size_t i = conf->transport;

	if (wanted && *wanted) {
		for (i = 0; i < ARRAY_SIZE(transports); i++) {
			if (strcasecmp(wanted, transports[i].name) == 0)
				break;
		}
	}
	if (i == ARRAY_SIZE(transports))
		return FAIL(error, EINVAL, "YH_TRANSPORT is \"%s\": it must be auto, tcp or verbs",
			    wanted);
	*transport = transports[i].transport;
	if (*transport == YH__TRANSPORT__TRANSPORT_VERBS)
		return FAIL(error, ENOTSUP, "this build has no verbs transport");
	return 0;
}

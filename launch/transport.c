/* Chooses between TCP and verbs. */
#include "launch/transport.h"

#include <strings.h>

#include "base/log.h"
#include "fanout/verbs/device.h"

static const struct {
	const char *name;
	Yh__Transport transport;
	const char *meaning;
} transports[] = {
	[CONF_TRANSPORT_AUTO] = {"auto", YH__TRANSPORT__TRANSPORT_AUTO,
				 "links stay on TCP unless they carry bulk data"},
	[CONF_TRANSPORT_TCP] = {"tcp", YH__TRANSPORT__TRANSPORT_TCP, "links stay on TCP"},
	[CONF_TRANSPORT_VERBS] = {"verbs", YH__TRANSPORT__TRANSPORT_VERBS,
				  "every link moves to verbs at once"},
};

static int find(const char *name, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(transports); i++) {
		if (strcasecmp(name, transports[i].name) == 0)
			return (int)i;
	}
	return FAIL(error, EINVAL, "YH_TRANSPORT is \"%s\": it must be auto, tcp or verbs", name);
}

int transport_choose(const struct conf *conf, Yh__Transport *transport, struct error *error)
{
	const char *wanted = getenv("YH_TRANSPORT");
	bool is_overridden = wanted && *wanted;
	const char *setting = is_overridden ? "YH_TRANSPORT" : "FanoutTransport";
	int chosen = is_overridden ? find(wanted, error) : (int)conf->transport;

	if (chosen < 0)
		return chosen;
	int result = chosen == CONF_TRANSPORT_VERBS ? verbs_find_device(error) : 0;

	if (result < 0) {
		error_prefix(error, "%s is verbs, which this host cannot use", setting);
		return result;
	}
	log_verbose("%s is %s: %s", setting, transports[chosen].name, transports[chosen].meaning);
	*transport = transports[chosen].transport;
	return 0;
}

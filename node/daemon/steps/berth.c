/* A berth's files. The socket goes last, since by that a later yhd knows to clear up the rest. */
#include "node/daemon/steps/berth.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "node/cgroup.h"

struct sockaddr_un berth_address(uint32_t number)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof(address.sun_path), SLOT_DIRECTORY "/%u", number);
	return address;
}

char *berth_roll(uint32_t number)
{
	return xasprintf(SLOT_DIRECTORY "/%u.roll", number);
}

int berth_listen(struct berth *berth, struct error *error)
{
	struct sockaddr_un address = berth_address(berth->number);
	AUTO_FREE char *roll = berth_roll(berth->number);

	unlink(roll); /* which a loss of power may have left */
	berth->listener = socket(AF_UNIX, BERTH_SOCKET_TYPE, 0);
	if (berth->listener < 0 ||
	    bind(berth->listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    listen(berth->listener, SOMAXCONN) < 0)
		return FAIL_ERRNO(error, "cannot make a socket in SlurmdSpoolDir");
	return 0;
}

void berth_remove_files(struct berth *berth)
{
	struct sockaddr_un address = berth_address(berth->number);
	AUTO_FREE char *roll = berth_roll(berth->number);

	close_fd(&berth->listener);
	unlink(roll);
	unlink(address.sun_path);
}

void berth_remove(struct berth *berth, const char *node_cgroup)
{
	AUTO_FREE char *job = xasprintf("%s/%u", node_cgroup, berth->number);

	cgroup_remove(job);
	berth_remove_files(berth);
}

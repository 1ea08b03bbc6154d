/*
 * yhpmixd, the PMIx server of one step on one node. The supervisor starts it, as the user, when a
 * task first connects: libpmix takes longer to start than most steps take to run.
 */
#include <fcntl.h>
#include <pmix.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "node/peer.h"
#include "node/pmix/channel.h"
#include "node/pmix/exchange.h"
#include "node/pmix/job.h"

/*
 * libpmix listens on a loopback port of its own, and believes what a caller says about its user.
 * It gets this in place of the C library's accept, and so never hears from another user.
 */
int accept_own_user(int listener, struct sockaddr *address, socklen_t *size) __asm__("accept");
__attribute__((visibility("default"))) int accept_own_user(int listener, struct sockaddr *address,
							   socklen_t *size)
{
	int connection = accept4(listener, address, size, 0);

	if (connection < 0 || peer_is_own_user(connection))
		return connection;
	close(connection);
	errno = EAGAIN;
	return -1;
}

static pmix_status_t tell(Yh__PmixNote__Kind kind, const uint32_t *task)
{
	Yh__PmixNote note = note_of(kind, *task);

	channel_send(&note);
	return PMIX_OPERATION_SUCCEEDED;
}

static pmix_status_t on_connected(const pmix_proc_t *rank UNUSED, void *task,
				  pmix_op_cbfunc_t done UNUSED, void *context UNUSED)
{
	return tell(NOTE_KIND(CONNECTED), task);
}

static pmix_status_t on_finalised(const pmix_proc_t *rank UNUSED, void *task,
				  pmix_op_cbfunc_t done UNUSED, void *context UNUSED)
{
	return tell(NOTE_KIND(FINALISED), task);
}

/* Whichever ranks it names, the whole step ends. */
static pmix_status_t on_abort(const pmix_proc_t *rank UNUSED, void *task, int code,
			      const char text[], pmix_proc_t victims[] UNUSED, size_t count UNUSED,
			      pmix_op_cbfunc_t done, void *context)
{
	Yh__PmixNote note = note_of(NOTE_KIND(ABORTED), *(uint32_t *)task);

	MESSAGE_SET(&note, code, code);
	note.text = (char *)text;
	channel_send(&note);
	done(PMIX_SUCCESS, context);
	return PMIX_SUCCESS;
}

static pmix_status_t start_server(const Yh__PmixNote__Setup *setup, const char *node)
{
	static pmix_server_module_t handlers = {
		.client_connected = on_connected,
		.client_finalized = on_finalised,
		.abort = on_abort,
		.fence_nb = exchange_fence,
		.direct_modex = exchange_ask,
	};
	static pmix_info_t settings[6];

	PMIx_Info_load(&settings[0], PMIX_SERVER_NSPACE, NOTE_SERVER_NAME, PMIX_STRING);
	PMIx_Info_load(&settings[1], PMIX_SERVER_RANK, &setup->node, PMIX_PROC_RANK);
	PMIx_Info_load(&settings[2], PMIX_HOSTNAME, node, PMIX_STRING);
	PMIx_Info_load(&settings[3], PMIX_SERVER_TMPDIR, setup->directory, PMIX_STRING);
	PMIx_Info_load(&settings[4], PMIX_SYSTEM_TMPDIR, setup->directory, PMIX_STRING);
	/* Or every rank would probe the hardware for itself. */
	PMIx_Info_load(&settings[5], PMIX_SERVER_SHARE_TOPOLOGY, &(bool){true}, PMIX_BOOL);
	return PMIx_server_init(&handlers, settings, ARRAY_SIZE(settings));
}

/* libpmix tells its port only among the variables that it would give a client. 0 if it does not. */
static uint32_t find_port(const char *name)
{
	char **variables = NULL;
	pmix_proc_t client;
	uint32_t port = 0;

	PMIX_LOAD_PROCID(&client, name, 0);
	PMIx_server_setup_fork(&client, &variables);
	for (char **each = variables; each && *each; each++) {
		if (!strncmp(*each, "PMIX_SERVER_URI", strlen("PMIX_SERVER_URI")) &&
		    strstr(*each, "tcp4://"))
			port = strtoul(strrchr(*each, ':') + 1, NULL, 10);
		free(*each);
	}
	free(variables);
	return port;
}

static void serve(const Yh__PmixNote__Setup *setup)
{
	AUTO(hostlist) nodes = NULL;
	char node[HOST_NAME_SIZE];

	hostlist_parse(setup->nodes, &nodes, NULL);
	exchange_init(setup);
	pmix_status_t status = start_server(setup, hostlist_name(nodes, setup->node, node));

	if (status == PMIX_SUCCESS)
		status = job_register(setup, nodes);
	Yh__PmixNote note =
		note_of(NOTE_KIND(SERVING), status == PMIX_SUCCESS ? find_port(setup->name) : 0);

	if (!note.number) {
		note.kind = NOTE_KIND(FAILED);
		note.text = (char *)PMIx_Error_string(status ? status : PMIX_ERR_UNREACH);
	}
	channel_send(&note);
	if (!note.number)
		_exit(EXIT_FAILURE);
}

int main(int argc, char **argv UNUSED)
{
	struct buffer input = {0};

	if (argc != 2) { /* the node's name, for whoever reads a process list */
		log_error("this program is for yhstepd to start");
		return EXIT_FAILURE;
	}
	prctl(PR_SET_NAME, "yhpmixd"); /* it was started by descriptor */
	signal(SIGPIPE, SIG_IGN);
	/* By now the supervisor may be shielded from the OOM killer, which is not for us. */
	file_put(AT_FDCWD, "/proc/self/oom_score_adj", "0");
	channel_open();
	const Yh__PmixNote *first = channel_receive(&input);

	if (!first->setup)
		_exit(EXIT_FAILURE);
	serve(first->setup);
	for (;;) {
		AUTO_MESSAGE Yh__PmixNote *note = channel_receive(&input);

		exchange_hear(note);
	}
}

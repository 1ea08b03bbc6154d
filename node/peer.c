/* Asks the kernel's socket diagnostics for the owner of a connection's other end. */
#include "node/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "base/util.h"

static bool name_far_end(int connection, struct inet_diag_sockid *id)
{
	struct sockaddr_in near = {0}, far = {0};

	if (getsockname(connection, (struct sockaddr *)&near, &(socklen_t){sizeof(near)}) < 0 ||
	    getpeername(connection, (struct sockaddr *)&far, &(socklen_t){sizeof(far)}) < 0)
		return false;
	*id = (struct inet_diag_sockid){
		.idiag_sport = far.sin_port,
		.idiag_dport = near.sin_port,
		.idiag_src = {far.sin_addr.s_addr},
		.idiag_dst = {near.sin_addr.s_addr},
		.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE},
	};
	return far.sin_family == AF_INET;
}

bool peer_is_own_user(int connection)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} question = {
		{sizeof(question), SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
		{AF_INET, IPPROTO_TCP, .idiag_states = ~0U},
	};
	struct {
		struct nlmsghdr header;
		struct inet_diag_msg body;
	} answer;
	AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

	if (kernel < 0 || !name_far_end(connection, &question.body.id) ||
	    send(kernel, &question, sizeof(question), 0) < 0 ||
	    recv(kernel, &answer, sizeof(answer), MSG_DONTWAIT) != sizeof(answer))
		return false;
	/* A socket that has been closed is shown as root's. */
	return answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
	       answer.body.idiag_state == TCP_ESTABLISHED && answer.body.idiag_uid == geteuid();
}

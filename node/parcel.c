/*
 * A packet is one byte, then the message. A message too long for a packet travels in a memory
 * file instead, whose descriptor comes last; the byte says which.
 */
#include "node/parcel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { PACKET_SIZE = 16 * 1024, MOST_PASSED = 2 };
enum { INLINE, SPILLED };

union passed_descriptors {
	struct cmsghdr header;
	char room[CMSG_SPACE(MOST_PASSED * sizeof(int))];
};

static int send_packet(int socket, uint8_t kind, struct bytes bytes, const int *fds, size_t count)
{
	struct iovec parts[] = {{&kind, 1}, {(void *)bytes.data, bytes.size}};
	union passed_descriptors control = {.room = {0}};
	struct msghdr packet = {.msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts)};

	if (count) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(count * sizeof(int));
		memcpy(control.room + CMSG_LEN(0), fds, count * sizeof(int));
		packet.msg_control = &control;
		packet.msg_controllen = CMSG_SPACE(count * sizeof(int));
	}
	return sendmsg(socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -errno : 0;
}

int parcel_send(int socket, Yh__Parcel *parcel, int passed)
{
	AUTO_BUFFER struct buffer packed = {0};
	int fds[MOST_PASSED] = {passed};
	size_t count = passed >= 0;

	parcel->version = WIRE_VERSION;
	message_pack(parcel, &packed);
	if (buffer_size(&packed) < PACKET_SIZE)
		return send_packet(socket, INLINE, buffer_bytes(&packed), fds, count);
	AUTO_CLOSE int spill = memfd_create("parcel", MFD_CLOEXEC);
	int result = spill < 0 ? -errno : file_write_all(spill, buffer_bytes(&packed));

	fds[count++] = spill;
	return result < 0 ? result : send_packet(socket, SPILLED, (struct bytes){0}, fds, count);
}

static Yh__Parcel *unpack_spilled(int spill)
{
	struct stat status;

	if (fstat(spill, &status) < 0)
		return NULL;
	AUTO_FREE uint8_t *packed = xmalloc(status.st_size);

	if (pread(spill, packed, status.st_size, 0) != status.st_size)
		return NULL;
	return message_unpack(&yh__parcel__descriptor, (struct bytes){packed, status.st_size});
}

int parcel_receive(int socket, Yh__Parcel **parcel, int *passed)
{
	uint8_t data[PACKET_SIZE];
	union passed_descriptors control = {.room = {0}};
	struct msghdr packet = {
		.msg_iov = &(struct iovec){data, sizeof(data)},
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(socket, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	int fds[MOST_PASSED] = {-1, -1};
	size_t count = 0;

	if (size <= 0)
		return size < 0 && errno == EAGAIN ? -EAGAIN : -EPIPE;
	if (packet.msg_controllen && control.header.cmsg_type == SCM_RIGHTS)
		count = MIN((control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int), MOST_PASSED);
	memcpy(fds, control.room + CMSG_LEN(0), count * sizeof(int));
	if (data[0] == SPILLED && count) {
		*parcel = unpack_spilled(fds[count - 1]);
		close_fd(&fds[count - 1]);
	} else {
		*parcel =
			message_unpack(&yh__parcel__descriptor, (struct bytes){data + 1, size - 1});
	}
	close_fd(&fds[1]);
	*passed = fds[0];
	if (*parcel && (*parcel)->version == WIRE_VERSION)
		return 0;
	message_free(TAKE(*parcel));
	close_fd(passed);
	return -EBADMSG;
}

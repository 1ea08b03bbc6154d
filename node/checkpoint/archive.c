/*
 * MAGIC, the header of a libsodium secret stream, and its messages, each after four bytes of length
 * (little-endian). One with TAG_PUSH names a file, those that follow are its contents, and an empty
 * TAG_FINAL ends all. The stream's key is a hash of the uid under the cluster's key.
 */
#include <endian.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "node/checkpoint/checkpoint.h"

#define MAGIC "yhrm image 1\n"
#define STREAM(name) crypto_secretstream_xchacha20poly1305_##name
enum { PIECE = 256 * 1024 };

struct stream_head {
	char magic[sizeof(MAGIC) - 1];
	uint8_t header[STREAM(HEADERBYTES)];
};

struct channel {
	int archive;
	uint64_t offset;
	STREAM(state) state;
	uint8_t plain[PIECE + 1], sealed[PIECE + STREAM(ABYTES)];
};

static struct key key_for(const struct key *key, uid_t uid)
{
	uint32_t number = htole32(uid);
	struct key own;

	crypto_generichash((uint8_t *)&own, sizeof(own), (uint8_t *)&number, sizeof(number),
			   (const uint8_t *)key, sizeof(*key));
	return own;
}

static int push(struct channel *channel, const void *data, size_t size, uint8_t tag)
{
	uint32_t length = htole32(size + STREAM(ABYTES));

	STREAM(push)(&channel->state, channel->sealed, NULL, data, size, NULL, 0, tag);
	return file_write_all(channel->archive, (struct bytes){(uint8_t *)&length, sizeof(length)})
		       ?: file_write_all(channel->archive,
					 (struct bytes){channel->sealed, le32toh(length)});
}

static int push_file(struct channel *channel, int directory, const char *name)
{
	AUTO_CLOSE int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
	int result = file < 0 ? -errno : push(channel, name, strlen(name), STREAM(TAG_PUSH));

	for (ssize_t size; result == 0 && (size = read(file, channel->plain, PIECE));)
		result = size < 0 ? -errno
				  : push(channel, channel->plain, size, STREAM(TAG_MESSAGE));
	return result;
}

int archive_write(int archive, const char *directory, const struct key *key, uid_t uid,
		  struct error *error)
{
	AUTO_FREE struct channel *channel = NEW(struct channel);
	struct key own = key_for(key, uid);
	struct stream_head head;
	DIR *listing = opendir(directory);

	if (!listing)
		return FAIL_ERRNO(error, "cannot read %s", directory);
	channel->archive = archive;
	memcpy(head.magic, MAGIC, sizeof(head.magic));
	STREAM(init_push)(&channel->state, head.header, (uint8_t *)&own);
	int result = file_write_all(archive, (struct bytes){(uint8_t *)&head, sizeof(head)});

	for (const struct dirent *entry; result == 0 && (entry = readdir(listing));)
		if (strstr(entry->d_name, ".img") || strcmp(entry->d_name, OUTLETS_FILE) == 0)
			result = push_file(channel, dirfd(listing), entry->d_name);
	closedir(listing);
	result = result ?: push(channel, "", 0, STREAM(TAG_FINAL));
	if (result == 0 && fsync(archive) < 0)
		result = -errno;
	return result < 0 ? FAIL(error, -result, "cannot write its image: %s", strerror(-result))
			  : 0;
}

static bool take(struct channel *channel, void *data, size_t size)
{
	bool is_whole =
		pread(channel->archive, data, size, (off_t)channel->offset) == (ssize_t)size;

	channel->offset += size;
	return is_whole;
}

/* Returns the size of the next message, or -1 if it is not ours. */
static ssize_t pull(struct channel *channel, uint8_t *tag)
{
	uint32_t length;

	if (!take(channel, &length, sizeof(length)))
		return -1;
	length = le32toh(length);
	if (length > sizeof(channel->sealed) || !take(channel, channel->sealed, length) ||
	    STREAM(pull)(&channel->state, channel->plain, NULL, tag, channel->sealed, length, NULL,
			 0) < 0)
		return -1;
	channel->plain[length - STREAM(ABYTES)] = '\0';
	return (ssize_t)(length - STREAM(ABYTES));
}

int archive_read(int archive, const char *directory, const struct key *key, uid_t uid,
		 struct error *error)
{
	AUTO_FREE struct channel *channel = NEW(struct channel);
	struct key own = key_for(key, uid);
	AUTO_CLOSE int file = -1;
	struct stream_head head;
	uint8_t tag = 0;

	channel->archive = archive;
	if (!take(channel, &head, sizeof(head)) ||
	    memcmp(head.magic, MAGIC, sizeof(head.magic)) != 0)
		return FAIL(error, EBADMSG, "it is not a checkpoint image");
	STREAM(init_pull)(&channel->state, head.header, (uint8_t *)&own);
	for (ssize_t size; (size = pull(channel, &tag)) >= 0;) {
		if (tag == STREAM(TAG_FINAL))
			return 0;
		if (tag == STREAM(TAG_PUSH)) {
			AUTO_FREE char *path = xasprintf("%s/%s", directory, channel->plain);

			close_fd(&file);
			file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		}
		if (file < 0 || (tag != STREAM(TAG_PUSH) &&
				 file_write_all(file, (struct bytes){channel->plain, size}) < 0))
			return FAIL_ERRNO(error, "cannot unpack it in SlurmdSpoolDir");
	}
	return FAIL(error, EKEYREJECTED,
		    "it is damaged, or this cluster did not write it for this user");
}

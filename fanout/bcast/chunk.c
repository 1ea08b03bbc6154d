/* Writing and reading chunks. */
#include "fanout/bcast/chunk.h"

#include <endian.h>
#include <string.h>

enum {
	WORTHWHILE_FRACTION = 8, /* of a chunk, which compression must save */
	LONGEST_PAUSE = 32,	 /* chunks */
};

struct header {
	uint64_t offset;
	uint32_t entry, size;
	uint8_t codec, zeros[7];
};

/* Returns 0 if the chunk is better sent as it is. */
static size_t try_compressing(struct compressor *compressor, struct bytes plain, uint8_t *packed)
{
	if (compressor->codec == CODEC_NONE)
		return 0;
	if (compressor->skips) {
		compressor->skips--;
		return 0;
	}
	size_t size = codec_compress(compressor->codec, plain, packed,
				     plain.size - plain.size / WORTHWHILE_FRACTION);

	compressor->skips = size ? 0 : compressor->pause;
	compressor->pause = size ? 0 : MIN(2 * compressor->pause + 1, LONGEST_PAUSE);
	return size;
}

void chunk_write(struct buffer *record, uint32_t entry, uint64_t offset, struct bytes plain,
		 struct compressor *compressor)
{
	struct header header = {htole64(offset), htole32(entry), htole32(plain.size), 0, {0}};
	uint8_t *start = buffer_reserve(record, sizeof(header) + plain.size);
	size_t packed = try_compressing(compressor, plain, start + sizeof(header));

	if (packed)
		header.codec = compressor->codec;
	else
		memcpy(start + sizeof(header), plain.data, plain.size);
	memcpy(start, &header, sizeof(header));
	buffer_commit(record, sizeof(header) + (packed ? packed : plain.size));
}

int chunk_read(struct bytes record, struct chunk *chunk)
{
	struct header header;

	if (record.size < sizeof(header))
		return -EBADMSG;
	memcpy(&header, record.data, sizeof(header));
	*chunk = (struct chunk){
		.offset = le64toh(header.offset),
		.entry = le32toh(header.entry),
		.size = le32toh(header.size),
		.codec = header.codec,
		.data = {record.data + sizeof(header), record.size - sizeof(header)},
	};
	if (header.codec >= CODECS || !chunk->size || chunk->size > CHUNK_LARGEST ||
	    (header.codec == CODEC_NONE && chunk->data.size != chunk->size))
		return -EBADMSG;
	return 0;
}

int chunk_expand(struct chunk *chunk, struct buffer *scratch, struct error *error)
{
	int result = codec_load(chunk->codec, error);

	if (result < 0 || chunk->codec == CODEC_NONE)
		return result;
	uint8_t *plain = buffer_reserve(scratch, chunk->size);

	if (!codec_expand(chunk->codec, chunk->data, plain, chunk->size))
		return FAIL(error, EBADMSG, "%s cannot expand a chunk", codec_name(chunk->codec));
	chunk->codec = CODEC_NONE;
	chunk->data = (struct bytes){plain, chunk->size};
	return 0;
}

/* The compression libraries behind one interface. */
#include "fanout/bcast/codec.h"

#include <lz4.h>
#include <zstd.h>

#include "base/library.h"

/* The quickest of the ordinary levels: the network is waiting. */
enum { ZSTD_LEVEL = 1 };

static struct {
	typeof(&LZ4_compress_default) compress;
	typeof(&LZ4_decompress_safe) expand;
} lz4;

static struct {
	typeof(&ZSTD_compressCCtx) compress;
	typeof(&ZSTD_decompress) expand;
	ZSTD_CCtx *context;
} zstd;

static void bind_lz4(void *library)
{
	lz4.compress = LIBRARY_FIND(library, LZ4_compress_default);
	lz4.expand = LIBRARY_FIND(library, LZ4_decompress_safe);
}

static void bind_zstd(void *library)
{
	zstd.compress = LIBRARY_FIND(library, ZSTD_compressCCtx);
	zstd.expand = LIBRARY_FIND(library, ZSTD_decompress);
	zstd.context = LIBRARY_FIND(library, ZSTD_createCCtx)();
}

static struct {
	const char *name, *file;
	void (*bind)(void *library);
	void *library;
} codecs[CODECS] = {
	[CODEC_NONE] = {"none", NULL, NULL, NULL},
	[CODEC_LZ4] = {"lz4", "liblz4.so.1", bind_lz4, NULL},
	[CODEC_ZSTD] = {"zstd", "libzstd.so.1", bind_zstd, NULL},
};

const char *codec_name(enum codec codec)
{
	return codecs[codec].name;
}

int codec_load(enum codec codec, struct error *error)
{
	if (codec == CODEC_NONE || codecs[codec].library)
		return 0;
	codecs[codec].library = dlopen(codecs[codec].file, RTLD_LAZY | RTLD_LOCAL);
	if (!codecs[codec].library)
		return FAIL(error, ELIBACC, "cannot use %s: %s", codec_name(codec), dlerror());
	codecs[codec].bind(codecs[codec].library);
	return 0;
}

size_t codec_compress(enum codec codec, struct bytes plain, uint8_t *packed, size_t room)
{
	if (codec == CODEC_LZ4)
		return lz4.compress((const char *)plain.data, (char *)packed, (int)plain.size,
				    (int)room);
	size_t size = zstd.compress(zstd.context, packed, room, plain.data, plain.size, ZSTD_LEVEL);

	return size <= room ? size : 0; /* its error codes are huge */
}

bool codec_expand(enum codec codec, struct bytes packed, uint8_t *plain, size_t size)
{
	if (codec == CODEC_LZ4)
		return lz4.expand((const char *)packed.data, (char *)plain, (int)packed.size,
				  (int)size) == (int)size;
	return zstd.expand(plain, size, packed.data, packed.size) == size;
}

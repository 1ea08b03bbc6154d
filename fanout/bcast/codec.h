/* Compression by liblz4 or libzstd, each loaded on first use. One thread at a time may call. */
#pragma once

#include "base/error.h"

/* The numbers travel in chunks. */
enum codec { CODEC_NONE, CODEC_LZ4, CODEC_ZSTD, CODECS };

const char *codec_name(enum codec codec);
/* The two below need this first. */
int codec_load(enum codec codec, struct error *error);

/* Returns the compressed size, or 0 if that would be more than `room`. */
size_t codec_compress(enum codec codec, struct bytes plain, uint8_t *packed, size_t room);
/* False unless it comes to exactly `size`. */
bool codec_expand(enum codec codec, struct bytes packed, uint8_t *plain, size_t size);

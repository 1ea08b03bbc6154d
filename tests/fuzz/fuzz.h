/* What the fuzz targets share. A target aborts if a parser breaks a promise. */
#pragma once

#include <assert.h>
#include <string.h>

#include "base/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Up to its first zero byte, for the caller to free. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
	return xstrndup(size ? (const char *)data : "", size);
}

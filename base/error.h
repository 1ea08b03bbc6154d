/*
 * The one error convention: a function returns a negative errno, and if a person will read about
 * the failure it also takes a `struct error *` and leaves a sentence there. Callers add context
 * on the way up. The pointer may be NULL where nobody reads.
 */
#pragma once

#include <errno.h>

#include "base/util.h"

struct error {
	char text[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF(2);
/* Puts "CONTEXT: " before what is there. */
void error_prefix(struct error *error, const char *format, ...) PRINTF(2);

/* `return FAIL(error, EINVAL, "...")` sets the sentence and yields -EINVAL. */
#define FAIL(error, code, ...) (error_set(error, __VA_ARGS__), -(code))

/* The same for a failed system call: it ends the sentence with ": " and errno's text. */
#define FAIL_ERRNO(error, ...)                    \
	({                                        \
		int code_ = errno;                \
		error_set(error, "%m");           \
		error_prefix(error, __VA_ARGS__); \
		code_ > 0 ? -code_ : -EIO;        \
	})

/*
 * Requests as tasks write them. There are three forms:
 *
 *   PMI-1          "cmd=put kvsname=K key=k value=v w\n"
 *   PMI-1's spawn  "mcmd=spawn\nnprocs=2\n...\nendcmd\n"
 *   PMI-2          "29    cmd=kvs-put;key=k;value=v;;w;"    (";;" stands for ";")
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum { PMI2_PREFIX_SIZE = 6 };

/* Points into the stream that it was read from, and is valid until that grows. */
struct pmi_request {
	const char *command;
	const char *fields, *end; /* "NAME\0VALUE\0" each */
};

/* Each takes a request off the stream: 1 if it did, 0 if none is whole yet, or -EPROTO. */
int pmi1_request_read(struct buffer *stream, struct pmi_request *request, struct error *error);
int pmi2_request_read(struct buffer *stream, struct pmi_request *request, struct error *error);

/* NULL if there is no such field. */
const char *pmi_request_field(const struct pmi_request *request, const char *name);
/* `fallback` if the field is absent or no number. */
int pmi_request_number(const struct pmi_request *request, const char *name, int fallback);
/* Fails with -EPROTO if the field is absent. */
int pmi_request_require(const struct pmi_request *request, const char *name, const char **value,
			struct error *error);

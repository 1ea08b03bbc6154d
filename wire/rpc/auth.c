/* munge credentials that carry a connection's key. */
#include "wire/rpc/auth.h"

#include <munge.h>
#include <string.h>

static void destroy_context(munge_ctx_t *context)
{
	if (*context)
		munge_ctx_destroy(*context);
}
#define AUTO_CONTEXT __attribute__((cleanup(destroy_context)))

static munge_ctx_t create_context(const char *munge_socket)
{
	munge_ctx_t context = munge_ctx_create();

	if (!context || (munge_socket &&
			 munge_ctx_set(context, MUNGE_OPT_SOCKET, munge_socket) != EMUNGE_SUCCESS))
		abort(); /* only for want of memory */
	return context;
}

static int explain(munge_ctx_t context, munge_err_t code, struct error *error)
{
	const char *detail = munge_ctx_strerror(context), *advice = "";

	if (!detail)
		detail = munge_strerror(code);
	if (code == EMUNGE_SOCKET || code == EMUNGE_TIMEOUT)
		return FAIL(error, ECONNREFUSED, "munge: %s%s", detail,
			    strstr(detail, "munged?") ? "" : " (is munged running?)");
	if (code == EMUNGE_CRED_INVALID)
		advice = " (do the hosts have the same munge key?)";
	else if (code == EMUNGE_CRED_EXPIRED || code == EMUNGE_CRED_REWOUND)
		advice = " (do the hosts' clocks agree?)";
	else if (code == EMUNGE_CRED_UNAUTHORIZED)
		advice = " (do the hosts agree on SlurmUser?)";
	return FAIL(error, EACCES, "munge: %s%s", detail, advice);
}

int auth_encode(const char *munge_socket, uid_t reader, const struct key *key, char **credential,
		struct error *error)
{
	AUTO_CONTEXT munge_ctx_t context = create_context(munge_socket);
	munge_err_t code = munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, reader);

	/* A munged that defaults to no cipher would show the key to the network. */
	if (code == EMUNGE_SUCCESS)
		code = munge_ctx_set(context, MUNGE_OPT_CIPHER_TYPE, MUNGE_CIPHER_AES128);
	if (code == EMUNGE_SUCCESS)
		code = munge_encode(credential, context, key->bytes, KEY_SIZE);
	return code == EMUNGE_SUCCESS ? 0 : explain(context, code, error);
}

int auth_decode(const char *munge_socket, const char *credential, struct key *key, uid_t *uid,
		gid_t *gid, struct error *error)
{
	AUTO_CONTEXT munge_ctx_t context = create_context(munge_socket);
	AUTO_FREE void *payload = NULL;
	int size = 0;
	uid_t reader = MUNGE_UID_ANY;
	munge_err_t code = munge_decode(credential, context, &payload, &size, uid, gid);

	if (code != EMUNGE_SUCCESS)
		return explain(context, code, error);
	/* Some other service's credential may be readable by anyone, payload and all. */
	munge_ctx_get(context, MUNGE_OPT_UID_RESTRICTION, &reader);
	if (size != KEY_SIZE || reader == (uid_t)MUNGE_UID_ANY)
		return FAIL(error, EACCES, "munge: the credential was not made for the controller");
	memcpy(key->bytes, payload, KEY_SIZE);
	return 0;
}

struct auth_seals auth_seals(const struct key *key)
{
	const Yh__Cipher cipher = YH__CIPHER__CIPHER_CHACHA20_POLY1305;

	return (struct auth_seals){
		.requests = {key_derive(key, "requests", (struct bytes){0}), cipher, 0},
		.replies = {key_derive(key, "replies", (struct bytes){0}), cipher, 0},
	};
}

void auth_salt_replies(struct auth_seals *seals, struct bytes salt)
{
	seals->replies.key = key_derive(&seals->replies.key, "salted", salt);
}

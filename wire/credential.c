/* Step credentials: signed with Ed25519, and holding the step's key wrapped for the nodes. */
#include "wire/credential.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "wire/message.h"

enum {
	WRAP_NONCE_SIZE = crypto_secretbox_NONCEBYTES,
	WRAPPED_SIZE = WRAP_NONCE_SIZE + crypto_secretbox_MACBYTES + KEY_SIZE,
};

_Static_assert(PUBLIC_KEY_SIZE == crypto_sign_PUBLICKEYBYTES &&
		       sizeof((struct issuer){0}.signing) == crypto_sign_SECRETKEYBYTES,
	       "the keys are Ed25519's");

void issuer_init(struct issuer *issuer, const struct key *secret)
{
	struct key seed = key_derive(secret, "signing", (struct bytes){0});

	issuer->shared.cluster = key_derive(secret, "cluster", (struct bytes){0});
	issuer->steps = key_derive(secret, "steps", (struct bytes){0});
	crypto_sign_seed_keypair(issuer->shared.public, issuer->signing, seed.bytes);
}

static struct key wrapping_key(const struct cluster_keys *keys)
{
	return key_derive(&keys->cluster, "wrapping", (struct bytes){0});
}

/* The time of issue tells apart steps whose job ids have come round again. */
static struct key derive_step_key(const struct issuer *issuer, const Yh__Credential *credential)
{
	const Yh__StepId *id = credential->id;
	AUTO_BUFFER struct buffer context = {0};

	buffer_printf(&context, "%d %u %u %u %u %lld", credential->purpose, id->job, id->run,
		      id->step, credential->identity->uid, (long long)credential->issued);
	return key_derive(&issuer->steps, "step", buffer_bytes(&context));
}

Yh__SignedCredential *credential_issue(const struct issuer *issuer,
				       const Yh__Credential *credential, struct key *step_key)
{
	struct key wrapping = wrapping_key(&issuer->shared);
	uint8_t wrapped[WRAPPED_SIZE], signature[crypto_sign_BYTES];
	Yh__Credential whole = *credential;
	Yh__SignedCredential issued = YH__SIGNED_CREDENTIAL__INIT;
	AUTO_BUFFER struct buffer packed = {0};

	*step_key = derive_step_key(issuer, credential);
	seal_random(wrapped, WRAP_NONCE_SIZE);
	crypto_secretbox_easy(wrapped + WRAP_NONCE_SIZE, step_key->bytes, KEY_SIZE, wrapped,
			      wrapping.bytes);
	whole.wrapped_key = (ProtobufCBinaryData){sizeof(wrapped), wrapped};
	message_pack(&whole, &packed);
	crypto_sign_detached(signature, NULL, buffer_data(&packed), buffer_size(&packed),
			     issuer->signing);
	issued.credential = bytes_field(buffer_bytes(&packed));
	issued.signature = (ProtobufCBinaryData){sizeof(signature), signature};
	return message_copy(&issued);
}

static bool unwrap(const struct cluster_keys *keys, struct bytes wrapped, struct key *step_key)
{
	struct key wrapping = wrapping_key(keys);

	return wrapped.size == WRAPPED_SIZE &&
	       crypto_secretbox_open_easy(step_key->bytes, wrapped.data + WRAP_NONCE_SIZE,
					  WRAPPED_SIZE - WRAP_NONCE_SIZE, wrapped.data,
					  wrapping.bytes) == 0;
}

int credential_open(const struct cluster_keys *keys, const Yh__SignedCredential *signed_credential,
		    Yh__Credential **credential, struct key *step_key, struct error *error)
{
	struct bytes packed = field_bytes(signed_credential->credential);
	struct bytes signature = field_bytes(signed_credential->signature);

	if (!packed.size || signature.size != crypto_sign_BYTES ||
	    crypto_sign_verify_detached(signature.data, packed.data, packed.size, keys->public) !=
		    0)
		return FAIL(error, EKEYREJECTED,
			    "the credential's signature is not the controller's");
	AUTO_MESSAGE Yh__Credential *opened = message_unpack(&yh__credential__descriptor, packed);

	if (!opened || !unwrap(keys, field_bytes(opened->wrapped_key), step_key))
		return FAIL(error, EBADMSG, "the credential is malformed");
	*credential = TAKE(opened);
	return 0;
}

const Yh__Share *credential_share(const Yh__Credential *credential, uint32_t place)
{
	static const Yh__Share nothing = YH__SHARE__INIT;

	for (size_t i = 0; i < credential->n_shares; i++) {
		if (place < credential->shares[i]->nodes)
			return credential->shares[i];
		place -= credential->shares[i]->nodes;
	}
	return &nothing;
}

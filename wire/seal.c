/* Symmetric keys on libsodium: BLAKE2b derives them, and either of two AEAD ciphers seals. */
#include "wire/seal.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <sodium.h>
#include <string.h>

#include "wire/fast_gcm.h"

_Static_assert(crypto_aead_aes256gcm_ABYTES == SEAL_TAG_SIZE &&
		       crypto_aead_chacha20poly1305_ietf_ABYTES == SEAL_TAG_SIZE,
	       "both ciphers have the same tag");

struct nonce {
	uint8_t bytes[12];
};

void seal_init(void)
{
	if (sodium_init() < 0)
		abort();
}

bool seal_has_cipher(Yh__Cipher cipher)
{
	if (cipher == YH__CIPHER__CIPHER_AES256_GCM)
		return crypto_aead_aes256gcm_is_available();
	return cipher == YH__CIPHER__CIPHER_CHACHA20_POLY1305;
}

void seal_random(void *data, size_t size)
{
	randombytes_buf(data, size);
}

int key_from_field(struct key *key, ProtobufCBinaryData field)
{
	if (field.len != KEY_SIZE)
		return -EINVAL;
	memcpy(key->bytes, field.data, KEY_SIZE);
	return 0;
}

struct key key_derive(const struct key *parent, const char *purpose, struct bytes context)
{
	crypto_generichash_state state;
	struct key key;

	crypto_generichash_init(&state, parent->bytes, KEY_SIZE, KEY_SIZE);
	crypto_generichash_update(&state, (const uint8_t *)purpose, strlen(purpose) + 1);
	if (context.size)
		crypto_generichash_update(&state, context.data, context.size);
	crypto_generichash_final(&state, key.bytes, KEY_SIZE);
	return key;
}

bool key_equals(const struct key *key, struct bytes other)
{
	return other.size == KEY_SIZE && sodium_memcmp(key->bytes, other.data, KEY_SIZE) == 0;
}

static struct nonce next_nonce(struct seal *seal)
{
	uint64_t count = htole64(seal->count++);
	struct nonce nonce = {0};

	memcpy(nonce.bytes, &count, sizeof(count));
	return nonce;
}

static bool is_aes(const struct seal *seal)
{
	return seal->cipher == YH__CIPHER__CIPHER_AES256_GCM;
}

void seal_close(struct seal *seal, struct bytes plain, struct bytes beside, uint8_t *sealed)
{
	struct nonce nonce = next_nonce(seal);
	typeof(&crypto_aead_aes256gcm_encrypt) encrypt =
		is_aes(seal) ? crypto_aead_aes256gcm_encrypt
			     : crypto_aead_chacha20poly1305_ietf_encrypt;

	assert(seal_has_cipher(seal->cipher));
	if (!is_aes(seal) || !fast_gcm_is_ready_for(plain.size))
		encrypt(sealed, NULL, plain.size ? plain.data : sealed, plain.size, beside.data,
			beside.size, NULL, nonce.bytes, seal->key.bytes);
	else if (!fast_gcm(true, seal->key.bytes, nonce.bytes, plain, beside, sealed,
			   sealed + plain.size))
		abort(); /* rather than send it unsealed */
}

int seal_open(struct seal *seal, struct bytes sealed, struct bytes beside, uint8_t *plain)
{
	struct nonce nonce = next_nonce(seal);
	typeof(&crypto_aead_aes256gcm_decrypt) decrypt =
		is_aes(seal) ? crypto_aead_aes256gcm_decrypt
			     : crypto_aead_chacha20poly1305_ietf_decrypt;
	bool genuine;

	if (sealed.size < SEAL_TAG_SIZE || !seal_has_cipher(seal->cipher))
		return -EBADMSG;
	struct bytes text = {sealed.data, sealed.size - SEAL_TAG_SIZE};

	if (is_aes(seal) && fast_gcm_is_ready_for(text.size))
		genuine = fast_gcm(false, seal->key.bytes, nonce.bytes, text, beside, plain,
				   (uint8_t *)text.data + text.size);
	else
		genuine = decrypt(plain, NULL, NULL, sealed.data, sealed.size, beside.data,
				  beside.size, nonce.bytes, seal->key.bytes) == 0;
	return genuine ? 0 : -EBADMSG;
}

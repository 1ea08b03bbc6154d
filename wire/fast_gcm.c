/* OpenSSL's AES-256-GCM, loaded on demand. */
#include "wire/fast_gcm.h"

#include <openssl/evp.h>

#include "base/library.h"
#include "base/log.h"

#define SMALLEST_RECORD (8 * KIB)
/* What libsodium loses on this much is what loading costs. */
#define WORTHWHILE (8 * MIB)
enum { TAG_SIZE = 16 };

static struct {
	size_t seen;
	EVP_CIPHER_CTX *context;
	typeof(&EVP_CipherInit_ex) init;
	typeof(&EVP_CipherUpdate) update;
	typeof(&EVP_CipherFinal_ex) final;
	typeof(&EVP_CIPHER_CTX_ctrl) control;
} openssl;

static void load(void)
{
	void *library = dlopen("libcrypto.so.3", RTLD_LAZY | RTLD_LOCAL);

	if (!library) {
		log_verbose("sealing with libsodium: %s", dlerror());
		return;
	}
	openssl.init = LIBRARY_FIND(library, EVP_CipherInit_ex);
	openssl.update = LIBRARY_FIND(library, EVP_CipherUpdate);
	openssl.final = LIBRARY_FIND(library, EVP_CipherFinal_ex);
	openssl.control = LIBRARY_FIND(library, EVP_CIPHER_CTX_ctrl);
	EVP_CIPHER_CTX *context = LIBRARY_FIND(library, EVP_CIPHER_CTX_new)();

	if (context &&
	    openssl.init(context, LIBRARY_FIND(library, EVP_aes_256_gcm)(), NULL, NULL, NULL, 1))
		openssl.context = context;
}

void fast_gcm_expect(uint64_t size)
{
	if (openssl.seen < WORTHWHILE && size >= WORTHWHILE)
		openssl.seen = WORTHWHILE - 1;
}

bool fast_gcm_is_ready_for(size_t size)
{
	if (size < SMALLEST_RECORD)
		return false;
	if (openssl.seen < WORTHWHILE && (openssl.seen += size) >= WORTHWHILE)
		load();
	return openssl.context;
}

bool fast_gcm(bool encrypt, const uint8_t *key, const uint8_t *nonce, struct bytes in,
	      struct bytes beside, uint8_t *out, uint8_t *tag)
{
	EVP_CIPHER_CTX *context = openssl.context;
	int written;

	return openssl.init(context, NULL, NULL, key, nonce, encrypt) &&
	       (!beside.size ||
		openssl.update(context, NULL, &written, beside.data, (int)beside.size)) &&
	       openssl.update(context, out, &written, in.data, (int)in.size) &&
	       (encrypt || openssl.control(context, EVP_CTRL_GCM_SET_TAG, TAG_SIZE, tag)) &&
	       openssl.final(context, out + written, &written) &&
	       (!encrypt || openssl.control(context, EVP_CTRL_GCM_GET_TAG, TAG_SIZE, tag));
}

/* Frames: their limits, and what sealing refuses. */
#include <string.h>

#include "tests/unit/unit.h"
#include "wire/fast_gcm.h"
#include "wire/frame.h"
#include "wire/proto/control.pb-c.h"

static struct seal fresh_seal(Yh__Cipher cipher)
{
	return (struct seal){.key = {{7}}, .cipher = cipher};
}

static struct seal chacha(void)
{
	return fresh_seal(YH__CIPHER__CIPHER_CHACHA20_POLY1305);
}

static void write_frame(struct buffer *bytes, struct seal *seal, const char *body)
{
	Yh__Locate message = YH__LOCATE__INIT;

	message.nodes = "cn[0-3]";
	frame_write(bytes, seal, &message, (struct bytes){(const uint8_t *)body, strlen(body)});
}

static bool opens(struct buffer *bytes, struct seal *seal)
{
	struct frame frame;

	if (frame_take(bytes, KIB, &frame) != 1)
		return false;
	AUTO_MESSAGE Yh__Locate *message = frame_open(&frame, seal, &yh__locate__descriptor);

	return message && !strcmp(message->nodes, "cn[0-3]");
}

TEST(a_frame_is_not_taken_until_its_last_byte_has_come)
{
	AUTO_BUFFER struct buffer whole = {0}, input = {0};
	struct frame frame;

	write_frame(&whole, NULL, "bulk");
	for (size_t i = 0; i < buffer_size(&whole); i++) {
		assert_int_equal(frame_take(&input, KIB, &frame), 0);
		buffer_append(&input, buffer_data(&whole) + i, 1);
	}
	assert_int_equal(frame_take(&input, KIB, &frame), 1);
	assert_int_equal(frame.body.size, 4);
	assert_memory_equal(frame.body.data, "bulk", 4);
	assert_int_equal(buffer_size(&input), 0);
}

TEST(an_oversized_frame_is_refused_on_its_header_alone)
{
	static const uint8_t headers[][FRAME_HEADER_SIZE] = {
		{0, 0, 4, 1, 0, 0, 0, 0},
		{0, 0, 4, 0, 0, 0, 0, 1},
		{0xff, 0xff, 0xff, 0xff, 0x80, 0, 0, 2}, /* whose sum would wrap in 32 bits */
	};
	struct frame frame;

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		AUTO_BUFFER struct buffer input = {0};

		buffer_append(&input, headers[i], FRAME_HEADER_SIZE);
		assert_int_equal(frame_take(&input, KIB, &frame), -EMSGSIZE);
	}
}

TEST(a_truncated_message_does_not_open)
{
	AUTO_BUFFER struct buffer bytes = {0};

	write_frame(&bytes, NULL, "");
	buffer_data(&bytes)[3]--;
	assert_false(opens(&bytes, NULL));
}

TEST(a_sealed_frame_hides_its_message_and_opens_under_either_cipher)
{
	static const Yh__Cipher ciphers[] = {YH__CIPHER__CIPHER_CHACHA20_POLY1305,
					     YH__CIPHER__CIPHER_AES256_GCM};

	for (size_t i = 0; i < ARRAY_SIZE(ciphers); i++) {
		struct seal sender = fresh_seal(ciphers[i]), receiver = sender;
		AUTO_BUFFER struct buffer bytes = {0};

		if (!seal_has_cipher(ciphers[i]))
			skip(); /* this processor has no AES */
		write_frame(&bytes, &sender, "");
		assert_null(memmem(buffer_data(&bytes), buffer_size(&bytes), "cn[", 3));
		assert_true(opens(&bytes, &receiver));
	}
}

TEST(long_records_are_sealed_alike_before_and_after_openssl_is_loaded)
{
	const struct seal fresh = fresh_seal(YH__CIPHER__CIPHER_AES256_GCM);
	const struct bytes beside = {(const uint8_t *)"header", 6};
	AUTO_FREE uint8_t *plain = xcalloc(MIB, 1), *first = xmalloc(2 * MIB),
			  *later = xmalloc(2 * MIB);
	struct seal seal = fresh;

	if (!seal_has_cipher(seal.cipher))
		skip(); /* this processor has no AES */
	seal_close(&seal, (struct bytes){plain, MIB}, beside, first);
	assert_true(fast_gcm_is_ready_for(100 * MIB));
	seal = fresh;
	seal_close(&seal, (struct bytes){plain, MIB}, beside, later);
	assert_int_equal(memcmp(first, later, MIB + SEAL_TAG_SIZE), 0);
	seal = fresh;
	assert_int_equal(
		seal_open(&seal, (struct bytes){first, MIB + SEAL_TAG_SIZE}, beside, first), 0);
	assert_int_equal(memcmp(first, plain, MIB), 0);
	later[1000] ^= 1;
	seal = fresh;
	assert_int_equal(
		seal_open(&seal, (struct bytes){later, MIB + SEAL_TAG_SIZE}, beside, later),
		-EBADMSG);
}

TEST(changing_any_bit_of_a_sealed_frame_is_noticed)
{
	for (size_t bit = 0, size = 1; bit < 8 * size; bit++) {
		struct seal sender = chacha(), receiver = chacha();
		AUTO_BUFFER struct buffer bytes = {0};

		write_frame(&bytes, &sender, "");
		size = buffer_size(&bytes);
		buffer_append(&bytes, (uint8_t[KIB]){0}, KIB); /* for a header that claims more */
		buffer_data(&bytes)[bit / 8] ^= 1 << bit % 8;
		assert_false(opens(&bytes, &receiver));
	}
}

TEST(a_repeated_frame_does_not_open)
{
	struct seal sender = chacha(), replayer = chacha(), receiver = chacha();
	AUTO_BUFFER struct buffer bytes = {0};

	write_frame(&bytes, &sender, "");
	write_frame(&bytes, &replayer, "");
	assert_true(opens(&bytes, &receiver));
	assert_false(opens(&bytes, &receiver));
}

TEST(a_plain_frame_does_not_pass_for_a_sealed_one)
{
	struct seal receiver = chacha();
	AUTO_BUFFER struct buffer bytes = {0};

	write_frame(&bytes, NULL, "");
	assert_false(opens(&bytes, &receiver));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_is_not_taken_until_its_last_byte_has_come),
		cmocka_unit_test(an_oversized_frame_is_refused_on_its_header_alone),
		cmocka_unit_test(a_truncated_message_does_not_open),
		cmocka_unit_test(a_sealed_frame_hides_its_message_and_opens_under_either_cipher),
		cmocka_unit_test(long_records_are_sealed_alike_before_and_after_openssl_is_loaded),
		cmocka_unit_test(changing_any_bit_of_a_sealed_frame_is_noticed),
		cmocka_unit_test(a_repeated_frame_does_not_open),
		cmocka_unit_test(a_plain_frame_does_not_pass_for_a_sealed_one),
	};

	seal_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

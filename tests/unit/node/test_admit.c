/* Each check of a step's credential, with what it refuses; and the ledger behind "once". */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "node/daemon/steps/admit.h"
#include "tests/unit/unit.h"
#include "wire/message.h"

#define ISSUED (1000 * SECOND)
#define LIFETIME (120 * SECOND)

/* A node, and a launch that it admits until a test spoils something. */
static struct {
	char directory[32], *path;
	struct issuer issuer;
	struct ledger *ledger;
	struct gate gate;
	Yh__StepId id;
	Yh__Identity identity;
	Yh__Credential credential;
	Yh__Opening opening;
	struct key key, proof;
	int64_t now;
} scene;

static void restart_node(void)
{
	ledger_destroy(scene.ledger);
	assert_int_equal(ledger_open(scene.path, &scene.ledger, NULL), 0);
	scene.gate.ledger = scene.ledger;
}

static void prove(void)
{
	scene.proof = opening_proof(&scene.opening, &scene.key);
	scene.opening.proof = (ProtobufCBinaryData){KEY_SIZE, scene.proof.bytes};
}

static void issue(void)
{
	message_free(scene.opening.credential);
	scene.opening.credential = credential_issue(&scene.issuer, &scene.credential, &scene.key);
	prove();
}

static void describe_launch(void)
{
	static uint32_t two_each[] = {2, 2};
	static uint8_t random[OPENING_RANDOM_SIZE];

	yh__step_id__init(&scene.id);
	scene.id.job = 7;
	yh__identity__init(&scene.identity);
	scene.identity.user = "user";
	yh__credential__init(&scene.credential);
	scene.credential.epoch = 3;
	scene.credential.id = &scene.id;
	scene.credential.identity = &scene.identity;
	scene.credential.nodes = "cn[0-1]";
	scene.credential.tasks_per_node = scene.credential.cpus_per_node = two_each;
	scene.credential.n_tasks_per_node = scene.credential.n_cpus_per_node = 2;
	scene.credential.issued = ISSUED;
	scene.credential.expires = ISSUED + LIFETIME;
	yh__opening__init(&scene.opening);
	scene.opening.version = WIRE_VERSION;
	scene.opening.node = "cn1";
	scene.opening.random = (ProtobufCBinaryData){sizeof(random), random};
}

static int set_up(void **state UNUSED)
{
	memset(&scene, 0, sizeof(scene));
	snprintf(scene.directory, sizeof(scene.directory), "/tmp/yhrm-ledger-XXXXXX");
	assert_non_null(mkdtemp(scene.directory));
	scene.path = xasprintf("%s/ledger", scene.directory);
	issuer_init(&scene.issuer, &(struct key){{1}});
	scene.gate = (struct gate){.node = "cn1", .keys = scene.issuer.shared, .epoch = 3};
	scene.now = ISSUED + SECOND;
	restart_node();
	describe_launch();
	issue();
	return 0;
}

static int tear_down(void **state UNUSED)
{
	message_free(scene.opening.credential);
	ledger_destroy(scene.ledger);
	unlink(scene.path);
	free(scene.path);
	return rmdir(scene.directory);
}

static int admit(struct error *error)
{
	AUTO_MESSAGE Yh__Credential *credential = NULL;
	struct key key;
	int result = admit_caller(&scene.gate, &scene.opening, scene.now, &credential, &key, error);

	if (result < 0)
		return result;
	assert_memory_equal(&key, &scene.key, sizeof(key));
	return admit_start(&scene.gate, credential, scene.now, error);
}

static void assert_refused(const char *cause)
{
	struct error error;

	assert_true(admit(&error) < 0);
	if (!strstr(error.text, cause))
		fail_msg("\"%s\" does not say \"%s\"", error.text, cause);
}

static Yh__LedgerEntry entry_for(uint32_t job)
{
	Yh__LedgerEntry entry = YH__LEDGER_ENTRY__INIT;

	entry.issuer = gate_issuer(&scene.gate);
	entry.job = job;
	entry.expires = scene.now + LIFETIME;
	return entry;
}

static void record_start(uint32_t job)
{
	Yh__LedgerEntry entry = entry_for(job);

	MESSAGE_SET(&entry, step, 0);
	MESSAGE_SET(&entry, slot, job);
	assert_int_equal(ledger_add(scene.ledger, &entry, scene.now, NULL), 0);
}

TEST(a_good_credential_is_admitted_and_does_not_show_its_key)
{
	ProtobufCBinaryData packed = scene.opening.credential->credential;

	assert_int_equal(admit(NULL), 0);
	assert_null(memmem(packed.data, packed.len, scene.key.bytes, KEY_SIZE));
}

TEST(a_credential_altered_anywhere_is_refused)
{
	ProtobufCBinaryData packed = scene.opening.credential->credential;

	for (size_t i = 0; i < packed.len; i++) {
		packed.data[i] ^= 1;
		assert_refused("signature");
		packed.data[i] ^= 1;
	}
}

TEST(another_controllers_credential_is_refused)
{
	issuer_init(&scene.issuer, &(struct key){{2}});
	issue();
	assert_refused("signature");
}

TEST(a_credential_for_another_purpose_is_refused)
{
	scene.credential.purpose = YH__CREDENTIAL__PURPOSE__ATTACH;
	issue();
	assert_refused("not for starting tasks");
}

TEST(a_credential_for_other_nodes_is_refused)
{
	scene.credential.nodes = "cn[10-11]";
	issue();
	assert_refused("other nodes");
}

TEST(a_credential_without_its_key_is_refused)
{
	scene.key.bytes[0] ^= 1;
	prove();
	assert_refused("does not have the key");
}

TEST(a_proof_made_for_another_node_is_refused)
{
	scene.opening.node = "cn0";
	prove();
	scene.opening.node = "cn1";
	assert_refused("does not have the key");
}

TEST(another_protocol_version_is_refused)
{
	scene.opening.version++;
	assert_refused("protocol version");
}

TEST(a_replaced_controllers_credential_is_refused)
{
	scene.gate.epoch++;
	assert_refused("replaced");
}

TEST(an_expired_credential_is_refused)
{
	scene.now = ISSUED + LIFETIME + 1;
	assert_refused("expired");
}

TEST(a_credential_from_the_future_is_refused)
{
	scene.now = ISSUED - LIFETIME - 1;
	assert_refused("clock is behind");
}

TEST(a_credential_older_than_the_boot_is_refused)
{
	scene.gate.booted = ISSUED + 1;
	assert_refused("rebooted");
}

TEST(a_credential_starts_its_step_once_even_across_a_restart)
{
	record_start(7);
	assert_refused("already run");
	restart_node();
	assert_refused("already run");
	scene.id.step = 1;
	issue();
	assert_int_equal(admit(NULL), 0);
}

TEST(a_revocation_may_come_before_the_launch)
{
	Yh__LedgerEntry whole_job = entry_for(7);

	assert_int_equal(ledger_add(scene.ledger, &whole_job, scene.now, NULL), 0);
	restart_node();
	assert_refused("revoked");
	scene.id.run = 1;
	issue();
	assert_int_equal(admit(NULL), 0);
}

TEST(a_torn_ledger_keeps_its_whole_entries_and_takes_more)
{
	struct stat status;

	record_start(7);
	record_start(8);
	assert_int_equal(stat(scene.path, &status), 0);
	assert_int_equal(truncate(scene.path, status.st_size - 3), 0);
	restart_node();
	record_start(9);
	restart_node();
	assert_refused("already run");
	scene.id.job = 9;
	issue();
	assert_refused("already run");
}

TEST(the_ledger_forgets_what_has_expired_unless_it_still_runs)
{
	struct stat status;

	record_start(7);
	for (uint32_t job = 100; job < 5000; job++) {
		scene.now += 10 * SECOND;
		record_start(job);
		ledger_let_go(scene.ledger, job);
	}
	assert_int_equal(stat(scene.path, &status), 0);
	assert_in_range(status.st_size, 1, 16 * KIB);
	restart_node();
	assert_non_null(ledger_hold(scene.ledger, 7));
	assert_null(ledger_hold(scene.ledger, 100));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(
			a_good_credential_is_admitted_and_does_not_show_its_key, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_credential_altered_anywhere_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(another_controllers_credential_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_credential_for_another_purpose_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_credential_for_other_nodes_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_credential_without_its_key_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_proof_made_for_another_node_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(another_protocol_version_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_replaced_controllers_credential_is_refused,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(an_expired_credential_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_credential_from_the_future_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_credential_older_than_the_boot_is_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			a_credential_starts_its_step_once_even_across_a_restart, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_revocation_may_come_before_the_launch, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			a_torn_ledger_keeps_its_whole_entries_and_takes_more, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			the_ledger_forgets_what_has_expired_unless_it_still_runs, set_up,
			tear_down),
	};

	seal_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

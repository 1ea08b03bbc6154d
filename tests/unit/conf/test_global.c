/* Cluster-wide keys, what is said of those that have no effect, and what a command loads. */
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/log.h"
#include "conf/keys/global.h"
#include "tests/unit/conf/site.h"

static void keys_not_given_have_defaults(void **state)
{
	const struct conf *conf = site_accepts(*state, "SlurmdSpoolDir=\n" REST, "");

	assert_string_equal(conf->controller_address, "head");
	assert_int_equal(conf->controller_port, 6817);
	assert_int_equal(conf->tree_width, 16);
	assert_int_equal(conf->max_tasks_per_node, 512);
	assert_int_equal(conf->credential_lifetime, 120);
	assert_int_equal(conf->node_log_level, LOG_LEVEL_INFO);
	assert_string_equal(conf->spool_directory, "/var/spool/yhd");
	assert_null(conf->munge_socket);
	assert_true(conf->consumable_memory && !conf->whole_nodes);
}

static void the_controller_is_named_in_either_way(void **state)
{
	struct site *site = *state;

	assert_int_equal(
		site_load(site, CONF_COMMAND, "ControlAddr=10.0.0.1\nControlMachine=old\n"), 0);
	assert_string_equal(site->conf->controller_host, "old");
	assert_string_equal(site->conf->controller_address, "10.0.0.1");
	site_accepts(site, "SlurmctldHost=new(fd00::1)\n" REST, "");
	assert_string_equal(site->conf->backup_address, "head");
	assert_string_equal(site->conf->controller_host, "new");
	assert_string_equal(site->conf->controller_address, "fd00::1");
	site_accepts(site, REST "BackupController=spare BackupAddr=10.0.0.2\n", "");
	assert_string_equal(site->conf->backup_host, "spare");
	assert_string_equal(site->conf->backup_address, "10.0.0.2");
	site_refuses(site, "SlurmctldHost=new(a\n" REST,
		     "error: slurm.conf:1: SlurmctldHost: \"new(a\" is neither NAME nor "
		     "NAME(ADDRESS)\n");
	assert_int_equal(site_load(site, CONF_COMMAND, ""), -EINVAL);
	assert_non_null(strstr(site->error.text, "no controller is named"));
}

static void lists_of_options_set_their_fields(void **state)
{
	const struct conf *conf = site_accepts(
		*state,
		"AuthInfo=cred_expire=5,socket=/run/m\n"
		"CommunicationParameters=noinaddrany,EnableIPv6\n"
		"SelectType=select/linear SelectTypeParams=CR_CPU\n"
		"SlurmctldDebug=debug2 SlurmdDebug=2\n" REST,
		"warning: slurm.conf:2: CommunicationParameters=EnableIPv6 is not implemented\n");

	assert_int_equal(conf->credential_lifetime, 5);
	assert_string_equal(conf->munge_socket, "/run/m");
	assert_true(conf->node_binds_address && !conf->controller_binds_address);
	assert_true(conf->whole_nodes && !conf->consumable_memory);
	assert_int_equal(conf->controller_log_level, LOG_LEVEL_DEBUG + 1);
	assert_int_equal(conf->node_log_level, LOG_LEVEL_ERROR);
}

static void nothing_is_ignored_silently(void **state)
{
	site_accepts(*state,
		     "HashPlugin=hash/k12\n"
		     "JobCompPass=secret\n"
		     "AuthType=auth/none\n"
		     "SwitchType=switch/none\n"
		     "NodName=cn1\n"
		     "KillWait=1 KillWait=2\n" REST,
		     "note: slurm.conf:1: HashPlugin has no meaning here: this is built in, not "
		     "loaded as a plugin\n"
		     "warning: slurm.conf:2: JobCompPass is not implemented\n"
		     "warning: slurm.conf:3: AuthType=auth/none is not implemented\n"
		     "warning: slurm.conf:5: unknown key \"NodName\" is ignored; did you mean "
		     "NodeName?\n"
		     "warning: slurm.conf:6: KillWait is given again; the last value counts\n");
}

static void every_error_is_heard_and_the_first_returned(void **state)
{
	struct site *site = *state;

	site_refuses(
		site, "TreeWidth=0\nSlurmdPort=68l8\nKillWait=1 NodeName=a\n" REST,
		"error: slurm.conf:1: TreeWidth: \"0\" is not a whole number from 1 to 65535\n"
		"error: slurm.conf:2: SlurmdPort: \"68l8\" is not a whole number from 1 to 65535\n"
		"error: slurm.conf:3: NodeName: it must be the first key on its line\n");
	assert_non_null(strstr(site->error.text, "slurm.conf:1: TreeWidth"));
}

static void a_command_minds_only_what_it_uses(void **state)
{
	struct site *site = *state;

	assert_int_equal(
		site_load(site, CONF_COMMAND,
			  "NodeName=cn[ \\\nTreeWidth=0\nFirstJobId=x\nTypo=1\nTreeWidth=4\n" REST),
		0);
	assert_string_equal(buffer_text(&site->heard), "");
	assert_int_equal(site->conf->tree_width, 4);
	assert_int_equal(site->conf->node_count, 0);
	assert_int_equal(conf_find_node(site->conf, "zz"), -ENOENT);
	assert_int_equal(site_load(site, CONF_COMMAND, "SlurmctldPort=x\n" REST), -EINVAL);
}

static void the_environment_names_the_file(void **state UNUSED)
{
	AUTO(conf) conf = NULL;

	setenv("SLURM_CONF", "other.conf", true);
	assert_int_equal(conf_load(NULL, CONF_COMMAND, NULL, &conf, NULL), -ENOENT);
	site_write("other.conf", REST);
	assert_int_equal(conf_load(NULL, CONF_COMMAND, NULL, &conf, NULL), 0);
	assert_int_equal(conf->path[0], '/');
}

static void daemon_users_are_found_only_when_asked_for(void **state)
{
	struct error error;
	uid_t uid;

	assert_int_equal(conf_controller_uid(site_accepts(*state, REST, ""), &uid, NULL), 0);
	assert_int_equal(uid, geteuid());
	const struct conf *conf =
		site_accepts(*state, "SlurmUser=no-such-user SlurmdUser=4242\n" REST, "");

	assert_int_equal(conf_node_uid(conf, &uid, NULL), 0);
	assert_int_equal(uid, 4242);
	assert_true(conf_controller_uid(conf, &uid, &error) < 0);
	assert_non_null(strstr(error.text, "SlurmUser=no-such-user"));
}

static void no_key_has_two_rows(void **state UNUSED)
{
	for (size_t i = 0; i < global_keys.count; i++)
		for (size_t j = 0; j < i; j++)
			assert_true(strcasecmp(global_keys.keys[i].name, global_keys.keys[j].name));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SITE_TEST(keys_not_given_have_defaults),
		SITE_TEST(the_controller_is_named_in_either_way),
		SITE_TEST(lists_of_options_set_their_fields),
		SITE_TEST(nothing_is_ignored_silently),
		SITE_TEST(every_error_is_heard_and_the_first_returned),
		SITE_TEST(a_command_minds_only_what_it_uses),
		SITE_TEST(the_environment_names_the_file),
		SITE_TEST(daemon_users_are_found_only_when_asked_for),
		SITE_TEST(no_key_has_two_rows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

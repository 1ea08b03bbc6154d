/*
 * A PAM module that lets a user in only while they have a job on this node. It runs inside
 * sshd, so it leaves all the work to yhadopt, and passes on what that says.
 */
#include <pwd.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <security/pam_modutil.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "base/program.h"
#include "base/text/strings.h"

/* Its own is program=PATH. Any other is one of yhadopt's long options, without the dashes. */
static void describe_call(const char *user, int argc, const char **argv, struct strings *arguments)
{
	static const char own[] = "program=";
	const char *program = YH_PROGRAM_DIRECTORY "/yhadopt";

	for (int i = 0; i < argc; i++)
		if (strncmp(argv[i], own, strlen(own)) == 0)
			program = argv[i] + strlen(own);
	strings_add(arguments, xstrdup(program));
	for (int i = 0; i < argc; i++)
		if (strncmp(argv[i], own, strlen(own)) != 0)
			strings_add(arguments, xasprintf("--%s", argv[i]));
	strings_add(arguments, xasprintf("--user=%s", user));
	strings_add(arguments, xasprintf("--pid=%d", getpid()));
}

static int ask(const struct strings *arguments, struct error *error)
{
	static char *const environment[] = {"PATH=/usr/bin:/bin", NULL};
	AUTO_CLOSE int answer = memfd_create("answer", MFD_CLOEXEC);
	int status = -1;
	pid_t pid;
	int result = program_start(&(struct program){arguments->items, environment, "/", NULL},
				   answer, &pid, error);

	if (result < 0)
		return result;
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid && status == 0)
		return 0;
	*error = (struct error){0};
	if (pread(answer, error->text, sizeof(error->text) - 1, 0) <= 0)
		error_set(error, "%s has failed: check this module's line in /etc/pam.d",
			  arguments->items[0]);
	*strchrnul(error->text, '\n') = '\0';
	return -EACCES;
}

/* Root gets in whatever is broken. */
static int admit(pam_handle_t *pamh, int flags, int argc, const char **argv)
{
	AUTO_STRINGS struct strings arguments = {0};
	const char *user = NULL;
	struct error error;

	if (pam_get_user(pamh, &user, NULL) != PAM_SUCCESS || !user)
		return PAM_USER_UNKNOWN;
	const struct passwd *account = pam_modutil_getpwnam(pamh, user);

	if (!account)
		return PAM_USER_UNKNOWN;
	if (account->pw_uid == 0)
		return PAM_SUCCESS;
	describe_call(user, argc, argv, &arguments);
	if (ask(&arguments, &error) == 0)
		return PAM_SUCCESS;
	pam_syslog(pamh, LOG_NOTICE, "denied %s: %s", user, error.text);
	if (!(flags & PAM_SILENT))
		pam_error(pamh, "Access denied: %s", error.text);
	return PAM_PERM_DENIED;
}

#pragma GCC visibility push(default)

int pam_sm_acct_mgmt(pam_handle_t *pamh, int flags, int argc, const char **argv)
{
	return admit(pamh, flags, argc, argv);
}

/* After keyboard-interactive authentication, sshd has run the above in a process that has gone. */
int pam_sm_open_session(pam_handle_t *pamh, int flags, int argc, const char **argv)
{
	return admit(pamh, flags, argc, argv) == PAM_SUCCESS ? PAM_SUCCESS : PAM_SESSION_ERR;
}

int pam_sm_close_session(pam_handle_t *pamh UNUSED, int flags UNUSED, int argc UNUSED,
			 const char **argv UNUSED)
{
	return PAM_SUCCESS;
}

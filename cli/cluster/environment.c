/* Sets the same variables in two ways: by a shell script, and directly. */
#include "cli/cluster/environment.h"

#include <string.h>

#include "base/file.h"
#include "cli/cluster/network.h"

/* The ids of a job on some other cluster would mislead yhrun. */
static const char *const foreign[] = {"SLURM_JOB_ID", "SLURM_JOBID"};

/* A shell cannot move itself into another namespace. */
static const char network_hint[] =
	"[ /proc/self/ns/net -ef \"$YHCLUSTER_DIR/" NETWORK_FILE "\" ] ||\n"
	"\techo 'This cluster has its own network. Reach it with: yhcluster enter [COMMAND...]' "
	">&2\n";

static char *program_folders(void)
{
	AUTO_FREE char *links = file_beside_program("slurm");

	return xasprintf("%.*s:%s", (int)(strlen(links) - strlen("/slurm")), links, links);
}

static void append_quoted(struct buffer *script, const char *text)
{
	buffer_append_text(script, "'");
	for (; *text; text++) {
		if (*text == '\'')
			buffer_append_text(script, "'\\''");
		else
			buffer_append(script, text, 1);
	}
	buffer_append_text(script, "'");
}

int environment_write(const struct cluster *cluster, bool has_network, struct error *error)
{
	AUTO_FREE char *folders = program_folders();
	AUTO_BUFFER struct buffer script = {0};

	buffer_append_text(&script, "export YHCLUSTER_DIR=");
	append_quoted(&script, cluster->path);
	buffer_append_text(&script,
			   "\nexport SLURM_CONF=\"$YHCLUSTER_DIR/slurm.conf\"\nexport PATH=");
	append_quoted(&script, folders);
	buffer_append_text(&script, "\"${PATH:+:$PATH}\"\n");
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++)
		buffer_printf(&script, "unset %s\n", foreign[i]);
	if (has_network)
		buffer_append_text(&script, network_hint);
	return cluster_write(cluster, "env", buffer_bytes(&script), 0644, error);
}

void environment_adopt(const char *directory)
{
	const char *old_path = getenv("PATH") ?: "/usr/bin:/bin";
	AUTO_FREE char *folders = program_folders();
	AUTO_FREE char *path = xasprintf("%s%s%s", folders, *old_path ? ":" : "", old_path);
	AUTO_FREE char *conf = xasprintf("%s/slurm.conf", directory);

	setenv("YHCLUSTER_DIR", directory, true);
	setenv("SLURM_CONF", conf, true);
	setenv("PATH", path, true);
	for (size_t i = 0; i < ARRAY_SIZE(foreign); i++)
		unsetenv(foreign[i]);
}

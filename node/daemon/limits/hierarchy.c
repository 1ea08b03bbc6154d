/* libcgroup finds the v1 hierarchies, and is then unloaded: its tables take half a megabyte. */
#include "node/daemon/limits/hierarchy.h"

#include <fcntl.h>
#include <libcgroup.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/library.h"
#include "base/log.h"
#include "node/cgroup.h"

static const char *const names[CONTROLLERS] = {"memory", "cpuset", "devices"};

int hierarchy_put(const char *path, const char *file, const char *format, ...)
{
	AUTO_FREE char *name = xasprintf("%s/%s", path, file);
	AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);

	va_end(arguments);
	return length < 0 ? -ENOMEM : file_put(AT_FDCWD, name, text);
}

char *hierarchy_get(const char *path, const char *file)
{
	AUTO_FREE char *name = xasprintf("%s/%s", path, file);
	struct buffer text = {0};

	file_read(AT_FDCWD, name, MIB, &text);
	return buffer_take_text(&text);
}

/* The node's home, if that controller is on v1 and we may make groups there. */
static char *find_own_v1_group(void *library, const char *controller, const char *home)
{
	AUTO_FREE char *mount = NULL, *inner = NULL;

	if (LIBRARY_FIND(library, cgroup_get_subsys_mount_point)(controller, &mount) != 0)
		return NULL;
	AUTO_FREE char *only_on_v1 = xasprintf("%s/tasks", mount);

	if (access(only_on_v1, F_OK) < 0 ||
	    LIBRARY_FIND(library, cgroup_get_current_controller_path)(getpid(), controller,
								      &inner) != 0)
		return NULL;
	AUTO_FREE char *chosen = home ? xasprintf("%s%s", mount, home) : NULL;
	AUTO_FREE char *own = xasprintf("%s%s", mount, strcmp(inner, "/") == 0 ? "" : inner);

	if (chosen && access(chosen, W_OK) == 0) /* systemd makes none for cpuset */
		return TAKE(chosen);
	return access(own, W_OK) == 0 ? TAKE(own) : NULL;
}

/* A group that is still there has jobs in it, even if yhd was restarted from somewhere else. */
static char *choose_v1_group(void *library, const char *controller, const char *home,
			     const char *node)
{
	AUTO_FREE char *link = xasprintf("cgroup-%s", controller);
	char *path = realpath(link, NULL);

	if (path)
		return path;
	AUTO_FREE char *own = find_own_v1_group(library, controller, home);

	unlink(link);
	path = own ? cgroup_name_node(own, node, ".") : NULL;
	if (path && symlink(path, link) < 0)
		log_warning("cannot note the node's cgroup in SlurmdSpoolDir: %m");
	return path;
}

static void find_v1(struct hierarchies *hierarchies, const char *home, const char *node)
{
	void *library = dlopen("libcgroup.so.2", RTLD_LAZY | RTLD_LOCAL);

	if (!library) {
		log_warning("cannot look for cgroup v1 hierarchies: %s", dlerror());
		return;
	}
	bool has_any = LIBRARY_FIND(library, cgroup_init)() == 0;

	for (int i = 0; has_any && i < CONTROLLERS; i++) {
		struct hierarchy *hierarchy = &hierarchies->of[i];

		if (!hierarchy->path)
			*hierarchy = (struct hierarchy){
				choose_v1_group(library, names[i], home, node), true};
	}
	dlclose(library);
}

static void move_to_leaf(const char *group, char *members)
{
	AUTO_FREE char *leaf = xasprintf("%s/yhd", group);

	mkdir(leaf, 0755);
	for (const char *pid; (pid = strsep(&members, "\n")) && *pid;)
		hierarchy_put(leaf, "cgroup.procs", "%s", pid);
}

/*
 * A group with processes in it cannot hand on controllers. They move to a leaf if the group was
 * given to us, or if we are its only one.
 */
static bool enable_in_own_group(const char *own, bool was_given, const char *controller)
{
	int result = hierarchy_put(own, "cgroup.subtree_control", "+%s", controller);
	AUTO_FREE char *members = result == -EBUSY ? hierarchy_get(own, "cgroup.procs") : NULL;
	AUTO_FREE char *ourselves = xasprintf("%d\n", getpid());

	if (members && (was_given || strcmp(members, ourselves) == 0)) {
		move_to_leaf(own, members);
		result = hierarchy_put(own, "cgroup.subtree_control", "+%s", controller);
	}
	if (result < 0)
		log_warning("cannot use the %s controller beneath %s: %s", controller, own,
			    result == -EBUSY ? "give yhd a group of its own" : strerror(-result));
	return result == 0;
}

static bool is_on_v2(const char *unified, bool was_given, const char *controller)
{
	AUTO_FREE char *own = xstrndup(unified, strrchr(unified, '/') - unified);
	AUTO_FREE char *offered = hierarchy_get(own, "cgroup.controllers");
	AUTO_FREE char *enabled = hierarchy_get(unified, "cgroup.controllers");

	return strstr(enabled, controller) ||
	       (strstr(offered, controller) && enable_in_own_group(own, was_given, controller));
}

void hierarchies_find(struct hierarchies *hierarchies, const char *home, const char *node,
		      const char *unified)
{
	struct hierarchy *of = hierarchies->of;

	for (int i = 0; unified && i < CONTROLLER_DEVICES; i++)
		of[i].path = is_on_v2(unified, home, names[i]) ? xstrdup(unified) : NULL;
	if (of[CONTROLLER_MEMORY].path)
		hierarchy_put(unified, "cgroup.subtree_control", "+memory");
	else
		find_v1(hierarchies, home, node);
	if (unified && !of[CONTROLLER_DEVICES].path && geteuid() == 0) /* by a BPF program */
		of[CONTROLLER_DEVICES] = (struct hierarchy){xstrdup(unified), false};
}

void hierarchies_release(struct hierarchies *hierarchies)
{
	for (int i = 0; i < CONTROLLERS; i++) {
		if (hierarchies->of[i].path && hierarchies->of[i].is_v1)
			rmdir(hierarchies->of[i].path);
		free(TAKE(hierarchies->of[i].path));
	}
}

const char *hierarchy_name(const struct hierarchy *hierarchy)
{
	return !hierarchy->path ? "none" : hierarchy->is_v1 ? "v1" : "v2";
}

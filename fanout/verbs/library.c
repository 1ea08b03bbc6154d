/* Loads the verbs libraries, which would otherwise add a millisecond to every start. */
#include "fanout/verbs/library.h"

#include <dlfcn.h>

#include "fanout/verbs/device.h"

struct verbs_library verbs;

static void *find(void *library, const char *name, const char **missing)
{
	void *function = dlsym(library, name);

	if (!function)
		*missing = name;
	return function;
}

static int load(struct error *error)
{
	void *library = dlopen("librdmacm.so.1", RTLD_LAZY | RTLD_LOCAL); /* it brings the other */
	const char *missing = NULL;

	if (!library)
		return FAIL(error, ELIBACC, "cannot load the verbs libraries: %s", dlerror());
#define FIND(function) verbs.function = find(library, #function, &missing);
	VERBS_FUNCTIONS(FIND)
#undef FIND
	return missing ? FAIL(error, ELIBBAD, "the verbs libraries lack %s", missing) : 0;
}

int verbs_load(struct error *error)
{
	static bool loaded;

	if (loaded)
		return 0;
	int result = verbs_find_device(error);

	if (result == 0)
		result = load(error);
	loaded = result == 0;
	return result;
}

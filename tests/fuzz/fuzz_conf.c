/* slurm.conf. A refusal has a cause. */
#include "conf/conf.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO(conf) conf = NULL;
	struct error error = {0};

	/* It would read this machine's files. */
	if (strcasestr(text, "include"))
		return -1;
	if (conf_load_amended(NULL, text, NULL, &conf, &error) < 0)
		assert(*error.text);
	else
		assert(conf->controller_address);
	return 0;
}

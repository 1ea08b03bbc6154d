/*
 * libyhrm: jobs, nodes and host lists for programs. Build with `pkg-config --cflags --libs yhrm`.
 *
 * A call finds its cluster as the commands do, by $SLURM_CONF, and acts as the calling user. It
 * blocks, prints nothing, and returns 0 or a negative errno. Any thread may call. A list of words
 * ends with NULL, and a list of jobs is as the commands take it: "7,8_[1-3]". yhrm_submit changes
 * the umask for a moment, and with --export-file or a binding option the environment too.
 */
#ifndef YHRM_H
#define YHRM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Why this thread's latest call has failed, as a sentence. It lasts until its next call. */
const char *yhrm_error(void);

/*
 * Submits a script's text, with any options of yhbatch, such as "--nodes=2", or NULL. Its #SBATCH
 * lines, the SBATCH_ variables, the environment and the working directory count as for yhbatch.
 */
int yhrm_submit(const char *script, const char *const *options, uint32_t *job);
/* With settings as for `yhcontrol update`, such as "TimeLimit=30". */
int yhrm_update(const char *jobs, const char *const *settings);
int yhrm_hold(const char *jobs);
int yhrm_release(const char *jobs);
int yhrm_cancel(const char *jobs);
/* Until all have ended. `exit_code` is the highest, where a signal counts as 128 + its number. */
int yhrm_wait(const char *jobs, int *exit_code);

/* Rows of texts, under the keys that `yhcontrol show` prints. */
struct yhrm_table;

enum yhrm_subject { YHRM_JOBS, YHRM_NODES, YHRM_PARTITIONS };

/* `which` is a list of jobs, a host list or one partition's name; or NULL for all. */
int yhrm_query(enum yhrm_subject subject, const char *which, struct yhrm_table **table);
size_t yhrm_table_rows(const struct yhrm_table *table);
/* A list of words, which the table owns. Later releases may have more. */
const char *const *yhrm_table_keys(const struct yhrm_table *table);
/* The key may be in any case. NULL if there is no such row or key, or the row has no value. */
const char *yhrm_table_get(const struct yhrm_table *table, size_t row, const char *key);
void yhrm_table_free(struct yhrm_table *table);

/* Between "cn[1-3]" and a list of words, in the same order. One free() releases either result. */
int yhrm_hosts_expand(const char *expression, char ***names);
int yhrm_hosts_fold(const char *const *names, char **expression);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif

/* A scratch directory of configuration files, and what loading them gave. */
#pragma once

#include "base/buffer.h"
#include "conf/conf.h"
#include "tests/unit/unit.h"

/* Lines that, at the end of a file, leave nothing for it to be warned of. */
#define CLUSTER "ClusterName=test\nSlurmctldHost=head\n"
#define PARTITION "PartitionName=everything Nodes=ALL Default=YES\n"
#define REST CLUSTER "NodeName=zz\n" PARTITION

struct site {
	char directory[32];
	struct conf *conf; /* NULL if the last load failed */
	struct error error;
	struct buffer heard; /* "warning: slurm.conf:3: ...\n", with the directory left out */
};

/* The fixture, which also makes the directory the current one. */
int site_set_up(void **state);
int site_tear_down(void **state);
#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, site_set_up, site_tear_down)

void site_write(const char *name, const char *text);
/* Loads slurm.conf, after writing `text` to it unless that is NULL. */
int site_load(struct site *site, enum conf_scope scope, const char *text);

/* Each loads `text` whole and checks all that is said of it. */
const struct conf *site_accepts(struct site *site, const char *text, const char *heard);
void site_refuses(struct site *site, const char *text, const char *heard);

void assert_nodes(const struct conf *conf, const struct bitmap *nodes, const char *expected);

/* MariaDB as a struct database. */
#pragma once

#include "conf/accounting.h"
#include "ctl/acct/database.h"

/* It borrows `conf`, and connects with its first transaction, making the database if it is missing.
 */
struct database *mariadb_create(const struct conf_dbd *conf);

/* Answers the requests of history.proto from a database. Every call blocks. */
#pragma once

#include "conf/accounting.h"
#include "ctl/acct/database.h"
#include "wire/proto/history.pb-c.h"

struct keeper;

/* Takes the database over. */
struct keeper *keeper_create(struct database *database);
void keeper_destroy(struct keeper *keeper);
DEFINE_AUTO(keeper)
struct database *keeper_database(const struct keeper *keeper);

/* Makes sure that it can be used. A request does so too. */
int keeper_check(struct keeper *keeper, struct error *error);
/* In one transaction. The request has an asker, and the reply is for message_free. */
int keeper_answer(struct keeper *keeper, const Yh__AccountingRequest *request,
		  const struct conf_retention *retention, Yh__AccountingReply **reply,
		  struct error *error);

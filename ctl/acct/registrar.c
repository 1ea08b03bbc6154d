/* A row has the version that last changed it, and outlives its entity, so copies can catch up. */
#include "ctl/acct/registrar.h"

#include <string.h>

#include "conf/accounting.h"
#include "ctl/acct/amend/draft.h"
#include "ctl/acct/history/history.h"
#include "ctl/acct/schema.h"
#include "wire/message.h"

struct reading {
	const struct visit *visit;
	Yh__RegistryNews *news;
	size_t capacity;
};

static int read_entity(void *owner, const struct value *row)
{
	struct reading *reading = owner;
	Yh__RegistryNews *news = reading->news;
	Yh__Entity *entity = message_unpack(&yh__entity__descriptor, row[0].bytes);

	if (!entity)
		return FAIL(reading->visit->error, EBADMSG,
			    "A row of the table entities is damaged");
	RESERVE(news->entities, reading->capacity, news->n_entities + 1);
	news->entities[news->n_entities++] = entity;
	return 0;
}

/* What has changed since a copy was made. */
static int find_news(const struct visit *visit, int64_t identity, int64_t version,
		     Yh__RegistryNews **found)
{
	Yh__RegistryNews *news = *found = message_copy(&(Yh__RegistryNews)YH__REGISTRY_NEWS__INIT);
	int result = fact_get(visit->database, "identity", &news->identity, visit->error)
			     ?: fact_get(visit->database, "version", &news->version, visit->error);

	news->is_whole = identity != news->identity || version > news->version;
	if (result < 0 || (!news->is_whole && version == news->version))
		return result;
	return visit_query(visit,
			   STATEMENT("SELECT body FROM entities WHERE version > ?",
				     NUMBER_VALUE(news->is_whole ? 0 : version)),
			   read_entity, &(struct reading){visit, news, 0});
}

int registrar_catch_up(const struct visit *visit)
{
	AUTO_MESSAGE Yh__RegistryNews *news = NULL;
	int result = find_news(visit, visit->registry->identity, visit->registry->version, &news);

	if (result == 0)
		registry_update(visit->registry, news);
	return result;
}

static int write_entity(void *owner, const Yh__Entity *entity)
{
	const struct visit *visit = owner;
	AUTO_BUFFER struct buffer body = {0};
	AUTO_FREE char *name =
		xasprintf("%d,%s,%s,%s,%s,%s", entity->kind, entity->cluster, entity->account,
			  entity->user, entity->partition, entity->name);

	message_pack(entity, &body);
	return visit_change(visit,
			    STATEMENT("REPLACE INTO entities VALUES (?, ?, ?)", TEXT_VALUE(name),
				      NUMBER_VALUE(visit->registry->version),
				      BYTES_VALUE(buffer_bytes(&body))));
}

static int commit(const struct visit *visit, struct draft *draft)
{
	if (RB_EMPTY(&draft->added.entries) && RB_EMPTY(&draft->before.entries))
		return 0;
	int result = fact_set(visit->database, "version", ++visit->registry->version, visit->error)
			     ?: draft_visit(draft, write_entity, (void *)visit);

	draft_keep(draft);
	return result;
}

static int check_job_keeps_association(void *owner, const char *cluster, const Yh__Annal__Job *job,
				       struct error *error)
{
	const struct draft *draft = owner;
	AUTO_FREE char *partition = xstrndup(job->partition, strcspn(job->partition, ","));
	const char *account = job->account ?: "";

	if (!association_for_job(&draft->before, cluster, account, job->user, partition) ||
	    association_for_job(draft->registry, cluster, account, job->user, partition))
		return 0;
	return FAIL(error, EBUSY,
		    "Nothing deleted: job %u of %s on account %s of cluster %s has not ended",
		    job->id, job->user, account, cluster);
}

static int check_unused(const struct visit *visit, struct draft *draft)
{
	const char *checked = "";

	REGISTRY_FOR_EACH(old, &draft->before, KIND(ASSOCIATION)) {
		if (registry_find(draft->registry, *old) || strcmp(old->cluster, checked) == 0)
			continue;
		checked = old->cluster;
		int result = history_visit_unfinished(visit, checked, check_job_keeps_association,
						      draft);

		if (result < 0)
			return result;
	}
	return 0;
}

/* The first half of a request's token, by which a retry of the latest change is known. */
static int64_t abridge(ProtobufCBinaryData token)
{
	int64_t half = 0;

	if (token.len >= sizeof(half))
		memcpy(&half, token.data, sizeof(half));
	return half;
}

int registrar_amend(const struct visit *visit, const Yh__Amend *request, Yh__Amended **reply)
{
	AUTO_DRAFT struct draft draft = {.registry = visit->registry, .author = visit->viewer};
	Yh__Amended amended = YH__AMENDED__INIT;
	int64_t token = abridge(visit->asker->token), last = 0;
	int result = fact_get(visit->database, "token", &last, visit->error);

	amended.version = visit->registry->version;
	if (result == 0 && token && token == last) {
		buffer_append_text(&draft.report, " Done\n");
	} else if (result == 0) {
		if (request->has_version && request->version != amended.version)
			return FAIL(
				visit->error, ESTALE,
				"Someone else has made a change meanwhile: give the command again");
		result = draft_amend(&draft, request, visit->error) ?: check_unused(visit, &draft);
		if (result == 0 && !request->is_rehearsal)
			result = commit(visit, &draft)
					 ?: fact_set(visit->database, "token", token, visit->error);
	}
	amended.report = (char *)buffer_text(&draft.report);
	*reply = message_copy(&amended);
	return result;
}

static int enrol(const struct visit *visit, const Yh__ReadRegistry *request)
{
	AUTO_DRAFT struct draft draft = {.registry = visit->registry, .author = visit->viewer};

	if (!visit->asker->is_administrator)
		return FAIL(visit->error, EACCES, "Access/permission denied");
	return draft_enrol(&draft, visit->asker->cluster, request->host, request->port,
			   visit->error)
		       ?: commit(visit, &draft);
}

int registrar_read(const struct visit *visit, const Yh__ReadRegistry *request,
		   Yh__RegistryNews **reply)
{
	int result = (request->host ? enrol(visit, request) : 0)
			     ?: find_news(visit, request->identity, request->version, reply);
	size_t kept = 0;

	if (result)
		return result;
	for (size_t i = 0; i < (*reply)->n_entities; i++) {
		Yh__Entity *entity = (*reply)->entities[i];

		if ((entity->is_deleted && (*reply)->is_whole) ||
		    !viewer_sees_entity(&visit->viewer, entity, visit->asker->privacy))
			message_free(entity);
		else
			(*reply)->entities[kept++] = entity;
	}
	(*reply)->n_entities = kept;
	return 0;
}

int registrar_merge(const struct visit *visit, const struct registry *other)
{
	AUTO_DRAFT struct draft draft = {.registry = visit->registry};

	for (int kind = 0; kind <= KIND(WCKEY); kind++)
		REGISTRY_FOR_EACH(entity, other, kind)
			if (*entity->cluster || !registry_find(visit->registry, *entity))
				draft_put(&draft, message_copy(entity));
	return commit(visit, &draft);
}

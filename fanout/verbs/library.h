/* librdmacm and libibverbs, loaded on first use. Posting and polling are inline in their headers.
 */
#pragma once

#include <rdma/rdma_cma.h>

#include "base/error.h"

#define VERBS_FUNCTIONS(EACH)            \
	EACH(ibv_ack_cq_events)          \
	EACH(ibv_create_comp_channel)    \
	EACH(ibv_create_cq)              \
	EACH(ibv_dereg_mr)               \
	EACH(ibv_destroy_comp_channel)   \
	EACH(ibv_destroy_cq)             \
	EACH(ibv_get_cq_event)           \
	EACH(ibv_reg_mr)                 \
	EACH(ibv_wc_status_str)          \
	EACH(rdma_accept)                \
	EACH(rdma_ack_cm_event)          \
	EACH(rdma_bind_addr)             \
	EACH(rdma_connect)               \
	EACH(rdma_create_event_channel)  \
	EACH(rdma_create_id)             \
	EACH(rdma_create_qp)             \
	EACH(rdma_destroy_event_channel) \
	EACH(rdma_destroy_id)            \
	EACH(rdma_destroy_qp)            \
	EACH(rdma_event_str)             \
	EACH(rdma_get_cm_event)          \
	EACH(rdma_listen)                \
	EACH(rdma_reject)                \
	EACH(rdma_resolve_addr)          \
	EACH(rdma_resolve_route)

#undef ibv_reg_mr /* a macro over the function, which would have the linker look for it */

/* Valid once verbs_load has succeeded. */
extern struct verbs_library {
#define DECLARE(function) typeof (&(function))(function);
	VERBS_FUNCTIONS(DECLARE)
#undef DECLARE
} verbs;

/* Loads nothing on a host without a device. */
int verbs_load(struct error *error);

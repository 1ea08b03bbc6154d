/* yhd's part in checkpoints: it starts yhckpt, for the controller's orders and for tasks' calls. */
#pragma once

#include "node/daemon/helpers.h"
#include "node/daemon/state.h"
#include "wire/proto/order.pb-c.h"

/* Listens for tasks that are to be restored, unless this yhd could not do that. */
void images_open(struct node *node);
void images_close(struct node *node);

/* As helper_ask. */
struct helper *images_obey(struct node *node, const Yh__ImageOrder *order, helper_done *done,
			   void *owner);

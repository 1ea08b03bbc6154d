/* yhd's part in checkpoints: it starts yhckpt, for the controller's orders and for tasks' calls. */
#pragma once

#include "node/daemon/state.h"
#include "wire/proto/order.pb-c.h"

/* Listens for tasks that are to be restored, unless this yhd could not do that. */
void images_open(struct node *node);
/* Helpers that are running go on. */
void images_close(struct node *node);

struct image_helper;
/* `failure` is NULL if it has succeeded. */
typedef void image_done(void *owner, const char *failure);

/* `done` may be called at once, and the result is then NULL. */
struct image_helper *images_obey(struct node *node, const Yh__ImageOrder *order, image_done *done,
				 void *owner);
/* It goes on, but tells nobody. Accepts NULL. */
void images_disown(struct image_helper *helper);

/* The tree's shape: who stands where, and how a parent divides the positions below it. */
#pragma once

#include "base/set/rangeset.h"
#include "wire/proto/shape.pb-c.h"

/* Each node at its own number, and no switches. */
Yh__Shape shape_plain(uint32_t size, uint32_t width);
/* The other functions take only shapes that pass this. */
bool shape_is_valid(const Yh__Shape *shape, uint32_t node_count);

/* Into how many subtrees a parent divides the positions below it: for the root, all of them. */
uint32_t shape_child_count(const Yh__Shape *shape, struct range below);
/*
 * One of those subtrees. Where the positions span several switches, it has whole ones of the
 * highest level that parts them. Otherwise the sizes differ by one at most.
 */
struct range shape_child(const Yh__Shape *shape, struct range below, uint32_t child);

uint32_t shape_node_at(const Yh__Shape *shape, uint32_t position);
/* Adds the nodes at some positions. */
void shape_nodes_at(const Yh__Shape *shape, struct range positions, struct rangeset *nodes);

/* SPDX-License-Identifier: MIT */
/* The kernel's circular lists, for code that must also build outside it. */
#ifndef RIOVC_COMMON_LIST_H
#define RIOVC_COMMON_LIST_H

#include <common/base.h>

#ifdef __KERNEL__
#include <linux/list.h>
#else

struct list_head {
	struct list_head *next, *prev;
};

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	*head = (struct list_head){ head, head };
}

static inline bool list_empty(const struct list_head *head)
{
	return head->next == head;
}

static inline void list_add(struct list_head *node, struct list_head *after)
{
	*node = (struct list_head){ after->next, after };
	after->next->prev = node;
	after->next = node;
}

static inline void list_add_tail(struct list_head *node, struct list_head *head)
{
	list_add(node, head->prev);
}

static inline void list_del(struct list_head *node)
{
	node->prev->next = node->next;
	node->next->prev = node->prev;
}

static inline void list_del_init(struct list_head *node)
{
	list_del(node);
	INIT_LIST_HEAD(node);
}

/* Move the entries from @first to @last, which are neighbours in one list. */
static inline void list_bulk_move_tail(struct list_head *head,
				       struct list_head *first,
				       struct list_head *last)
{
	first->prev->next = last->next;
	last->next->prev = first->prev;
	first->prev = head->prev;
	first->prev->next = first;
	last->next = head;
	head->prev = last;
}

static inline void list_move(struct list_head *node, struct list_head *after)
{
	list_del(node);
	list_add(node, after);
}

static inline void list_move_tail(struct list_head *node,
				  struct list_head *head)
{
	list_del(node);
	list_add_tail(node, head);
}

#define list_entry(node, type, member) container_of(node, type, member)
#define list_first_entry(head, type, member) \
	list_entry((head)->next, type, member)
#define list_last_entry(head, type, member) \
	list_entry((head)->prev, type, member)
#define list_first_entry_or_null(head, type, member) \
	(list_empty(head) ? NULL : list_first_entry(head, type, member))

/* The walks keep a cursor of their own, so no entry is made from the head. */
#define list_walk(pos, head, member, way)                             \
	for (struct list_head *pos##_at = (head)->way, *pos##_then;   \
	     pos##_at != (head) &&                                    \
	     (pos##_then = pos##_at->way,                             \
	     pos = list_entry(pos##_at, typeof(*pos), member), true); \
	     pos##_at = pos##_then)
#define list_for_each_entry(pos, head, member) \
	list_walk(pos, head, member, next)
#define list_for_each_entry_reverse(pos, head, member) \
	list_walk(pos, head, member, prev)
#define list_for_each_entry_safe(pos, spare, head, member) \
	list_walk(pos, ((void)sizeof(spare), head), member, next)

#endif
#endif

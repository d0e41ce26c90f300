// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/random.h>

#include <riovc/bond.h>

#include "lib/api/attach.h"
#include "lib/api/context.h"
#include "lib/error.h"
#include "selftests/fuzz/support/scene.h"
#include "sim/virtual/internal.h"
#include "tools/plan/plan.h"
#include "tools/common/message.h"

#define POOL_LIMIT (1U << 20)
#define MESSAGE_MAX (POOL_LIMIT / 4)
#define PEER_TIMEOUT_MS 1000
#define RECOVERY_MAX (10 * NSEC_PER_SEC)

static const struct riovc_group_multicast multicast = { .address = 0x10800000,
							.size = 0x1000,
							.id = SCENE_MULTICAST_ID,
							.from = 1 };

/* A group draws its epoch from here, and an input must replay. */
ssize_t getrandom(void *bytes, size_t size, unsigned int flags)
{
	memset(bytes, 0x5a, size);
	return (ssize_t)size;
}

static int id_of(u32 end, u32 lane)
{
	return (int)(1 + end + SCENE_ENDS * lane);
}

static char *plan_text(u32 lanes, bool freescale)
{
	char *text = format_text(
		"version: 1\nmulticast:\n- {name: all, id: %d, from: n1, members: [n2], address: %u, size: %u}\nnodes:\n- {name: sw, part: cps1848}\n",
		multicast.id, (u32)multicast.address, (u32)multicast.size);

	for (u32 id = 1; id <= SCENE_ENDS * lanes; id++)
		append(&text, "- {name: n%u, id: %u, part: %s}\n", id, id,
		       freescale && !(id % 2) ? "mpc8548" : "tsi721");
	append(&text, "links:\n");
	for (u32 id = 1; id <= SCENE_ENDS * lanes; id++)
		append(&text, "- {ends: [n%u/0, sw/%u], gbaud: 3.125}\n", id,
		       id);
	return text;
}

/* Each plan is read once, since the coverage of its reader would be noise. */
static struct virtual_rig *create_rig(u32 lanes, bool freescale)
{
	static struct image {
		void *bytes;
		size_t size;
	} images[SCENE_LANES][2];
	const struct model_config config = { .seed = 1, .timed = true };
	struct image *image = &images[lanes - 1][freescale];

	if (!image->bytes) {
		char *text = plan_text(lanes, freescale);
		struct plan_error error;
		struct plan *plan;

		INVARIANT(
			!plan_parse("plan", text, strlen(text), &plan, &error));
		INVARIANT(!plan_compile(plan, false, &image->bytes,
					&image->size, &error));
		plan_free(plan);
		free(text);
	}
	return virtual_load(image->bytes, image->size, &config);
}

/* Any call may fail, but must say why. */
static bool succeeds(long result)
{
	INVARIANT(result >= 0 || result == -EAGAIN ||
		  is_one_line(riovc_last_error()));
	error_set("%s", "");
	return result >= 0;
}

/* Its segments add up, and each can be read. */
static void check_message(const struct riovc_buf *message)
{
	size_t length = 0;

	for (const struct riovc_buf *part = message; part;
	     part = riovc_buf_next(part)) {
		if (riovc_buf_size(part))
			free(fuzz_copy(riovc_buf_data(part),
				       riovc_buf_size(part)));
		/* A pool is one mapping, so ASan does not know its clusters. */
		if (riovc_buf_size(part) && part->cluster->pool)
			INVARIANT(riovc_buf_size(part) <=
				  cluster_size(part->cluster->size_class));
		length += riovc_buf_size(part);
	}
	INVARIANT(length == riovc_buf_length(message) && length <= MESSAGE_MAX);
}

static struct riovc_buf *receive(struct end *end)
{
	struct riovc_buf *message;
	unsigned int source = 0;

	if (!succeeds(end->group ?
			      riovc_group_recv_buf(end->group, &source,
						   &message, RIOVC_NOWAIT) :
			      riovc_recv_buf(end->channel, &message,
					     RIOVC_NOWAIT)))
		return NULL;
	INVARIANT(source < SCENE_ENDS);
	check_message(message);
	return message;
}

static void read_all(struct virtual_process *process)
{
	struct end *end = process->user;
	struct riovc_buf *message;

	while (!end->stalled && (message = receive(end)))
		riovc_release(message);
}

/* A call from outside a turn may have set a timer, or taken frames in. */
static void poke(struct end *end)
{
	for (u32 i = 0; i < SCENE_LANES && end->ports[i]; i++)
		virtual_wake_at(end->ports[i], 0);
}

static void release_all(struct end *end)
{
	riovc_release_batch(end->held, end->held_count);
	end->held_count = 0;
}

void end_hold(struct end *end)
{
	struct riovc_buf *message = end->held_count < SCENE_HELD_MAX ?
					    receive(end) :
					    NULL;

	if (message)
		end->held[end->held_count++] = message;
	else
		release_all(end);
	poke(end);
}

void end_send(struct end *end, u32 length)
{
	static const u8 zeros[MESSAGE_MAX];

	succeeds(end->group ?
			 riovc_group_send(end->group, RIOVC_GROUP_ALL, zeros,
					  length, RIOVC_NOWAIT) :
			 riovc_send(end->channel, zeros, length, RIOVC_NOWAIT));
	poke(end);
}

void end_call(struct end *end, u32 choice)
{
	switch (choice % 5) {
	case 0:
		end->stalled = !end->stalled;
		break;
	case 1:
		succeeds(end->group ?
				 riovc_group_flush(end->group, RIOVC_NOWAIT) :
				 riovc_flush(end->channel, RIOVC_NOWAIT));
		break;
	case 2:
		succeeds(
			end->group ?
				riovc_group_shutdown(end->group, RIOVC_NOWAIT) :
				riovc_shutdown(end->channel, RIOVC_NOWAIT));
		break;
	case 3:
		if (end->group)
			riovc_group_finish(end->group);
		else
			riovc_suspend(end->channel);
		break;
	default:
		if (!end->group)
			riovc_resume(end->channel);
	}
	poke(end);
}

struct riovc_channel *end_channel(const struct end *end, u32 choice)
{
	struct riovc_channel *channel, *chosen = NULL;

	list_for_each_entry(channel, &end->ports[0]->context->channels.all,
			    node) {
		if (channel->trunk || channel->orphaned)
			continue;
		chosen = channel;
		if (!choice--)
			break;
	}
	return chosen;
}

static void end_open(struct scene *scene, struct end *end)
{
	struct riovc_context *context = end->ports[0]->context;
	const u32 other = end == scene->ends;
	const int members[] = { id_of(0, 0), id_of(1, 0) };
	const struct riovc_bond_link links[] = { { 0, id_of(other, 0) },
						 { 1, id_of(other, 1) } };
	const int peer = scene->any_peer && !other ? RIOVC_PEER_ANY :
						     id_of(other, 0);

	if (scene->kind == SCENE_CHANNEL)
		INVARIANT(!riovc_open(context, "fuzz", peer, end->options,
				      &end->channel));
	else if (scene->kind == SCENE_BOND)
		INVARIANT(!riovc_bond_open(context, "fuzz", links, SCENE_LANES,
					   end->options, &end->channel));
	else
		INVARIANT(!riovc_group_open(context, "fuzz", members,
					    SCENE_ENDS, &multicast, 0,
					    end->options, &end->group));
	poke(end);
}

static void end_close(struct end *end)
{
	succeeds(end->group ? riovc_group_close(end->group, RIOVC_NOWAIT) :
			      riovc_close(end->channel, RIOVC_NOWAIT));
}

void end_reopen(struct scene *scene, struct end *end)
{
	end_close(end);
	end_open(scene, end);
}

static void set_option(struct end *end, enum riovc_option option, u64 value)
{
	INVARIANT(!riovc_options_set(end->options, option, value));
}

static void spawn(struct scene *scene, struct end *end)
{
	static const char *const nodes[][SCENE_LANES] = { { "n1", "n3" },
							  { "n2", "n4" } };
	const char *const *names = nodes[end - scene->ends];

	end->ports[0] = virtual_spawn(scene->rig, names[0], end->options);
	for (u32 i = 1; i < scene->lanes; i++) {
		struct port *port = virtual_port(scene->rig, names[i]);

		INVARIANT(context_add_port_on(end->ports[0]->context, port) >
			  0);
		end->ports[i] = &virtual_port_of(port)->process;
		end->ports[i]->context = end->ports[0]->context;
	}
	for (u32 i = 0; i < scene->lanes; i++) {
		end->ports[i]->application = read_all;
		end->ports[i]->user = end;
	}
}

void scene_create(struct scene *scene, struct recipe *recipe)
{
	static const u32 windows[] = { 4, 1, 16, 64 };
	const enum scene_kind kind = recipe_choice(recipe, SCENE_KINDS);
	const u32 flags = recipe_number(recipe, 1);

	*scene = (struct scene){ .kind = kind,
				 .lanes = kind == SCENE_BOND ? SCENE_LANES : 1,
				 .any_peer = flags & BIT(0) };
	scene->rig = create_rig(scene->lanes, flags & BIT(1));
	for (u32 i = 0; i < SCENE_ENDS; i++) {
		struct end *end = &scene->ends[i];

		INVARIANT(!riovc_options_new(&end->options));
		set_option(end, RIOVC_OPT_POOL_LIMIT, POOL_LIMIT);
		set_option(end, RIOVC_OPT_PEER_TIMEOUT, PEER_TIMEOUT_MS);
		set_option(end, RIOVC_OPT_DIRECT, flags >> 2 & 1);
		set_option(end, RIOVC_OPT_ACK_POLICY, flags >> 3 & 1);
		set_option(end, RIOVC_OPT_WINDOW, windows[flags >> 4 & 3]);
		spawn(scene, end);
		end_open(scene, end);
	}
}

static void check_recovery(struct scene *scene)
{
	const u64 deadline = virtual_now(scene->rig) + RECOVERY_MAX;
	struct riovc_channel *channels[SCENE_ENDS];
	bool sent = false;
	char text[8];

	for (u32 i = 0; i < SCENE_ENDS; i++) {
		struct end *end = &scene->ends[i];

		end->stalled = true;
		release_all(end);
		end_close(end);
		INVARIANT(!riovc_open(end->ports[0]->context, "after",
				      id_of(!i, 0), end->options,
				      &channels[i]));
		poke(end);
	}
	while (riovc_recv(channels[1], text, sizeof(text), RIOVC_NOWAIT) < 0) {
		sent = sent || !riovc_send(channels[0], "works",
					   sizeof("works"), RIOVC_NOWAIT);
		INVARIANT(virtual_run_turn(scene->rig, deadline));
	}
	INVARIANT(!strcmp(text, "works"));
}

void scene_destroy(struct scene *scene)
{
	check_recovery(scene);
	virtual_destroy(scene->rig);
	for (u32 i = 0; i < SCENE_ENDS; i++)
		riovc_options_free(scene->ends[i].options);
}

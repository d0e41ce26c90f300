// SPDX-License-Identifier: MIT
/*
 * riovc-test: fuzz -runs=3000 -max_len=4096
 * riovc-seeds: selftests/plans examples/demo.yaml examples/gather.yaml examples/radar.yaml
 * Plans: read, looked up in, compiled, loaded by the model, and checked offline.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "selftests/fuzz/support/fuzz.h"
#include "sim/model/model.h"
#include "tools/plan/boards.h"
#include "tools/rioctl/fabric_offline.h"
#include "tools/common/message.h"

#define SOURCE "input"
#define CLASH ": the id "

/* Most of a corpus is refused, so half of the changes go on from this. */
static u8 last_good[4096];
static size_t last_good_size;

static bool is_refused(int status, const struct plan_error *error)
{
	INVARIANT(status <= 0);
	INVARIANT(!status || is_one_line(error->text));
	return status;
}

/* "FILE:LINE: cause" names a line that the file has. */
static void check_blame(const struct plan_error *error, size_t size)
{
	INVARIANT(!strncmp(error->text, SOURCE ":", strlen(SOURCE ":")));
	INVARIANT(strtoul(error->text + strlen(SOURCE ":"), NULL, 10) <=
		  size + 2);
}

static void check_node(const struct plan *plan, const struct plan_node *node)
{
	struct plan_error error = {};
	struct plan_bond bond;

	INVARIANT(is_one_line(node->name));
	INVARIANT(plan_node_by_name(plan, node->name) == node);
	if (node->id != RIOVC_ID_NONE)
		INVARIANT(node->id < BIT(plan->id_bits) &&
			  plan_node_by_id(plan, node->id) == node);
	if (node->mport >= 0)
		INVARIANT(plan_node_by_mport(plan, node->mport) == node);
	if (node->mport >= 0 && plan->nodes->mport >= 0 &&
	    !is_refused(plan_bond(plan, plan->nodes, node, &bond, &error),
			&error))
		INVARIANT(bond.count && bond.count <= RIOVC_BOND_LINKS_MAX);
}

/* Each end leads to the other, and is found by the name that rioctl prints. */
static void check_link(const struct plan *plan, const struct plan_link *link)
{
	for (int i = 0; i < 2; i++) {
		const struct plan_port *end = &link->ends[i];
		char *name = format_text("%s/%u", end->node->name, end->number);
		struct plan_error error;
		struct plan_port port;

		INVARIANT(plan_far_end(end->node, end->number) ==
			  &link->ends[!i]);
		INVARIANT(!plan_parse_port(plan, name, &port, &error));
		INVARIANT(port.node == end->node && port.number == end->number);
		free(name);
	}
}

static void check_lookups(const struct plan *plan)
{
	for (u32 i = 0; i < plan->node_count; i++)
		check_node(plan, &plan->nodes[i]);
	for (u32 i = 0; i < plan->link_count; i++)
		check_link(plan, &plan->links[i]);
	for (u32 i = 0; i < plan->channel_count; i++)
		INVARIANT(plan_channel_by_name(plan, plan->channels[i].name) ==
			  &plan->channels[i]);
	for (u32 i = 0; i < plan->group_count; i++)
		INVARIANT(plan_group_by_name(plan, plan->groups[i].name) ==
			  &plan->groups[i]);
	for (u32 i = 0; i < plan->source_count; i++)
		INVARIANT(plan_source_by_name(plan, plan->sources[i].name) ==
			  &plan->sources[i]);
}

static u64 time_stands(void *host)
{
	return 1;
}

static void ignore_timer(void *host, u64 deadline)
{
}

/* The model takes whatever compiles. */
static void check_image(const struct plan *plan, bool cold)
{
	static const struct model_ops ops = { .now = time_stands,
					      .request_timer = ignore_timer };
	const struct model_config config = { .seed = 1 };
	struct plan_error error = {};
	struct model *model;
	const char *why;
	void *image;
	size_t size;

	if (is_refused(plan_compile(plan, cold, &image, &size, &error), &error))
		return;
	INVARIANT(
		!model_create(image, size, &config, &ops, NULL, &model, &why));
	model_destroy(model);
	free(image);
}

static int check_offline(const u8 *data, size_t size)
{
	int status;

	printing_begin(size % 2);
	status = fabric_check_offline(fuzz_file(data, size));
	printing_end(status);
	return status;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct plan_error error = {};
	struct plan *plan;

	if (is_refused(plan_parse(SOURCE, data, size, &plan, &error), &error)) {
		check_blame(&error, size);
		/* The offline check reads on past a clash, and must report it. */
		if (strstr(error.text, CLASH))
			INVARIANT(check_offline(data, size) != STATUS_DONE);
		return 0;
	}
	if (size <= sizeof(last_good)) {
		memcpy(last_good, data, size);
		last_good_size = size;
	}
	check_lookups(plan);
	check_image(plan, false);
	check_image(plan, true);
	plan_free(plan);
	INVARIANT(check_offline(data, size) != STATUS_USAGE);
	return 0;
}

struct span {
	size_t start;
	size_t length;
};

static bool in_line(u8 byte)
{
	return byte != '\n';
}

static bool in_word(u8 byte)
{
	return isalnum(byte) || byte == '-' || byte == '_' || byte == '.';
}

static struct span pick_span(const u8 *data, size_t size, bool (*within)(u8),
			     unsigned int *seed)
{
	size_t start = fuzz_random(seed, size), end = start;

	while (start && within(data[start - 1]))
		start--;
	while (end < size && within(data[end]))
		end++;
	return (struct span){ start, end - start };
}

/* About as many as a switch has ports, or next to a power of two. */
static u64 pick_number(unsigned int *seed)
{
	const u64 power = 1ULL << fuzz_random(seed, 64);

	return fuzz_random(seed, 2) ? fuzz_random(seed, 26) :
				      power - 1 + fuzz_random(seed, 3);
}

/* Few changes of single bytes leave YAML, so most are of words and lines. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room,
			       unsigned int seed)
{
	const u32 way = fuzz_random(&seed, 8);
	bool (*within)(u8) = way < 4 ? in_line : in_word;
	struct span to, from;
	u8 *piece;

	if (last_good_size <= room && fuzz_random(&seed, 2)) {
		size = last_good_size;
		memcpy(data, last_good, size);
	}
	if (!size || way < 2)
		return LLVMFuzzerMutate(data, size, room);
	to = pick_span(data, size, within, &seed);
	for (int tries = 32;
	     way == 7 && tries && !(to.length && isdigit(data[to.start]));
	     tries--)
		to = pick_span(data, size, within, &seed);
	from = way < 6 ? pick_span(data, size, within, &seed) : to;
	piece = memcpy(must(malloc(from.length + 32)), data + from.start,
		       from.length);
	if (way == 2) {
		piece[from.length++] = '\n';
		to.length = 0;
	} else if (way == 3) {
		from.length = 0;
	} else if (way == 6) {
		from.length = LLVMFuzzerMutate(piece, from.length,
					       from.length + 32);
	} else if (way == 7) {
		from.length = sprintf((char *)piece, "%" PRIu64,
				      pick_number(&seed));
	}

	if (size - to.length + from.length <= room) {
		memmove(data + to.start + from.length,
			data + to.start + to.length,
			size - to.start - to.length);
		memcpy(data + to.start, piece, from.length);
		size += from.length - to.length;
	}
	free(piece);
	return size;
}

/* SPDX-License-Identifier: MIT */
/*
 * Part of driver_stress.c: rings, bindings and the direct path. Files answer
 * what they receive, so that channels connect and landings are attached.
 */

#define RING_ENTRIES 32
#define BULK_SLOTS 4

static void grow(struct file *file)
{
	CALL(file, GROW, grow, .size = (1 + below(4)) * RIOVC_SEGMENT_SIZE);
}

static void set_up(struct file *file)
{
	struct riovc_setup setup = { .tx_entries = RING_ENTRIES,
				     .rx_entries = RING_ENTRIES,
				     .fill_entries = RING_ENTRIES,
				     .pool_limit = POOL_LIMIT };
	u8 *rings;

	if (call(file, RIOVC_IOC_SETUP, &setup))
		return;
	rings = map(file, SAW_MAP_RINGS, 0, setup.map_size);
	if (!rings)
		return;
	LOCKED(file, file->raw.setup = setup; raw_adopt(&file->raw, rings));
	grow(file);
}

static void send_frame(struct file *file, struct riovc_desc desc)
{
	struct raw *raw = &file->raw;

	spoil_sometimes(&desc, offsetof(struct riovc_desc, body) + 12);
	pthread_mutex_lock(&file->lock);
	if (raw->shared && raw_queued(raw) != raw->setup.tx_entries)
		raw_queue(raw, desc);
	pthread_mutex_unlock(&file->lock);
	call_exactly(file, RIOVC_IOC_KICK, 0);
}

static struct tie read_tie(struct file *file, const struct tie *tie)
{
	struct tie copy;

	LOCKED(file, copy = *tie);
	return copy;
}

static void begin_tie(struct file *file, struct tie *tie, struct tie new)
{
	LOCKED(file, *tie = new);
	send_frame(file, (struct riovc_desc){ .binding = new.handle,
					      .type = RIOVC_FRAME_REQUEST });
}

static void rebind(struct file *file, struct tie *tie)
{
	const struct tie old = read_tie(file, tie);
	struct riovc_handle handle = { .binding = old.handle };

	if (!call(file, RIOVC_IOC_REBIND, &handle))
		begin_tie(file, tie,
			  (struct tie){ .handle = handle.binding,
					.peer = old.peer,
					.turned = old.turned });
}

/* There are so few names that most are bound at the other end too. */
static void bind_name(struct file *file, struct tie *tie)
{
	struct riovc_bind bind = {
		.name = { 'a' + below(2) },
		.peer = one_in(16) ? RIOVC_ID_NONE : another_node(file),
	};

	if (!call(file, RIOVC_IOC_BIND, &bind))
		begin_tie(file, tie,
			  (struct tie){ .handle = bind.binding,
					.peer = bind.peer });
}

static void change_binding(struct file *file)
{
	struct tie *tie = &file->ties[below(TIES)];
	const struct tie old = read_tie(file, tie);
	struct riovc_redirect redirect = { old.handle, another_node(file) };
	struct riovc_handle handle = { .binding = old.handle };

	if (one_in(4)) {
		if (!call(file, RIOVC_IOC_UNBIND, &handle))
			LOCKED(file, *tie = (struct tie){});
	} else if (one_in(6)) {
		rebind(file, tie);
	} else if (!call(file, RIOVC_IOC_REDIRECT, &redirect)) {
		begin_tie(file, tie,
			  (struct tie){ .handle = redirect.binding,
					.peer = redirect.peer,
					.turned = redirect.peer != old.peer });
	}
}

static void offer_landing(struct file *file, u32 binding)
{
	struct riovc_landing landing = { .region.size = 1ULL * BULK_SLOTS *
							PAGE,
					 .binding = binding,
					 .kind = below(RIOVC_LANDING_KINDS) };

	if (!call(file, RIOVC_IOC_LANDING, &landing))
		keep_region(file, &landing.region);
	send_frame(file, (struct riovc_desc){ .binding = binding,
					      .type = RIOVC_FRAME_LANDING,
					      .length = 1,
					      .body = { landing.kind } });
}

static void send_data(struct file *file, u32 binding, u8 flags)
{
	send_frame(file, (struct riovc_desc){ .binding = binding,
					      .flags = flags,
					      .length = RIOVC_PAYLOAD_MAX >>
							below(12),
					      .offset = below(16) * PAGE,
					      .sequence = below(BULK_SLOTS) });
}

/* Take a binding one step on from wherever it is. */
static void talk(struct file *file)
{
	static const u8 types[] = { RIOVC_FRAME_PROBE, RIOVC_FRAME_ARM,
				    RIOVC_FRAME_BELL, RIOVC_FRAME_POLL };
	struct tie *place = &file->ties[below(TIES)];
	const struct tie tie = read_tie(file, place);
	struct riovc_desc control = { .binding = tie.handle,
				      .type = RIOVC_FRAME_REQUEST,
				      .length = sizeof(struct riovc_arm) };

	if (tie.connected)
		control.type = types[below(ARRAY_SIZE(types))];

	if (!READ_ONCE(file->raw.shared))
		set_up(file);
	else if (!tie.handle)
		bind_name(file, place);
	else if (!tie.connected || one_in(4))
		send_frame(file, control);
	else if (one_in(3))
		offer_landing(file, tie.handle);
	else
		send_data(file, tie.handle,
			  tie.attached ? RIOVC_DESC_PLACE : 2 * below(3));
}

static void attach(struct file *file, struct tie *tie,
		   const struct riovc_desc *offer)
{
	struct riovc_landing landing = { .binding = offer->binding,
					 .kind = offer->body[0],
					 .slots = BULK_SLOTS };

	if (call(file, RIOVC_IOC_ATTACH, &landing))
		return;
	keep_region(file, &landing.region);
	if (landing.kind != RIOVC_LANDING_BULK) {
		send_frame(file,
			   (struct riovc_desc){ .binding = offer->binding,
						.type = RIOVC_FRAME_BELL,
						.body = { landing.kind } });
		return;
	}
	LOCKED(file, tie->attached = true);
	send_data(file, offer->binding, RIOVC_DESC_PLACE);
}

/* A REPLY with a body is the last of a handshake. */
static void reply(struct file *file, const struct riovc_desc *to)
{
	send_frame(file,
		   (struct riovc_desc){ .binding = to->binding,
					.type = RIOVC_FRAME_REPLY,
					.length = to->type == RIOVC_FRAME_REPLY,
					.token = to->token });
}

static void connect_tie(struct file *file, struct tie *tie,
			const struct riovc_desc *desc)
{
	saw(SAW_CONNECTION);
	if (read_tie(file, tie).turned)
		saw(SAW_CONNECTION_TO_ANOTHER);
	LOCKED(file, tie->connected = true);
	if (!desc->length)
		reply(file, desc);
}

static void react(struct file *file, struct tie *tie,
		  const struct riovc_desc *desc)
{
	switch (desc->type) {
	case RIOVC_FRAME_REQUEST:
		reply(file, desc);
		break;
	case RIOVC_FRAME_REPLY:
		connect_tie(file, tie, desc);
		break;
	case RIOVC_FRAME_GONE:
		rebind(file, tie);
		break;
	case RIOVC_FRAME_LANDING:
		attach(file, tie, desc);
		break;
	case RIOVC_FRAME_DATA:
		saw(SAW_DATA);
		break;
	case RIOVC_FRAME_PLACED:
		saw(SAW_PLACED);
		break;
	case RIOVC_FRAME_BELL:
		saw(SAW_BELL);
		break;
	}
}

/* The index of the next entry, or -1. Indices that were spoilt are mended. */
static s64 consume(struct riovc_ring *ring, u32 entries)
{
	/* Pairs with the driver's release, after it wrote the entries. */
	const u32 producer = smp_load_acquire(&ring->producer);

	if (producer - ring->consumer > entries)
		ring->consumer = producer;
	if (producer == ring->consumer)
		return -1;
	return ring->consumer++ % entries;
}

static bool take_frame(struct raw *raw, struct riovc_desc *desc)
{
	const struct riovc_ring *fill;
	s64 index;

	if (!raw->shared)
		return false;
	fill = &raw->shared->fill[RAW_LARGEST_CLASS];
	if (fill->producer - READ_ONCE(fill->consumer) <
	    raw->setup.fill_entries)
		raw_fill(raw, RAW_LARGEST_CLASS,
			 one_in(16) ? awkward_number() : below(16) * PAGE);

	index = consume(&raw->shared->rx, raw->setup.rx_entries);
	if (index >= 0)
		*desc = raw->rx[index];
	return index >= 0;
}

static void receive(struct file *file)
{
	struct riovc_desc desc = {};
	bool any = true;

	for (u32 count = 0; any && count < RING_ENTRIES; count++) {
		LOCKED(file, any = take_frame(&file->raw, &desc));
		for (u32 i = 0; any && i < TIES; i++)
			if (read_tie(file, &file->ties[i]).handle ==
			    desc.binding)
				react(file, &file->ties[i], &desc);
	}
}

/* Indices, descriptors, offsets or the first entries of the status table. */
static void scribble_on_rings(struct file *file)
{
	const struct raw *raw = &file->raw;

	pthread_mutex_lock(&file->lock);
	for (u32 i = 0; raw->shared && i < 16; i++)
		spoil(raw->shared, raw->setup.status_offset +
					   TIES * sizeof(struct riovc_status));
	pthread_mutex_unlock(&file->lock);
	call_exactly(file, RIOVC_IOC_KICK, 0);
}

static void sleep_on(struct file *file)
{
	struct pollfd entry = { .fd = file->raw.fd, .events = POLLIN };

	if (one_in(3))
		note(&effect_scores[SAW_POLL], poll(&entry, 1, below(2)) != 1);
	else
		call_exactly(file, one_in(2) ? RIOVC_IOC_WAIT : RIOVC_IOC_WAKE,
			     below(3));
}

static void pace(struct file *file)
{
	CALL(file, PACE, pace, .kind = below(RIOVC_QUEUE_KINDS),
	     .events = below(8), .microseconds = below(2000));
}

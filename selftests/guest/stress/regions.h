/* SPDX-License-Identifier: MIT */
/* Part of driver_stress.c: raw access. */

#define QUEUE_ENTRIES 8
#define WINDOW_SIZE (8 * PAGE)
#define DOORBELL_VALUES 4

/* Of two, so that transfers often find a window, and windows often clash. */
static u64 window_address(void)
{
	return (1ULL + below(2)) << 24;
}

static void keep_buffer(struct file *file, const struct riovc_region *region)
{
	WRITE_ONCE(file->buffer, region->handle);
	keep_region(file, region);
}

static void make_buffer(struct file *file)
{
	static u8 memory[2 * WINDOW_SIZE];
	struct riovc_buffer buffer = { .region.size = WINDOW_SIZE };
	struct riovc_register pin = { .region.size = WINDOW_SIZE,
				      .address = (uintptr_t)memory +
						 below(WINDOW_SIZE),
				      .flags = one_in(4) };
	const u64 address = pin.address;

	if (one_in(2)) {
		if (!call(file, RIOVC_IOC_BUFFER, &buffer))
			keep_buffer(file, &buffer.region);
	} else if (!call(file, RIOVC_IOC_REGISTER, &pin)) {
		/* A read must not overwrite the rest of this program. */
		if (pin.address == address && pin.region.size <= WINDOW_SIZE)
			keep_buffer(file, &pin.region);
		else
			keep_region(file, &pin.region);
	}
}

static void make_window(struct file *file)
{
	struct riovc_window window = { .region.size = WINDOW_SIZE,
				       .address = window_address(),
				       .flags = one_in(2) ? BIT(below(3)) : 0 };

	if (window.flags & (RIOVC_WINDOW_OUTBOUND | RIOVC_WINDOW_MULTICAST))
		window.destid = another_node(file);
	if (!call(file, RIOVC_IOC_WINDOW, &window))
		keep_region(file, &window.region);
}

static void make_queue(struct file *file, u32 kind)
{
	struct queue queue = { .layout = { .kind = kind,
					   .entries = QUEUE_ENTRIES } };
	struct area old;

	if (kind == RIOVC_QUEUE_MESSAGES)
		queue.layout.mailbox = WHOLE_MAILBOX;
	if (kind == RIOVC_QUEUE_TAP)
		queue.layout.snap_length = RIOVC_MESSAGE_MAX >> below(10);
	if (call(file, RIOVC_IOC_QUEUE, &queue.layout))
		return;
	queue.area = map_region(file, &queue.layout.region);
	kind = queue.layout.kind;
	LOCKED(file, old = file->queues[kind].area; file->queues[kind] = queue);
	unmap(&old);
}

static void release_queue(struct file *file)
{
	struct queue *queue = &file->queues[below(RIOVC_QUEUE_KINDS)];
	struct area old;

	LOCKED(file, old = queue->area; queue->area = (struct area){});
	CALL(file, RELEASE, region, .handle = old.region.handle);
	unmap(&old);
}

static void release_region(struct file *file)
{
	CALL(file, RELEASE, region,
	     .handle = READ_ONCE(file->areas[below(AREAS)].region.handle));
}

static void push(struct queue *queue, const void *entry, size_t size)
{
	struct riovc_queue_head *head = (void *)queue->area.data;
	const u32 entries = queue->layout.entries;
	u32 at;

	if (!head)
		return;
	at = READ_ONCE(head->submit.consumer);
	if (head->submit.producer - at <= entries)
		at = head->submit.producer;
	memcpy(queue->area.data + queue->layout.submit_offset +
		       at % entries * size,
	       entry, size);
	/* Publishes the entry. */
	smp_store_release(&head->submit.producer, at + 1);
}

static void submit_transfer(struct file *file)
{
	struct riovc_dma_request request = {
		.address = window_address(),
		.length = WINDOW_SIZE >> below(8),
		.destid = another_node(file),
		.info = below(DOORBELL_VALUES),
		.flags = below(8),
		.write_type = below(RIOVC_WRITE_ALL + 1),
	};

	spoil_sometimes(&request, sizeof(request));
	/* Any other handle might be of memory that must not be read into. */
	request.region = one_in(16) ? 0 : READ_ONCE(file->buffer);
	LOCKED(file,
	       push(&file->queues[RIOVC_QUEUE_DMA], &request, sizeof(request)));
	call_exactly(file, RIOVC_IOC_SUBMIT, 0);
}

static void submit_message(struct file *file)
{
	struct riovc_message message = {
		.destid = file->node == TSI721 ? TSI721_B : TSI721,
		.length = RIOVC_MESSAGE_MAX >> below(10),
		.mailbox = WHOLE_MAILBOX,
	};

	spoil_sometimes(&message, 2 * sizeof(u32));
	LOCKED(file, push(&file->queues[RIOVC_QUEUE_MESSAGES], &message,
			  sizeof(message)));
	call_exactly(file, RIOVC_IOC_SUBMIT, 0);
}

static void drain(struct queue *queue)
{
	static const enum effect effects[RIOVC_QUEUE_KINDS] = {
		[RIOVC_QUEUE_DMA] = SAW_TRANSFER,
		[RIOVC_QUEUE_DOORBELLS] = SAW_DOORBELL,
		[RIOVC_QUEUE_MESSAGES] = SAW_MESSAGE,
		[RIOVC_QUEUE_TAP] = SAW_TAPPED,
	};
	struct riovc_queue_head *head = (void *)queue->area.data;

	while (head && consume(&head->done, queue->layout.entries) >= 0)
		saw(effects[queue->layout.kind]);
	while (head && consume(&head->failed, queue->layout.entries) >= 0)
		saw(SAW_FAILED_TRANSFER);
}

static void use_queue(struct file *file)
{
	const u32 kind = one_in(3) ? RIOVC_QUEUE_DMA :
				     1 + below(RIOVC_QUEUE_KINDS - 1);
	const u16 info = below(DOORBELL_VALUES);

	for (u32 i = 0; i < RIOVC_QUEUE_KINDS; i++)
		LOCKED(file, drain(&file->queues[i]));
	/* Only one file on each Tsi721 can have it. */
	if (READ_ONCE(file->queues[RIOVC_QUEUE_MESSAGES].area.data) &&
	    one_in(2))
		submit_message(file);
	if (!READ_ONCE(file->queues[kind].area.data))
		make_queue(file, kind);
	else if (kind == RIOVC_QUEUE_DMA)
		submit_transfer(file);
	else if (kind == RIOVC_QUEUE_MESSAGES)
		submit_message(file);
	else if (kind == RIOVC_QUEUE_DOORBELLS)
		CALL(file, SUBSCRIBE, subscribe, .first = info,
		     .last = info + below(DOORBELL_VALUES), .flags = below(2));
}

/* Not a request's region: see submit_transfer(). */
static void scribble_on_queue(struct file *file)
{
	const struct queue *queue = &file->queues[below(RIOVC_QUEUE_KINDS)];

	pthread_mutex_lock(&file->lock);
	for (u32 i = 0; queue->area.data && i < 16; i++)
		spoil(queue->area.data, sizeof(struct riovc_queue_head));
	pthread_mutex_unlock(&file->lock);
	call_exactly(file, RIOVC_IOC_SUBMIT, 0);
}

/* Its region may have been released, or its mport removed, or be just then. */
static void touch_region(struct file *file)
{
	const struct area *area = &file->areas[below(AREAS)];

	pthread_mutex_lock(&file->lock);
	if (area->data) {
		u8 *page = area->data + below(area->region.size / PAGE) * PAGE;

		/* This splits the mapping, and that has its pages fault again. */
		madvise(page, PAGE, one_in(2) ? MADV_DONTFORK : MADV_DOFORK);
		WRITE_ONCE(*page, READ_ONCE(*page) + 1);
	}
	pthread_mutex_unlock(&file->lock);
}

static void map_anything(struct file *file)
{
	const size_t size = PAGE << below(8);
	u8 *data = map(file, SAW_MAP_REGION,
		       riovc_region_offset(below(AREAS)) * below(2) +
			       PAGE * (one_in(2) ? 0 : awkward_number()),
		       size);

	if (data)
		REQUIRE(!munmap(data, size));
}

static void ring(struct file *file)
{
	CALL(file, DOORBELL, doorbell, .destid = another_node(file),
	     .info = below(DOORBELL_VALUES));
}

static void limit(struct file *file)
{
	CALL(file, LIMITS, limits, .flags = below(2),
	     .destid = another_node(file),
	     .write_type = below(RIOVC_WRITE_ALL + 1),
	     .in_flight = below(2) * PAGE, .alignment = below(2) * 8);
}

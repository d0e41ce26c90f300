/* SPDX-License-Identifier: MIT */
/* Part of driver_stress.c: the files that the threads share, and their ioctls. */

#define NODES MPORTS
#define FILES 8 /* two on each node */
#define TIES 4
#define AREAS 6

#define PAGE 4096UL
#define POOL_LIMIT (4 * RIOVC_SEGMENT_SIZE)
/* As on the kernel's command line. */
#define RESERVED_MEMORY (256U << 20)
#define WHOLE_MAILBOX 2

/* A binding, as far as we know it. */
struct tie {
	u32 handle;
	u32 peer;
	bool turned; /* from another peer */
	bool connected;
	bool attached; /* for DMA */
};

struct queue {
	struct area area;
	struct riovc_queue layout;
};

struct file {
	pthread_rwlock_t life; /* held for writing to open and close it */
	pthread_mutex_t lock; /* guards the rest, but is not held for ioctls */
	u32 node;
	struct raw raw;
	struct tie ties[TIES];
	struct area areas[AREAS];
	struct queue queues[RIOVC_QUEUE_KINDS];
	u32 buffer; /* the latest region that DMA can use */
};

static struct file files[FILES];
/* The mport of node 0. Those that return get new numbers. */
static atomic_uint first_mport;

#define LOCKED(file, statement)                      \
	do {                                         \
		pthread_mutex_lock(&(file)->lock);   \
		statement;                           \
		pthread_mutex_unlock(&(file)->lock); \
	} while (0)

static u32 another_node(const struct file *file)
{
	return (file->node + 1 + below(NODES - 1)) % NODES;
}

/*
 * Root may ask for what ends the run by design: to rewrite the mport's
 * registers, break its link, overwrite the firmware's memory, use up the
 * guest's, or send to a mailbox that nobody has open.
 */
static void tame(u32 command, union riovc_call *call)
{
	switch (command) {
	case RIOVC_IOC_MAINT:
		if (call->maint.flags & RIOVC_MAINT_WRITE &&
		    call->maint.offset < REG_SPACE_SIZE)
			call->maint.offset = REG_COMPONENT_TAG;
		break;
	case RIOVC_IOC_INJECT:
		/* How often, and on no lane. */
		call->inject.value &= U16_MAX;
		break;
	case RIOVC_IOC_WINDOW:
		if (call->window.flags == RIOVC_WINDOW_RESERVED)
			call->window.physical = RESERVED_MEMORY;
		break;
	case RIOVC_IOC_GROW:
		if (call->grow.size <= RIOVC_POOL_MAX)
			call->grow.size %= 4 * POOL_LIMIT;
		break;
	case RIOVC_IOC_QUEUE:
		if (call->queue.kind == RIOVC_QUEUE_MESSAGES &&
		    call->queue.mailbox % 2)
			call->queue.mailbox++;
		break;
	}
}

static int call_exactly(struct file *file, u32 request, unsigned long argument)
{
	const bool armed = arm_fault(64);
	const int error = disarm_fault(
		armed, ioctl(file->raw.fd, request, argument) ? -errno : 0);

	if (error == -ENODEV)
		saw(SAW_REMOVAL);
	return note(&ioctl_scores[_IOC_NR(request)], error);
}

/* As a program of another age would. The result is then of no use to us. */
static int call_resized(struct file *file, u32 command,
			const union riovc_call *call)
{
	/* One that is cut short would lose its taming. */
	const u32 least = command == RIOVC_IOC_MAINT ? _IOC_SIZE(command) : 0;
	const u32 size = least + below(2 * _IOC_SIZE(command) - least);
	union riovc_call room[2] = {};

	memcpy(room, call, _IOC_SIZE(command));
	if (size > _IOC_SIZE(command) && one_in(2))
		((u8 *)room)[size - 1] = 1;
	return call_exactly(file, _IOC(_IOC_DIR(command), _IOC_TYPE(command), _IOC_NR(command), size), (uintptr_t)room) ?:
		       -EMSGSIZE;
}

/* Make an ioctl, most often with the argument that it was given. */
static int call(struct file *file, u32 command, void *argument)
{
	union riovc_call copy = {};
	int error;

	if (one_in(64))
		return call_exactly(file, command, below(PAGE)) ?: -EFAULT;
	memcpy(&copy, argument, _IOC_SIZE(command));
	spoil_sometimes(&copy, _IOC_SIZE(command));
	tame(command, &copy);
	if (one_in(32) && command != RIOVC_IOC_WINDOW)
		return call_resized(file, command, &copy);

	error = call_exactly(file, command, (uintptr_t)&copy);
	memcpy(argument, &copy, _IOC_SIZE(command));
	return error;
}

#define CALL(file, command, type, ...) \
	call(file, RIOVC_IOC_##command, &(struct riovc_##type){ __VA_ARGS__ })

static u8 *map(struct file *file, enum effect effect, u64 offset, size_t size)
{
	const bool armed = arm_fault(8);
	u8 *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			file->raw.fd, (off_t)offset);

	disarm_fault(armed, 0);
	return note(&effect_scores[effect], data == MAP_FAILED) ? NULL : data;
}

static void unmap(struct area *area)
{
	if (area->data)
		REQUIRE(!munmap(area->data, area->region.size));
	*area = (struct area){};
}

/* The whole of it, so that the mapping also outlives its region. */
static struct area map_region(struct file *file,
			      const struct riovc_region *region)
{
	struct area area = { .region = *region };

	if (region->map_offset)
		area.data = map(file, SAW_MAP_REGION, region->map_offset,
				region->size);
	return area;
}

/* It takes the place of another, which is released. */
static void keep_region(struct file *file, const struct riovc_region *region)
{
	const struct area area = map_region(file, region);
	struct area *place = &file->areas[below(AREAS)];
	struct area old;

	LOCKED(file, old = *place; *place = area);
	if (old.region.handle)
		CALL(file, RELEASE, region, .handle = old.region.handle);
	unmap(&old);
}

static void close_file(struct file *file)
{
	/* So the last reference is sometimes a mapping's. */
	if (one_in(2)) {
		close(file->raw.fd);
		file->raw.fd = -1;
	}
	for (u32 i = 0; i < AREAS; i++)
		unmap(&file->areas[i]);
	for (u32 i = 0; i < RIOVC_QUEUE_KINDS; i++)
		unmap(&file->queues[i].area);
	raw_close(&file->raw);
	memset(file->ties, 0, sizeof(file->ties));
	file->buffer = 0;
}

/* The last two are an ordinary user's. Only this thread changes its ids. */
static void open_file(struct file *file)
{
	const bool ordinary = file - files >= FILES - 2;
	bool armed;

	if (ordinary) {
		REQUIRE(!syscall(SYS_setresuid, -1, NOBODY_UID, -1));
		setfsuid(0);
	}
	armed = arm_fault(16);
	note(&effect_scores[SAW_OPEN],
	     disarm_fault(armed,
			  raw_open(&file->raw, first_mport + file->node)));
	if (ordinary)
		REQUIRE(!syscall(SYS_setresuid, -1, 0, -1));
}

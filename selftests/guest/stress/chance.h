/* SPDX-License-Identifier: MIT */
/* Part of driver_stress.c: dice, spoilt arguments, failed allocations and the tally. */

/* What shows that the calls got as far as doing something. */
enum effect {
	SAW_OPEN,
	SAW_MAP_RINGS,
	SAW_MAP_REGION,
	SAW_POLL,
	SAW_CONNECTION,
	SAW_CONNECTION_TO_ANOTHER,
	SAW_DATA,
	SAW_PLACED,
	SAW_BELL,
	SAW_TRANSFER,
	SAW_FAILED_TRANSFER,
	SAW_DOORBELL,
	SAW_MESSAGE,
	SAW_TAPPED,
	SAW_REMOVAL,
	EFFECT_COUNT
};

static const char *const effect_names[EFFECT_COUNT] = {
	[SAW_OPEN] = "open",
	[SAW_MAP_RINGS] = "mmap of rings",
	[SAW_MAP_REGION] = "mmap of a region",
	[SAW_POLL] = "poll",
	[SAW_CONNECTION] = "connections",
	[SAW_CONNECTION_TO_ANOTHER] = "connections after a turn",
	[SAW_DATA] = "frames by mailbox",
	[SAW_PLACED] = "frames by DMA",
	[SAW_BELL] = "channels' doorbells",
	[SAW_TRANSFER] = "raw transfers",
	[SAW_FAILED_TRANSFER] = "failed raw transfers",
	[SAW_DOORBELL] = "raw doorbells",
	[SAW_MESSAGE] = "raw messages",
	[SAW_TAPPED] = "tapped messages",
	[SAW_REMOVAL] = "calls after a removal",
};

struct score {
	atomic_uint tried;
	atomic_uint succeeded;
};

static struct score ioctl_scores[_IOC_NRMASK + 1];
static struct score command_scores[UINT8_MAX + 1];
static struct score effect_scores[EFFECT_COUNT];

static int note(struct score *score, int error)
{
	score->tried++;
	score->succeeded += !error;
	return error;
}

static void saw(enum effect effect)
{
	note(&effect_scores[effect], 0);
}

static __thread unsigned short dice[3];
/* The thread's fail-nth, or -1 in a kernel that has none. */
static __thread int fault_fd;

static u32 below(u32 limit)
{
	return (u32)(nrand48(dice) >> 4) % limit;
}

static bool one_in(u32 odds)
{
	return !below(odds);
}

/* At or beside a power of two, where the limits lie; or anything. */
static u32 awkward_number(void)
{
	if (one_in(8))
		return jrand48(dice);
	return (u32)(1ULL << below(33)) + below(3) - 1;
}

static void spoil(void *data, size_t size)
{
	const u32 number = awkward_number();

	if (one_in(4))
		((u8 *)data)[below(size)] = number;
	else
		memcpy((u32 *)data + below(size / sizeof(number)), &number,
		       sizeof(number));
}

static void spoil_sometimes(void *data, size_t size)
{
	while (one_in(6))
		spoil(data, size);
}

/* Sometimes fail one of the next @range allocations and copies. */
static bool arm_fault(u32 range)
{
	char text[16];

	if (fault_fd < 0 || !one_in(6))
		return false;
	REQUIRE(pwrite(fault_fd, text,
		       sprintf(text, "%u", 1 + below(1 + below(range))),
		       0) > 0);
	return true;
}

/* A fault that is still to come may strike the write that cancels it. */
static int disarm_fault(bool armed, int error)
{
	REQUIRE(!armed || pwrite(fault_fd, "0", 1, 0) == 1 || errno == EFAULT);
	return error;
}

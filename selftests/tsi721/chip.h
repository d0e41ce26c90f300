/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * riovc_tsi721.ko: a Tsi721, as the kernel's driver sees it. The names of its
 * registers come from that driver's header. See docs/tsi721.md.
 *
 * Locks nest as chip->lock, the model's, chip->queues.lock. So what the fabric
 * does to a chip touches only the queues, and leaves the rest to chip_run().
 * Functions need chip->lock unless they say otherwise.
 */
#ifndef RIOVC_TSI721_CHIP_H
#define RIOVC_TSI721_CHIP_H

#include "kernel/sim/sim.h"

#include <linux/interrupt.h>
#include <linux/kfifo.h>

#include "selftests/tsi721/slot.h"

#include <tsi721.h>

#define CHIP_VECTORS (TSI721_MSIX_I2C_INT + 1)
#define CHIP_PROCESSORS 2
#define CHIP_WINDOW_BARS 2
#define CHIP_BAR_SIZE SZ_4M
/* Of a channel's registers, in each block that has channels. */
#define CHANNEL_STRIDE 0x1000
/* The driver gives mailbox 0 this inbound channel. */
#define FIRST_INBOUND_CHANNEL 4

enum chip_signalling {
	SIGNAL_INTX,
	SIGNAL_MSI,
	SIGNAL_MSIX,
};

/* A pair of registers: causes that writing ones clears, and their enables. */
struct causes {
	u32 raised;
	u32 enabled;
};

enum engine_step {
	STEP_BEGUN, /* the model will say how it ends */
	STEP_DONE,
	STEP_FAILED,
};

struct engine;

/* DMA channels and outbound mailboxes differ in little but their descriptors. */
struct engine_type {
	u32 descriptor_size;
	u32 link_type;
	u32 pointer_register;
	u32 fifo_registers;
	enum engine_step (*begin)(struct engine *engine);
	void (*cancel)(struct engine *engine);
	/* Sees each write first, and looks for violations. */
	void (*audit)(struct engine *engine, u32 offset, u32 value);
};

#define NO_ENDING (-1)

struct engine {
	struct chip *chip;
	const struct engine_type *type;
	u32 number;
	struct causes causes;

	u64 ring;
	u64 next; /* the descriptor that it is at */
	u32 written;
	u32 read;
	union {
		struct tsi721_dma_desc dma;
		struct tsi721_omsg_desc message;
	} descriptor;
	struct model_extent extent;

	/* Each block of the FIFO lists up to eight finished descriptors. */
	u64 fifo;
	u32 fifo_size;
	u32 fifo_read;
	u32 fifo_write;
	struct tsi721_dma_sts block;
	u32 listed;

	bool running;
	bool waiting; /* for the model */
	bool stalled; /* by a full FIFO */
	bool suspending;
	bool aborted;
	bool quiet; /* the interrupt for its last message is to be lost */
	bool freed; /* its ring or its FIFO was */
	int ending; /* an enum model_ending, set under the model's lock alone */
};

/* A ring in the host's memory. Its size is as the register has it. */
struct host_ring {
	u64 base;
	u32 size;
	u32 read;
	u32 write;
};

struct inbound_mailbox {
	struct host_ring buffers;
	struct host_ring descriptors;
	bool started;
	bool freed;
	bool refused; /* a sender waits for room */
};

struct chip_queues {
	spinlock_t lock; /* guards the rest */
	struct inbound_mailbox mailboxes[MODEL_MAILBOXES];
	struct host_ring doorbells;
	bool doorbells_started;
};

struct port_write_unit {
	u32 status;
	u32 enabled;
	u32 words[TSI721_RIO_PW_MSG_SIZE / sizeof(u32)];
};

#define WINDOW_STRIDE 0x20
#define WINDOW_WORDS (WINDOW_STRIDE / sizeof(u32))
#define ZONE_WORDS 3

struct chip_windows {
	u32 inbound[TSI721_IBWIN_NUM][WINDOW_WORDS];
	u64 inbound_bus[TSI721_IBWIN_NUM]; /* as the model was told it */
	u32 outbound[TSI721_OBWIN_NUM][WINDOW_WORDS];
	int outbound_number[TSI721_OBWIN_NUM]; /* the model's, or an error */
	u32 zone[ZONE_WORDS];
	u32 zones[TSI721_OBWIN_NUM][TSI721_PC2SR_ZONES][ZONE_WORDS];
	void *bars[CHIP_WINDOW_BARS];
};

/* The interrupts on their way to one processor. */
struct chip_target {
	struct chip *chip;
	DECLARE_BITMAP(pending, CHIP_VECTORS);
	call_single_data_t call;
	struct irq_work work;
};

struct chip_interrupts {
	enum chip_signalling best; /* that the slot allows */
	enum chip_signalling signalling;
	u32 device_enabled;
	u32 channels_enabled;
	u32 mac_enabled;
	DECLARE_BITMAP(asserted, CHIP_VECTORS);
	int first_irq; /* of CHIP_VECTORS + 1; the last is for INTx and MSI */
	unsigned int irqs[CHIP_VECTORS]; /* by entry of the MSI-X table */
	struct chip_target targets[CHIP_PROCESSORS];
};

/* Bits of chip->news. The first are the inbound mailboxes'. */
#define NEWS_DOORBELL MODEL_MAILBOXES
#define NEWS_PORT_WRITE (NEWS_DOORBELL + 1)

struct chip {
	struct pci_dev pci;
	struct sim_port *port;
	struct model_node *node;
	unsigned int slot;
	unsigned long mapped; /* a bit for each BAR */
	unsigned long news;
	struct irq_work work;
	struct chip_queues queues;

	spinlock_t lock; /* guards the rest */
	bool master;
	struct engine dma[TSI721_DMA_CHNUM];
	struct engine outbound[MODEL_MAILBOXES];
	struct causes inbound[MODEL_MAILBOXES];
	struct causes doorbell;
	struct port_write_unit port_write;
	struct chip_windows windows;
	struct chip_interrupts interrupts;
	u8 message[MODEL_MESSAGE_MAX];
};

static inline struct chip *to_chip(struct pci_dev *pci)
{
	return container_of(pci, struct chip, pci);
}

/* From the handle that the model calls back with. */
static inline struct chip *chip_of(void *mport)
{
	return ((struct sim_port *)mport)->bridge;
}

/* Have chip_run() called. Any context, and no lock. */
static inline void chip_wake(struct chip *chip)
{
	irq_work_queue(&chip->work);
}

static inline void chip_tell(struct chip *chip, unsigned int news)
{
	set_bit(news, &chip->news);
	chip_wake(chip);
}

static inline u32 ring_entries(u32 size)
{
	return 16U << (size & TSI721_DMAC_DSSZ_SIZE_M);
}

static inline u64 join(__le32 high, __le32 low)
{
	return (u64)le32_to_cpu(high) << 32 | le32_to_cpu(low);
}

/*
 * One access to a register. The helpers below each serve both directions, so
 * that a block's registers are listed once.
 */
struct access {
	u32 offset;
	u32 value;
	bool write;
};

static inline void access_plain(struct access *access, u32 *contents)
{
	if (access->write)
		*contents = access->value;
	else
		access->value = *contents;
}

static inline void access_read_only(struct access *access, u32 contents)
{
	if (!access->write)
		access->value = contents;
}

static inline void access_clearing(struct access *access, u32 *contents)
{
	if (access->write)
		*contents &= ~access->value;
	else
		access->value = *contents;
}

static inline void access_half(struct access *access, u64 *address, bool high)
{
	u32 halves[] = { lower_32_bits(*address), upper_32_bits(*address) };

	access_plain(access, &halves[high]);
	*address = (u64)halves[1] << 32 | halves[0];
}

/* chip.c. These take the locks themselves. */
struct chip *chip_create(struct sim_port *port, unsigned int slot,
			 enum chip_signalling best);
void chip_stop(struct chip *chip);
void chip_set_master(struct chip *chip, bool master);
void chip_forget(struct chip *chip, u64 bus);

/* registers.c. No lock. */
void registers_attach(struct chip *chip);
void registers_detach(struct chip *chip);

/* engine.c. Offsets are from the start of the channel's registers. */
extern const struct engine_type dma_engine, message_engine;
void engine_access(struct engine *engine, struct access *access);
bool engine_run(struct engine *engine);
void engine_halt(struct engine *engine);
bool engine_read(struct engine *engine, u64 bus, void *data, u32 length);
bool engine_write(struct engine *engine, u64 bus, const void *data, u32 length);
/* Under the model's lock instead. */
void engine_end(struct engine *engine, enum model_ending ending);

/* inbound.c. The first three are the model's, and need no lock of the chip. */
int inbound_receive(void *mport, const struct model_message *message,
		    u16 source);
bool inbound_is_open(void *mport, u32 mailbox);
bool inbound_ring(void *mport, u16 source, u16 target, u16 info);
void inbound_access(struct chip *chip, u32 mailbox, struct access *access);
void inbound_forget(struct chip *chip, u64 bus);
void doorbell_access(struct chip *chip, struct access *access);
void port_write_access(struct chip *chip, struct access *access);
void port_write_capture(struct chip *chip);

/* window.c. The first two sleep, and need no lock. */
int windows_init(struct chip *chip);
void windows_exit(struct chip *chip);
bool windows_access(struct chip *chip, struct access *access);

/* interrupt.c. Likewise. */
int interrupts_init(struct chip *chip);
void interrupts_exit(struct chip *chip);
bool interrupts_access(struct chip *chip, struct access *access);
void interrupts_review(struct chip *chip);

#endif

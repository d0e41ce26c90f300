/* SPDX-License-Identifier: MIT */
/* The acquisition card in the simulator's `fpga` part, as its feeder sees it. */
#ifndef RIOVC_COMMON_FPGA_H
#define RIOVC_COMMON_FPGA_H

/* To the card, the RAM is a queue of whole frames. */
#define FPGA_RAM_ADDRESS 0x100000U
#define FPGA_RAM_SIZE 0x100000U

/* Big-endian words, in this order, for writes. */
#define CARD_REGISTER_ADDRESS 0x1000U
enum card_register {
	CARD_DESTID,
	CARD_DOORBELL,
	CARD_RING_HIGH,
	CARD_RING_LOW,
	CARD_RING_SIZE,
	CARD_STATUS_HIGH,
	CARD_STATUS_LOW,
	CARD_CREDIT_HIGH,
	CARD_CREDIT_LOW,
	CARD_PERIOD_US,
	CARD_CONTROL, /* writing it resets the card, and empties the queue */
	CARD_FILLED, /* bytes that have been put into the queue */
	CARD_LOSE_PERCENT, /* of credit updates */
	CARD_REGISTERS
};

#define CARD_CONTROL_RUN 0x1U
#define CARD_CONTROL_CREDIT 0x2U

/* Two frames that ask for credit: for before the first frame, and for after. */
#define CARD_REQUEST_ADDRESS 0x1100U
#define CARD_REQUEST_SIZE 96U
#define CARD_ADDRESS_END 0x1200U

/* Words in this order, for maintenance reads. */
#define CARD_REPORT_OFFSET 0x10000U
enum card_report {
	CARD_TAKEN, /* bytes of the queue */
	CARD_SETTLED, /* those that the host is known to have been told of */
	CARD_UPDATES,
	CARD_REQUESTS,
	CARD_UPDATES_LOST,
	CARD_IN_DOUBT, /* frames whose position was not acknowledged */
	CARD_REPORTS
};

#endif

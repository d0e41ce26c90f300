/* SPDX-License-Identifier: MIT */
/* What the rules make of the evidence. They do no I/O and read no clock. */
#ifndef RIOVC_DOCTOR_DIAGNOSIS_H
#define RIOVC_DOCTOR_DIAGNOSIS_H

#include "tools/doctor/evidence.h"

/* The most urgent first. */
enum finding_kind {
	FINDING_NO_CORE,
	FINDING_NO_MPORT,
	FINDING_NO_DRIVER,
	FINDING_PORT_DISABLED,
	FINDING_LINK_DOWN,
	FINDING_LOCKED_OUT,
	FINDING_ACKID_MISMATCH,
	FINDING_LINK_STOPPED,
	FINDING_OUTPUT_DRAINING,
	FINDING_ID_UNSET,
	FINDING_ID_DIFFERS,
	FINDING_ID_STALE,
	FINDING_MASTER_OFF,
	FINDING_NOT_ENABLED,
	FINDING_WRONG_PART,
	FINDING_NO_ROUTE,
	FINDING_DEVICE_SILENT,
	FINDING_MAILBOX_TAKEN,
	FINDING_MAILBOX_MISMATCH,
	FINDING_INJECTION_ON,
	FINDING_LINK_FAILED,
	FINDING_LINK_FLAPPING,
	FINDING_SAME_SOURCE,
	FINDING_SAME_ADDRESS,
	FINDING_LINK_DEGRADED,
	FINDING_CRC_ERRORS,
	FINDING_SYMBOL_ERRORS,
	FINDING_PROTOCOL_ERRORS,
	FINDING_PACKETS_REFUSED,
	FINDING_CHECKING_OFF,
	FINDING_OUTPUT_DROPPED,
	FINDING_RETRY_LIMIT,
	FINDING_WRONG_ID,
	FINDING_RESPONSE_TIMEOUT,
	FINDING_UNSOLICITED,
	FINDING_LOGICAL_ERRORS,
	FINDING_RETRANSMISSIONS,
	FINDING_INTERRUPT_STORM,
	FINDING_PORT_WRITE_STORM,
	FINDING_INTERRUPTS_SILENT,
	FINDING_CREDIT_STARVED,
	FINDING_LONG_TIMEOUT,
	FINDING_LINK_NARROW,
	FINDING_LINK_SLOW,
	FINDING_LINK_RETRIES,
	FINDING_OVERRUN,
	FINDING_NOT_SEEN,
	FINDING_UNARMED,
	FINDING_KINDS
};

struct finding {
	enum finding_kind kind;
	bool advice;
	char *where;
	char *evidence;
	char *next;
};

/* What a link's findings explain, so that later rules do not report it again. */
#define EXPLAINS_SILENCE 0x1U /* requests or their responses do not cross */
#define EXPLAINS_ERRORS 0x2U /* its own ports' */
#define EXPLAINS_LOSS 0x4U /* of some of the packets that cross */
#define EXPLAINS_ALL 0x7U

struct diagnosis {
	const struct evidence *evidence;
	struct {
		struct finding *items;
		u32 count;
	} findings;
	u8 *explains; /* for each port */
	u32 explains_anywhere;
};

void diagnose(struct diagnosis *diagnosis, const struct evidence *evidence);
void diagnosis_free(struct diagnosis *diagnosis);
/* Returns STATUS_FAILED if there is more than advice. */
int diagnosis_print(const struct diagnosis *diagnosis);
/* The text form of one finding, whose @next may be empty; and its last line. */
void finding_print(const char *heading, const char *evidence, const char *next);
void finding_print_count(u32 count);

/* The families of rules. Each goes by what the ones before it explain. */
void check_machine(struct diagnosis *diagnosis);
void check_links(struct diagnosis *diagnosis);
void check_settings(struct diagnosis *diagnosis);
void check_mailboxes(struct diagnosis *diagnosis);
void check_errors(struct diagnosis *diagnosis);
void check_retries(struct diagnosis *diagnosis);
void check_answers(struct diagnosis *diagnosis);
void check_losses(struct diagnosis *diagnosis);
void check_interrupts(struct diagnosis *diagnosis);
void check_throughput(struct diagnosis *diagnosis);
void check_coverage(struct diagnosis *diagnosis);

/*
 * Returns whether the port's captures accuse a device, and reports it if so. If
 * they only hint at one, it adds that to *@text.
 */
bool check_captures(struct diagnosis *diagnosis, const struct seen_port *port,
		    char **text);

/* It takes over @next. The result lasts until the next call. */
__printf(5, 6) struct finding *report(struct diagnosis *diagnosis,
				      enum finding_kind kind, const char *where,
				      char *next, const char *format, ...);

/* Each of these is about the link of @port, and so about both its ends. */
void explain(struct diagnosis *diagnosis, const struct seen_port *port,
	     u32 what);
bool is_explained(const struct diagnosis *diagnosis,
		  const struct seen_port *port, u32 what);
/* On any link between two endpoints; anywhere, if one of them is NULL. */
bool is_explained_between(const struct diagnosis *diagnosis,
			  const struct seen_port *a, const struct seen_port *b,
			  u32 what);

/* Whether it is the end by which the rules visit its link, once. */
bool leads_link(const struct seen_port *port);

#endif

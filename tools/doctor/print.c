// SPDX-License-Identifier: MIT
/* Findings for people, and for scripts. */
#include <stdlib.h>

#include "tools/common/globals.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/doctor/diagnosis.h"

#define TEXT_WIDTH 76
#define INDENT "    "

/* Scripts depend on the ids. */
static const struct {
	const char *id;
	const char *title;
} kinds[FINDING_KINDS] = {
	[FINDING_NO_CORE] = { "no-core", "the kernel has no RapidIO core" },
	[FINDING_NO_MPORT] = { "no-mport", "there is no mport" },
	[FINDING_NO_DRIVER] = { "no-driver", "riovc.ko does not answer" },
	[FINDING_PORT_DISABLED] = { "port-disabled",
				    "the port is switched off" },
	[FINDING_LINK_DOWN] = { "link-down", "the link is down" },
	[FINDING_LOCKED_OUT] = { "port-locked-out", "the port is locked out" },
	[FINDING_ACKID_MISMATCH] = { "ackid-mismatch",
				     "the two ends disagree about ackIDs" },
	[FINDING_LINK_STOPPED] = { "link-stopped",
				   "an error has stopped the link" },
	[FINDING_OUTPUT_DRAINING] = { "output-draining",
				      "the port discards all its output" },
	[FINDING_ID_UNSET] = { "id-unset", "it has no id" },
	[FINDING_ID_DIFFERS] = { "id-differs", "its id is not the plan's" },
	[FINDING_ID_STALE] = { "id-stale", "it takes messages for an old id" },
	[FINDING_MASTER_OFF] = { "master-off", "it may not send requests" },
	[FINDING_NOT_ENABLED] = { "port-not-enabled",
				  "the port passes only maintenance" },
	[FINDING_WRONG_PART] = { "wrong-part",
				 "another device answers in its place" },
	[FINDING_NO_ROUTE] = { "no-route", "no route leads there and back" },
	[FINDING_DEVICE_SILENT] = { "device-silent",
				    "the device does not answer" },
	[FINDING_MAILBOX_TAKEN] = { "mailbox-taken",
				    "another driver has the mailbox" },
	[FINDING_MAILBOX_MISMATCH] = { "mailbox-mismatch",
				       "nodes use different mailboxes" },
	[FINDING_INJECTION_ON] = { "injection-on", "error injection is on" },
	[FINDING_LINK_FAILED] = { "link-failed",
				  "errors have reached the failed threshold" },
	[FINDING_LINK_FLAPPING] = { "link-flapping",
				    "the link keeps going down" },
	[FINDING_SAME_SOURCE] = { "same-source",
				  "the damaged packets all come from one device" },
	[FINDING_SAME_ADDRESS] = { "same-address",
				   "the damaged packets are all for one address" },
	[FINDING_LINK_DEGRADED] = { "link-degraded",
				    "errors have reached the degraded threshold" },
	[FINDING_CRC_ERRORS] = { "crc-errors", "packets arrive damaged" },
	[FINDING_SYMBOL_ERRORS] = { "symbol-errors",
				    "control symbols arrive damaged" },
	[FINDING_PROTOCOL_ERRORS] = { "protocol-errors",
				      "the link protocol has had errors" },
	[FINDING_PACKETS_REFUSED] = { "packets-refused",
				      "the far end refuses packets" },
	[FINDING_CHECKING_OFF] = { "checking-off", "error checking is off" },
	[FINDING_OUTPUT_DROPPED] = { "output-dropped",
				     "the port has dropped packets" },
	[FINDING_RETRY_LIMIT] = { "retry-limit",
				  "a packet has used up its retries" },
	[FINDING_WRONG_ID] = { "wrong-id", "packets for another id arrive" },
	[FINDING_RESPONSE_TIMEOUT] = { "response-timeout",
				       "requests have gone unanswered" },
	[FINDING_UNSOLICITED] = { "unsolicited-response",
				  "responses arrive for no request" },
	[FINDING_LOGICAL_ERRORS] = { "logical-errors",
				     "requests have been refused or malformed" },
	[FINDING_RETRANSMISSIONS] = { "retransmissions",
				      "frames are lost, though the links are clean" },
	[FINDING_INTERRUPT_STORM] = { "interrupt-storm",
				      "receive interrupts come with no message" },
	[FINDING_PORT_WRITE_STORM] = { "port-write-storm",
				       "port-writes come in a flood" },
	[FINDING_INTERRUPTS_SILENT] = { "interrupts-silent",
					"messages come with no interrupt" },
	[FINDING_CREDIT_STARVED] = { "credit-starved",
				     "the channel is stuck without credit" },
	[FINDING_LONG_TIMEOUT] = { "long-timeout", "time-outs are long" },
	[FINDING_LINK_NARROW] = { "link-narrow",
				  "the link is narrower than it could be" },
	[FINDING_LINK_SLOW] = { "link-slow",
				"the link is slower than it could be" },
	[FINDING_LINK_RETRIES] = { "link-retries",
				   "the far end answers retry" },
	[FINDING_OVERRUN] = { "receiver-overrun",
			      "a program has no room for its frames" },
	[FINDING_NOT_SEEN] = { "not-seen", "not everything was checked" },
	[FINDING_UNARMED] = { "unarmed", "ports count no errors" },
};

static void print_wrapped(const char *text)
{
	while (*text) {
		size_t length = strlen(text);

		if (length > TEXT_WIDTH) {
			const char *gap = memrchr(text, ' ', TEXT_WIDTH + 1);

			length = gap ? (size_t)(gap - text) :
				       strcspn(text, " ");
		}
		printf(INDENT "%.*s\n", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

/* The next step stays on one line, so that it can be pasted. */
void finding_print(const char *heading, const char *evidence, const char *next)
{
	char *safe_heading = escape_text(heading, true);
	char *safe_evidence = escape_text(evidence, true);
	char *safe_next = escape_text(next, true);

	puts(safe_heading);
	print_wrapped(safe_evidence);
	if (*next)
		printf(INDENT "Next: %s\n", safe_next);
	putchar('\n');
	free(safe_heading);
	free(safe_evidence);
	free(safe_next);
}

void finding_print_count(u32 count)
{
	if (count)
		printf("%u finding%s.\n", count, count == 1 ? "" : "s");
	else
		puts("No findings.");
}

static void print_finding(const struct finding *finding)
{
	char *heading = format_text("%s%s: %s [%s]",
				    finding->advice ? "Advice for " : "",
				    finding->where, kinds[finding->kind].title,
				    kinds[finding->kind].id);

	finding_print(heading, finding->evidence, finding->next);
	free(heading);
}

static void add_finding(struct json_object *list, const struct finding *finding)
{
	struct json_object *record = add_record(list);

	put_text(record, "id", kinds[finding->kind].id);
	put_text(record, "where", finding->where);
	put_text(record, "evidence", finding->evidence);
	put_text(record, "next", finding->next);
}

/* By urgency, and within a kind the nearest first. Returns how many. */
static u32 put_findings(const struct diagnosis *diagnosis, bool advice,
			struct json_object *list)
{
	u32 count = 0;

	for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
		for_each_in(finding, diagnosis->findings) {
			if (finding->kind != kind || finding->advice != advice)
				continue;
			count++;
			if (globals.json)
				add_finding(list, finding);
			else
				print_finding(finding);
		}
	}
	return count;
}

int diagnosis_print(const struct diagnosis *diagnosis)
{
	struct json_object *document = new_record();
	const u32 count = put_findings(diagnosis, false,
				       put_list(document, "findings"));

	put_findings(diagnosis, true, put_list(document, "advice"));
	print_lists(document);
	if (!globals.json)
		finding_print_count(count);
	return count ? STATUS_FAILED : STATUS_DONE;
}

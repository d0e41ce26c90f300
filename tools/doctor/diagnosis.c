// SPDX-License-Identifier: MIT
/* The order of the rules, and what they share. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/doctor/diagnosis.h"

struct finding *report(struct diagnosis *diagnosis, enum finding_kind kind,
		       const char *where, char *next, const char *format, ...)
{
	struct finding *finding = list_grow(diagnosis->findings);
	va_list arguments;

	finding->kind = kind;
	finding->where = must(strdup(where));
	finding->next = next;
	va_start(arguments, format);
	finding->evidence = format_list(format, arguments);
	va_end(arguments);
	return finding;
}

static u8 *explained_at(const struct diagnosis *diagnosis,
			const struct seen_port *port)
{
	return &diagnosis->explains[port - diagnosis->evidence->ports.items];
}

void explain(struct diagnosis *diagnosis, const struct seen_port *port,
	     u32 what)
{
	*explained_at(diagnosis, port) |= what;
	if (port->partner)
		*explained_at(diagnosis, port->partner) |= what;
	diagnosis->explains_anywhere |= what;
}

bool is_explained(const struct diagnosis *diagnosis,
		  const struct seen_port *port, u32 what)
{
	return *explained_at(diagnosis, port) & what;
}

/* The ways to two ports part somewhere, and what follows lies between them. */
bool is_explained_between(const struct diagnosis *diagnosis,
			  const struct seen_port *a, const struct seen_port *b,
			  u32 what)
{
	u32 found;

	if (!a || !b)
		return diagnosis->explains_anywhere & what;
	found = *explained_at(diagnosis, a) | *explained_at(diagnosis, b);
	for (a = a->via, b = b->via; a != b;) {
		const struct seen_port **farther =
			!b || (a && a->depth > b->depth) ? &a : &b;

		found |= *explained_at(diagnosis, *farther);
		*farther = (*farther)->via;
	}
	return found & what;
}

bool leads_link(const struct seen_port *port)
{
	return !port->partner || port->partner > port ||
	       port->partner->partner != port;
}

void diagnose(struct diagnosis *diagnosis, const struct evidence *evidence)
{
	*diagnosis = (struct diagnosis){
		.evidence = evidence,
		.explains = must(calloc(evidence->ports.count + 1, 1)),
	};
	check_machine(diagnosis);
	if (!evidence->local)
		return;
	check_links(diagnosis);
	check_settings(diagnosis);
	check_mailboxes(diagnosis);
	check_errors(diagnosis);
	check_retries(diagnosis);
	check_answers(diagnosis);
	check_losses(diagnosis);
	check_interrupts(diagnosis);
	check_throughput(diagnosis);
	check_coverage(diagnosis);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for_each_in(finding, diagnosis->findings) {
		free(finding->where);
		free(finding->evidence);
		free(finding->next);
	}
	free(diagnosis->findings.items);
	free(diagnosis->explains);
}

// SPDX-License-Identifier: MIT
/* rioctl fabric header: the DSPs' forwarding registers, for their firmware. */
#include <common/dsp.h>

#include "tools/common/message.h"
#include "tools/rioctl/command.h"
#include "tools/rioctl/fabric_offline.h"

static const char opening[] =
	"/*\n"
	" * Made by `rioctl fabric header`: change the plan, not this file.\n"
	" * Each DSP calls riovc_dsp_configure() with its own id.\n"
	" * Its own id, and turning off its ports' id filters, are left to the firmware.\n"
	" */\n"
	"#ifndef RIOVC_DSP_TABLES_H\n"
	"#define RIOVC_DSP_TABLES_H\n"
	"\n"
	"#include <stdint.h>\n"
	"\n"
	"struct riovc_dsp_write {\n"
	"\tuint32_t address;\n"
	"\tuint32_t mask; /* the other bits are kept */\n"
	"\tuint32_t value;\n"
	"};\n"
	"\n"
	"struct riovc_dsp {\n"
	"\tconst char *name;\n"
	"\tconst char *part;\n"
	"\tuint32_t id;\n"
	"\tconst struct riovc_dsp_write *writes; /* up to an address of 0 */\n"
	"};\n"
	"\n";

static const char closing[] =
	"\t{ 0, 0, 0, 0 }\n"
	"};\n"
	"\n"
	"/* Returns 0, or -1 if the plan has no DSP with this id. */\n"
	"static inline int riovc_dsp_configure(uint32_t id)\n"
	"{\n"
	"\tconst struct riovc_dsp *dsp = riovc_dsps;\n"
	"\tconst struct riovc_dsp_write *step;\n"
	"\n"
	"\twhile (dsp->name && dsp->id != id)\n"
	"\t\tdsp++;\n"
	"\tif (!dsp->name)\n"
	"\t\treturn -1;\n"
	"\tfor (step = dsp->writes; step->address; step++) {\n"
	"\t\tvolatile uint32_t *reg =\n"
	"\t\t\t(volatile uint32_t *)(uintptr_t)step->address;\n"
	"\n"
	"\t\t*reg = (*reg & ~step->mask) | step->value;\n"
	"\t}\n"
	"\treturn 0;\n"
	"}\n"
	"\n"
	"#endif\n";

/*
 * Names stand only in strings, never in comments or identifiers. An octal escape
 * ends after three digits, and a hex one would swallow what follows.
 */
static void print_string(const char *text)
{
	putchar('"');
	for (const u8 *byte = (const u8 *)text; *byte; byte++) {
		if (strchr("\"\\?", *byte))
			printf("\\%c", *byte);
		else if (*byte < ' ' || *byte > '~')
			printf("\\%03o", *byte);
		else
			putchar(*byte);
	}
	putchar('"');
}

static void print_writes(const struct riovc_tables *tables,
			 const struct plan_node *node)
{
	struct riovc_dsp_register reg;

	printf("static const struct riovc_dsp_write riovc_dsp_0x%02x[] = {\n",
	       node->id);
	for (u32 i = 0; !riovc_tables_dsp(tables, node->index, i, &reg); i++)
		printf("\t{ 0x%08x, 0x%08x, 0x%08x }, /* %s%s */\n",
		       reg.address, reg.mask, reg.value, reg.name,
		       reg.unused ? ": off" : "");
	puts("\t{ 0, 0, 0 }\n};\n");
}

static void print_header(const struct plan *plan,
			 const struct riovc_tables *tables)
{
	fputs(opening, stdout);
	for (u32 i = 0; i < plan->node_count; i++)
		if (dsp_family_of(plan->nodes[i].part))
			print_writes(tables, &plan->nodes[i]);
	puts("static const struct riovc_dsp riovc_dsps[] = {");
	for (u32 i = 0; i < plan->node_count; i++) {
		const struct plan_node *node = &plan->nodes[i];

		if (!dsp_family_of(node->part))
			continue;
		fputs("\t{ ", stdout);
		print_string(node->name);
		printf(", \"%s\", 0x%02x, riovc_dsp_0x%02x },\n",
		       node->part->name, node->id, node->id);
	}
	fputs(closing, stdout);
}

static void put_registers(struct json_object *list,
			  const struct riovc_tables *tables, u32 node)
{
	struct riovc_dsp_register reg;

	for (u32 i = 0; !riovc_tables_dsp(tables, node, i, &reg); i++) {
		struct json_object *record = add_record(list);

		put_text(record, "name", reg.name);
		put_hex(record, "address", reg.address);
		put_hex(record, "mask", reg.mask);
		put_hex(record, "value", reg.value);
		put_flag(record, "used", !reg.unused);
	}
}

static void print_json(const struct plan *plan,
		       const struct riovc_tables *tables)
{
	struct json_object *list = new_list();

	for (u32 i = 0; i < plan->node_count; i++) {
		const struct plan_node *node = &plan->nodes[i];
		struct json_object *record;

		if (!dsp_family_of(node->part))
			continue;
		record = add_record(list);
		put_text(record, "name", node->name);
		put_text(record, "part", node->part->name);
		put_number(record, "id", node->id);
		put_registers(put_list(record, "registers"), tables, i);
	}
	print_list("dsps", list);
}

int fabric_print_header(const char *path)
{
	struct audited_plan audited;
	int status = audited_plan_open(&audited, path);

	/* Firmware built from such tables would lose packets without a trace. */
	if (!status && audited.faults)
		status = complain(
			STATUS_FAILED,
			"%s has %d fault%s; see `rioctl fabric check --offline`",
			audited.plan->source, audited.faults,
			audited.faults == 1 ? "" : "s");
	if (!status && globals.json)
		print_json(audited.plan, audited.tables);
	else if (!status)
		print_header(audited.plan, audited.tables);
	audited_plan_close(&audited);
	return status;
}

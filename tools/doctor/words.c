// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include <common/regs.h>
#include <riovc/decode.h>

#include "tools/common/message.h"
#include "tools/doctor/words.h"

#define ROLL_NAMES_MAX 8
/* No shell gives any of these a meaning. */
#define PLAIN_LETTERS                                                    \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" \
	"_-./:,+@"

void roll_add(struct roll *roll, const char *name)
{
	if (roll->count++ < ROLL_NAMES_MAX)
		append(&roll->text, "%s%s", roll->text ? ", " : "", name);
}

void roll_close(struct roll *roll)
{
	if (roll->count > ROLL_NAMES_MAX)
		append(&roll->text, " and %u more",
		       roll->count - ROLL_NAMES_MAX);
}

/* With no @port they are a port's errors. */
static char *error_names(const struct seen_port *port, u32 errors)
{
	char *names = NULL;

	while (errors) {
		const u32 bit = BIT(fls(errors) - 1);
		const struct riovc_error_type *type =
			port ? riovc_logical_error(
				       port_reg(port, RIOVC_SNAP_IDENTITY),
				       bit) :
			       riovc_port_error(bit);

		append(&names, "%s", names ? ", " : "");
		if (type)
			append(&names, "%s", type->name);
		else
			append(&names, "bit 0x%08x", bit);
		errors &= ~(bit | (type ? type->mask : 0));
	}
	return names ?: format_text("no error");
}

char *port_error_names(u32 errors)
{
	return error_names(NULL, errors);
}

char *logical_error_names(const struct seen_port *port, u32 errors)
{
	return error_names(port, errors);
}

char *peer_name(const struct evidence *evidence, s32 id)
{
	const struct seen_port *port = evidence_port_of(evidence, id);

	return port ? format_text("%s", port->device) :
		      format_text("id 0x%02x", id);
}

char *channel_where(const struct evidence *evidence,
		    const struct seen_channel *channel)
{
	const struct seen_mport *mport =
		&evidence->mports.items[channel->mport_index];

	return format_text("%s:%s", mport->port->device, channel->name);
}

/* As one word for a shell. */
static char *quoted(const char *text)
{
	char *word, *end;

	if (*text && !text[strspn(text, PLAIN_LETTERS)])
		return format_text("%s", text);

	word = must(calloc(strlen(text) + 1, strlen("'\\''")));
	end = stpcpy(word, "'");
	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") :
				      mempcpy(end, text, 1);
	*end = '\'';
	return word;
}

static void append_word(char **command, const char *before, const char *word)
{
	append(command, "%s", before);
	append_owned(command, quoted(word));
}

char *command_on(const struct evidence *evidence,
		 const struct seen_mport *mport, const char *verb,
		 const char *operand, const char *options, ...)
{
	const bool like_option = operand && *operand == '-';
	char *command = format_text("rioctl");
	va_list arguments;

	if (evidence->plan_option)
		append_word(&command, " --plan ", evidence->plan_option);
	if (evidence->mports.count > 1)
		append_word(&command, " -n ", mport->name);
	append(&command, " %s", verb);
	if (operand && !like_option)
		append_word(&command, " ", operand);
	va_start(arguments, options);
	append_owned(&command, format_list(options, arguments));
	va_end(arguments);
	if (like_option)
		append_word(&command, " -- ", operand);
	return command;
}

char *port_command(const struct evidence *evidence,
		   const struct seen_port *port, const char *verb,
		   const char *options)
{
	const bool from_afar = port->sight == SIGHT_READ || !port->mport;

	return command_on(evidence, from_afar ? evidence->local : port->mport,
			  verb, port->name, "%s", options);
}

char *write_command(const struct evidence *evidence,
		    const struct seen_port *port, u32 offset, u32 value)
{
	const struct riovc_site *site = &port->snapshot.site;
	char *command = command_on(evidence, port->mport ?: evidence->local,
				   "reg write", NULL, " 0x%x 0x%08x", offset,
				   value);

	if (!port->mport)
		append(&command, " --peer 0x%x --hops %u", site->destid,
		       site->hops);
	return command;
}

char *serial_write_command(const struct evidence *evidence,
			   const struct seen_port *port, u32 offset, u32 value)
{
	const u32 block = port_reg(port, RIOVC_SNAP_SERIAL_BLOCK);
	const u32 stride = block & REG_BLOCK_MAP2 ? REG_PORT_STRIDE_MAP2 :
						    REG_PORT_STRIDE_MAP1;

	if (offset >= REG_PORT_FIRST)
		offset += port->snapshot.site.port * stride;
	return write_command(evidence, port, (block >> 16) + offset, value);
}

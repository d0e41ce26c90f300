// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <riovc/decode.h>
#include <riovc/riovc.h>

#include "tools/common/message.h"
#include "tools/common/value.h"
#include "tools/monitor/metrics.h"

#define PREFIX "riovc_"
#define COUNTER_SUFFIX "_total"

/* A metric that is a member of one of the library's listings. */
struct member {
	const char *name;
	const char *help;
	size_t offset;
	size_t size;
};

#define MEMBER(type, member) \
	LIST(offsetof(type, member), sizeof(((type *)0)->member))
#define OF_MPORT(member) MEMBER(struct riovc_mport_info, member)
#define OF_CHANNEL(member) MEMBER(struct riovc_channel_info, member)

static const struct member mport_metrics[] = {
	{ "mport_link_up", "Whether the mport's link is up.",
	  OF_MPORT(link_up) },
	{ "mport_endpoints", "Open files.", OF_MPORT(endpoints) },
	{ "mport_tx_messages_total", "Messages sent.", OF_MPORT(tx_messages) },
	{ "mport_tx_frames_total", "Frames sent through the mailbox.",
	  OF_MPORT(tx_frames) },
	{ "mport_rx_messages_total", "Messages received.",
	  OF_MPORT(rx_messages) },
	{ "mport_rx_frames_total", "Frames received through the mailbox.",
	  OF_MPORT(rx_frames) },
	{ "mport_nudges_total", "Messages sent to provoke a completion.",
	  OF_MPORT(nudges) },
	{ "mport_reopens_total", "Restarts of a halted outbound ring.",
	  OF_MPORT(reopens) },
	{ "mport_rx_interrupts_total", "Receive interrupts.",
	  OF_MPORT(rx_interrupts) },
	{ "mport_rx_idle_interrupts_total",
	  "Receive interrupts that found no message.",
	  OF_MPORT(rx_idle_interrupts) },
	{ "mport_rx_polled_total", "Messages found without an interrupt.",
	  OF_MPORT(rx_polled) },
	{ "mport_port_writes_total", "Port-writes received.",
	  OF_MPORT(port_writes) },
	{ "mport_events_total", "Link events sent.", OF_MPORT(events) },
	{ "mport_events_dropped_total", "Link events over the rate limit.",
	  OF_MPORT(events_dropped) },
};

static const struct member channel_metrics[] = {
	{ "channel_tx_frames_total", "Data frames sent.",
	  OF_CHANNEL(tx_frames) },
	{ "channel_tx_bytes_total", "Payload sent.", OF_CHANNEL(tx_bytes) },
	{ "channel_rx_frames_total", "Data frames received.",
	  OF_CHANNEL(rx_frames) },
	{ "channel_rx_bytes_total", "Payload received.", OF_CHANNEL(rx_bytes) },
	{ "channel_retransmits_total", "Frames sent again.",
	  OF_CHANNEL(retransmits) },
	{ "channel_window_frames", "What this end has room for.",
	  OF_CHANNEL(window) },
	{ "channel_credit_frames", "What this end may send now.",
	  OF_CHANNEL(credit) },
};

static const struct port_metric {
	const char *name;
	const char *help;
	enum riovc_link_value value;
	double scale;
} port_metrics[] = {
	{ "port_lanes", "Lanes in use.", RIOVC_LINK_LANES, 1 },
	{ "port_lane_baud", "The rate of each lane.", RIOVC_LINK_GBAUD, 1e9 },
	{ "port_error_counter", "The leaky error counter.", RIOVC_LINK_COUNTER,
	  1 },
	{ "port_error_peak", "Its peak since it was cleared.", RIOVC_LINK_PEAK,
	  1 },
	{ "port_error_leak_per_second", "How fast it leaks, nominally.",
	  RIOVC_LINK_TOLERATED, 1 },
	{ "port_degraded_threshold", "Where it means degraded; 0 for never.",
	  RIOVC_LINK_DEGRADED_AT, 1 },
	{ "port_failed_threshold", "Where it means failed; 0 for never.",
	  RIOVC_LINK_FAILED_AT, 1 },
};

/* The samples of one metric must stand together, so all is listed first. */
struct sheet {
	FILE *stream;
	const char *metric;
	struct riovc_channel_info *channels;
	u32 channel_count;
};

static void start_metric(struct sheet *sheet, const char *name,
			 const char *help)
{
	fprintf(sheet->stream,
		"# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help,
		name, strstr(name, COUNTER_SUFFIX) ? "counter" : "gauge");
	sheet->metric = name;
}

/* Returns false if some bytes had to be spelt as \xNN. */
static bool write_quoted(FILE *stream, const char *text)
{
	char *lines = must(strdup(text));
	bool exact = true;

	fputc('"', stream);
	for (char *rest = lines; rest;) {
		const char *line = strsep(&rest, "\n");
		char *safe = escape_text(line, true);

		exact &= !strcmp(safe, line);
		for (const char *at = safe; *at; at++)
			fprintf(stream, strchr("\\\"", *at) ? "\\%c" : "%c",
				*at);
		fputs(rest ? "\\n" : "\"", stream);
		free(safe);
	}
	free(lines);
	return exact;
}

static void add_label(const struct sheet *sheet, const char *key,
		      const char *text)
{
	fprintf(sheet->stream, ",%s=", key);
	if (write_quoted(sheet->stream, text))
		return;

	/* Or another name could be spelt the same, and spoil both series. */
	fprintf(sheet->stream, ",%s_hex=\"", key);
	for (; *text; text++)
		fprintf(sheet->stream, "%02x", (u8)*text);
	fputc('"', sheet->stream);
}

static void start_sample(const struct sheet *sheet)
{
	fprintf(sheet->stream, PREFIX "%s{mport=", sheet->metric);
	write_quoted(sheet->stream, target.local->name);
}

static void end_sample(const struct sheet *sheet, u64 value)
{
	fprintf(sheet->stream, "} %" PRIu64 "\n", value);
}

/* @key may be NULL, for no further label. */
static void start_port(const struct sheet *sheet, const struct followed *port,
		       const char *key, const char *text)
{
	start_sample(sheet);
	add_label(sheet, "port", port->place->name);
	if (key)
		add_label(sheet, key, text);
}

static void write_readable(const struct sheet *sheet,
			   const struct followed *port)
{
	start_port(sheet, port, NULL, NULL);
	end_sample(sheet, !!followed_snapshot(port));
}

static void write_state(const struct sheet *sheet, const struct followed *port)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);

	for (u32 state = 0; snapshot && state <= RIOVC_LINK_OK; state++) {
		start_port(sheet, port, "state", riovc_link_state_name(state));
		end_sample(sheet, state == riovc_link_state(snapshot));
	}
}

static void write_armed(const struct sheet *sheet, const struct followed *port)
{
	if (!followed_snapshot(port))
		return;
	start_port(sheet, port, NULL, NULL);
	end_sample(sheet, port->counter >= 0);
}

static void write_detected(const struct sheet *sheet,
			   const struct followed *port, enum riovc_snap reg)
{
	const struct riovc_snapshot *snapshot = followed_snapshot(port);

	for (u32 bit = BIT(31); snapshot && bit; bit >>= 1) {
		const u32 identity = snapshot->regs[RIOVC_SNAP_IDENTITY];
		const struct riovc_error_type *type =
			reg == RIOVC_SNAP_DETECT ?
				riovc_port_error(bit) :
				riovc_logical_error(identity, bit);

		/* An error that has several bits is one series, at its lowest. */
		if (!type || type->mask & (bit - 1) ||
		    !(snapshot->regs[reg] & type->mask))
			continue;
		start_port(sheet, port, "error", type->name);
		end_sample(sheet, 1);
	}
}

static void write_link_errors(const struct sheet *sheet,
			      const struct followed *port)
{
	write_detected(sheet, port, RIOVC_SNAP_DETECT);
}

static void write_logical_errors(const struct sheet *sheet,
				 const struct followed *port)
{
	write_detected(sheet, port, RIOVC_SNAP_LOGICAL_DETECT);
}

static void write_events(const struct sheet *sheet, const struct followed *port)
{
	for (u32 bit = 0; bit < CAUSES_MAX && riovc_cause_name(BIT(bit));
	     bit++) {
		start_port(sheet, port, "cause", riovc_cause_name(BIT(bit)));
		end_sample(sheet, port->by_cause[bit]);
	}
}

static void write_each(struct sheet *sheet, const struct ports *ports,
		       const char *name, const char *help,
		       void (*write)(const struct sheet *sheet,
				     const struct followed *port))
{
	start_metric(sheet, name, help);
	for (u32 i = 0; i < ports->count; i++)
		write(sheet, &ports->list[i]);
}

static void write_values(struct sheet *sheet, const struct ports *ports,
			 const struct port_metric *metric)
{
	start_metric(sheet, metric->name, metric->help);
	for (u32 i = 0; i < ports->count; i++) {
		const struct riovc_snapshot *snapshot =
			followed_snapshot(&ports->list[i]);
		const double value =
			snapshot ? riovc_link_value(snapshot, metric->value) :
				   -1;

		if (value < 0)
			continue;
		start_port(sheet, &ports->list[i], NULL, NULL);
		fprintf(sheet->stream, "} %.12g\n", value * metric->scale);
	}
}

static void write_ports(struct sheet *sheet, const struct ports *ports,
			bool with_events)
{
	write_each(sheet, ports, "port_readable",
		   "Whether its registers could be read.", write_readable);
	write_each(sheet, ports, "port_state", "1 for the state that it is in.",
		   write_state);
	write_each(sheet, ports, "port_armed", "Whether it counts any error.",
		   write_armed);
	for (size_t i = 0; i < ARRAY_SIZE(port_metrics); i++)
		write_values(sheet, ports, &port_metrics[i]);
	write_each(sheet, ports, "port_error_detected",
		   "A link error that is set in its detect register.",
		   write_link_errors);
	write_each(sheet, ports, "port_logical_error_detected",
		   "A logical or transport error that is set in its device.",
		   write_logical_errors);
	if (with_events)
		write_each(sheet, ports, "port_events_total",
			   "Link events that this monitor has seen.",
			   write_events);
}

static u64 value_of(const void *info, const struct member *member)
{
	const void *at = (const u8 *)info + member->offset;

	return member->size == sizeof(u64) ? *(const u64 *)at :
					     *(const u32 *)at;
}

static int write_mport(const struct riovc_mport_info *info, void *user)
{
	struct sheet *sheet = user;

	for (size_t i = 0; i < ARRAY_SIZE(mport_metrics); i++) {
		start_metric(sheet, mport_metrics[i].name,
			     mport_metrics[i].help);
		start_sample(sheet);
		end_sample(sheet, value_of(info, &mport_metrics[i]));
	}
	start_metric(sheet, "mport_drops_total", "Frames dropped, by reason.");
	for (u32 reason = 0; riovc_drop_name(reason); reason++) {
		start_sample(sheet);
		add_label(sheet, "reason", riovc_drop_name(reason));
		end_sample(sheet, info->drops[reason]);
	}
	return 0;
}

static int keep_channel(const struct riovc_channel_info *info, void *user)
{
	struct sheet *sheet = user;

	sheet->channels = must(reallocarray(
		sheet->channels, sheet->channel_count + 1, sizeof(*info)));
	sheet->channels[sheet->channel_count] = *info;
	sheet->channels[sheet->channel_count++].name = must(strdup(info->name));
	return 0;
}

static void start_channel(const struct sheet *sheet,
			  const struct riovc_channel_info *channel)
{
	start_sample(sheet);
	add_label(sheet, "channel", channel->name);
	if (channel->peer >= 0)
		fprintf(sheet->stream, ",peer=\"%d\"", channel->peer);
}

static void write_channels(struct sheet *sheet)
{
	const struct riovc_channel_info *channels = sheet->channels;

	start_metric(sheet, "channel_info", "Its state, and its sending path.");
	for (u32 i = 0; i < sheet->channel_count; i++) {
		start_channel(sheet, &channels[i]);
		add_label(sheet, "state", riovc_state_name(channels[i].state));
		add_label(sheet, "path", riovc_path_name(channels[i].path));
		end_sample(sheet, 1);
	}
	for (size_t m = 0; m < ARRAY_SIZE(channel_metrics); m++) {
		const struct member *metric = &channel_metrics[m];

		start_metric(sheet, metric->name, metric->help);
		for (u32 i = 0; i < sheet->channel_count; i++) {
			start_channel(sheet, &channels[i]);
			end_sample(sheet, value_of(&channels[i], metric));
		}
	}
}

static int write_all(FILE *stream, const struct ports *ports, bool with_events)
{
	const int index = (int)target.local->index;
	struct sheet sheet = { .stream = stream };
	int error = riovc_list_channels(index, keep_channel, &sheet);

	error = error ?: riovc_list_mports(index, write_mport, &sheet);
	if (!error) {
		write_ports(&sheet, ports, with_events);
		write_channels(&sheet);
	}
	for (u32 i = 0; i < sheet.channel_count; i++)
		free((char *)sheet.channels[i].name);
	free(sheet.channels);
	return library_status(error);
}

/* That of any new file, since node_exporter runs as a user of its own. */
static mode_t usual_mode(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

static int replace(const char *path, char *temporary, const struct ports *ports,
		   bool with_events)
{
	const int fd = mkstemp(temporary);
	bool written;
	FILE *stream;
	int status;

	if (fd < 0)
		return complain(STATUS_FAILED,
				"cannot make a file beside %s: %m", path);
	stream = must(fdopen(fd, "w"));
	status = write_all(stream, ports, with_events);
	written = !fchmod(fd, usual_mode()) && !ferror(stream);
	written &= !fclose(stream);
	if (!status && (!written || rename(temporary, path)))
		status = complain(STATUS_FAILED, "cannot write %s: %m", path);
	if (status)
		unlink(temporary);
	return status;
}

int metrics_write(const char *path, const struct ports *ports, bool with_events)
{
	struct stat old;
	char *temporary;
	int status;

	if (!strcmp(path, "-"))
		return write_all(stdout, ports, with_events);
	if (!lstat(path, &old) && !S_ISREG(old.st_mode))
		return complain(
			STATUS_USAGE,
			"%s is not a plain file, and --prometheus would replace it; '-' is standard output",
			path);

	/* The collector reads only the names that end in .prom. */
	temporary = format_text("%s.XXXXXX", path);
	status = replace(path, temporary, ports, with_events);
	free(temporary);
	return status;
}

// SPDX-License-Identifier: MIT
/* rioctl monitor: its options, and which of them go together. */
#include <unistd.h>

#include <uapi/riovc_raw.h>

#include "tools/common/message.h"
#include "tools/monitor/follow.h"
#include "tools/rioctl/raw.h"

#define INTERVAL_MAX_MS 3600000
#define DEFAULT_DEPTH 4096
#define DEPTH_MAX (1U << 20)

static struct follow_options options = { .count = UNSET,
					 .idle_ms = UNSET,
					 .interval_ms = 1000 };
static bool all;

static const struct setting settings[] = {
	{ "all", NULL, "follow every port, but no DSP's or FPGA's", VALUE_FLAG,
	  .value = &all },
	{ "poll", NULL, "have the driver poll the remote ones", VALUE_FLAG,
	  .value = &options.poll },
	{ "interval", "SECONDS", "between polls, tables and files (default 1)",
	  VALUE_SECONDS, .value = &options.interval_ms,
	  .min = RIOVC_POLL_MS_MIN, .max = INTERVAL_MAX_MS },
	{ "history", NULL, "start with the events that the driver has kept",
	  VALUE_FLAG, .value = &options.history },
	{ "count", "N", "end after this many events and captured messages",
	  VALUE_NUMBER, .value = &options.count, .min = 1, .max = UNSET - 1 },
	{ "idle", "SECONDS", "end once none has come for this long",
	  VALUE_SECONDS, .value = &options.idle_ms, .max = RAW_SECONDS_MAX_MS },
	{ "once", NULL, "give the history, one table or one file, and end",
	  VALUE_FLAG, .value = &options.once },
	{ "quiet", NULL, "print no events", VALUE_FLAG, .value = &options.quiet,
	  .letter = 'q' },
	{ "live", NULL, "show a table of error rates instead", VALUE_FLAG,
	  .value = &options.live },
	{ "prometheus", "FILE", "keep metrics in this file, for node_exporter",
	  VALUE_TEXT, .value = &options.prometheus },
	{ "capture", "FILE", "write frames and captured packets, for Wireshark",
	  VALUE_TEXT, .value = &options.capture },
	{ "snap", "BYTES", "to capture of each message (default 4096)",
	  VALUE_BYTES, .value = &options.snap_length, .min = RIOVC_TAP_SNAP_MIN,
	  .max = RIOVC_MESSAGE_MAX },
	{ "depth", "N", "messages that may wait: a power of two (default 4096)",
	  VALUE_NUMBER, .value = &options.depth, .min = 2, .max = DEPTH_MAX },
	{}
};

static bool is_output(const char *path)
{
	return path && !strcmp(path, "-");
}

static bool is_empty(const char *path)
{
	return path && !*path;
}

static unsigned int claims_on_output(void)
{
	return options.live + is_output(options.prometheus) +
	       is_output(options.capture);
}

static const char *contradiction(bool named)
{
	if (named && all)
		return "name ports or give --all, but not both";
	if (options.poll && !named && !all)
		return "--poll needs the ports to poll: name them, or give --all";
	if (is_empty(options.capture) || is_empty(options.prometheus))
		return "a FILE's name cannot be empty";
	if (!options.capture && (options.snap_length || options.depth))
		return "--snap and --depth need --capture";
	if (claims_on_output() > 1)
		return "only one of --live, '--prometheus -' and '--capture -' can have standard output";
	if (options.capture && options.prometheus &&
	    !strcmp(options.capture, options.prometheus))
		return "--capture and --prometheus need a file each";
	if (is_output(options.capture) && isatty(STDOUT_FILENO))
		return "a capture is binary, and standard output is a terminal; pipe it to 'wireshark -k -i -'";
	if (!options.once)
		return NULL;
	if (options.poll || options.idle_ms != UNSET)
		return "--once does not wait, so it takes neither --poll nor --idle";
	if (!options.history &&
	    (options.capture || !(options.live || options.prometheus)))
		return "--once needs --history, or else --live or --prometheus without --capture";
	return NULL;
}

static int run(char **operands)
{
	const char *refusal = contradiction(*operands);
	struct ports ports;
	int status;

	if (refusal)
		return complain(STATUS_USAGE, "%s", refusal);
	options.quiet |= claims_on_output() > 0;
	options.depth = options.depth ?: DEFAULT_DEPTH;

	status = ports_open(&ports, operands, all);
	if (status)
		return status;
	status = follow_run(&ports, &options);
	ports_close(&ports);
	return status;
}

static const struct verb verb = {
	.name = VERB_DEFAULT,
	.operands = "[NODE/PORT...]",
	.summary = "Follow link events, error rates and frames",
	.details =
		"It prints 'ready' on standard error, and then each event of the mport, or of the\n"
		"ports named. The table and the metrics cover those, or else the mport's own port.\n"
		"A remote port is heard from only by its port-writes, unless it is polled.\n"
		"FILE can be '-'. Payloads that take the direct path are not captured; start the\n"
		"programs with RIOVC_DIRECT=0 to see them.\n"
		"It needs CAP_SYS_RAWIO, and unless --once, CAP_NET_ADMIN.",
	.settings = { settings },
	.max_operands = U32_MAX,
	.run = run,
};

const struct object monitor_object = {
	.name = "monitor",
	.summary = "Follow link events, error rates and frames",
	.verbs = (const struct verb *const[]){ &verb, NULL },
	.verbless = true,
};

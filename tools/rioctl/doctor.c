// SPDX-License-Identifier: MIT
/* rioctl doctor: what is wrong, how it knows, and what to do next. */
#include "tools/common/message.h"
#include "tools/doctor/bundle.h"
#include "tools/doctor/diagnosis.h"
#include "tools/doctor/gather.h"
#include "tools/rioctl/command.h"

#define INTERVAL_MS 250

static struct gather_options options = { .interval_ms = UNSET };
static const char *save_path, *from_path;

static const struct setting settings[] = {
	{ "probe", NULL, "send link-requests, to learn each partner's ackID",
	  VALUE_FLAG, .value = &options.probe },
	{ "devices", NULL, "also read every DSP and FPGA", VALUE_FLAG,
	  .value = &options.devices },
	{ "interval", "SECONDS", "between the two samples (default: 0.25)",
	  VALUE_SECONDS, .value = &options.interval_ms, .min = 10,
	  .max = 3600000 },
	{ "save", "FILE", "also save the evidence as a bundle", VALUE_TEXT,
	  .value = &save_path },
	{ "from", "FILE", "go by a bundle, and not by this machine", VALUE_TEXT,
	  .value = &from_path },
	{}
};

static int find_evidence(struct evidence *evidence, char **operands)
{
	if (from_path &&
	    (*operands || options.probe || options.devices ||
	     options.interval_ms != UNSET || globals.node || globals.plan))
		return complain(
			STATUS_USAGE,
			"a bundle has its own mport, plan and samples, so --from takes no port, -n, --plan, --probe, --devices or --interval");
	if (from_path)
		return bundle_load(evidence, from_path);

	options.named = operands;
	if (options.interval_ms == UNSET)
		options.interval_ms = INTERVAL_MS;
	return gather(evidence, &options);
}

static int judge(const struct evidence *evidence)
{
	struct diagnosis diagnosis;
	int status;

	diagnose(&diagnosis, evidence);
	status = diagnosis_print(&diagnosis);
	diagnosis_free(&diagnosis);
	return status;
}

static int run(char **operands)
{
	struct evidence evidence = {};
	int status = find_evidence(&evidence, operands);
	int saved = STATUS_DONE;

	if (!status && save_path)
		saved = bundle_save(&evidence, save_path);
	/* The findings are worth having even if the disk is full. */
	if (!status && !(save_path && !strcmp(save_path, "-")))
		status = judge(&evidence);
	evidence_free(&evidence);
	return status ?: saved;
}

static const struct verb doctor_verb = {
	.name = VERB_DEFAULT,
	.operands = "[NODE/PORT...]",
	.summary = "Find what is wrong, and what to do next",
	.details =
		"It changes no setting. It reads a DSP or an FPGA only if that is named, or with\n"
		"--devices. Without CAP_SYS_RAWIO it checks only the counters. The exit status\n"
		"is 2 if there are findings, and 0 for advice alone.",
	.settings = { settings },
	.max_operands = U32_MAX,
	.run = run,
};

const struct object doctor_object = {
	.name = "doctor",
	.summary = "Find what is wrong, and what to do next",
	.verbs = (const struct verb *const[]){ &doctor_verb, NULL },
	.verbless = true,
};

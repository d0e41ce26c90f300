// SPDX-License-Identifier: MIT
/* The presets, and the contradictions that need no port to be seen. */
#include <common/regs.h>

#include "lib/error.h"
#include "lib/health/settings.h"

#define ALWAYS_IN_PRODUCTION                                 \
	(REG_DETECT_PACKET_CRC | REG_DETECT_CORRUPT_SYMBOL | \
	 REG_DETECT_PROTOCOL)

struct preset {
	u32 port;
	u32 logical;
	double tolerate;
	double degraded;
	double failed;
};

static const struct preset presets[] = {
	[PRESET_OFF] = { .degraded = 0 },
	/* Nothing leaks, so the counter is a total, and the first error tells. */
	[PRESET_BRINGUP] = { REG_DETECT_SERIAL, REG_LOGICAL_COMMON, 0, 1, 255 },
	/*
	 * Without errors of single characters, which also strike an idle link,
	 * and without refusals, which the partner counts as what they were.
	 */
	[PRESET_PRODUCTION] = { REG_DETECT_SERIAL_1_3 &
					~(REG_DETECT_NOT_ACCEPTED |
					  REG_DETECT_DELINEATION),
				REG_LOGICAL_COMMON, 1, 8, 64 },
};

static void fill(struct riovc_err_settings *settings, enum err_key key,
		 double value)
{
	if (!is_given(settings, key))
		settings->values[key] = value;
	settings->given |= BIT(key);
}

static void spell_out(struct riovc_err_settings *settings)
{
	const enum err_preset which =
		(enum err_preset)settings->values[KEY_PRESET];
	const struct preset *preset = &presets[which];

	if (!settings->replaces) {
		settings->port.add |= preset->port;
		settings->logical.add |= preset->logical;
	}
	settings->replaces = true;
	fill(settings, KEY_ERRORS, 0);
	if (which == PRESET_OFF) {
		fill(settings, KEY_ON_FAILED, ON_FAILED_RETRY);
	} else {
		fill(settings, KEY_TOLERATE, preset->tolerate);
		fill(settings, KEY_PORT_WRITES, PORT_WRITES_HERE);
	}
	fill(settings, KEY_DEGRADED, preset->degraded);
	fill(settings, KEY_FAILED, preset->failed);
}

static bool is_set(const struct riovc_err_settings *settings, enum err_key key)
{
	return is_given(settings, key) && settings->values[key] > 0;
}

static int check_counting(const struct riovc_err_settings *settings,
			  const struct riovc_err_settings *whole)
{
	const u32 counted = whole->port.add & ~whole->port.remove &
			    ~REG_DETECT_HOT_SWAP;
	const double *values = whole->values;

	if (values[KEY_PRESET] == PRESET_PRODUCTION &&
	    ~counted & ALWAYS_IN_PRODUCTION)
		return fail(
			-EINVAL,
			"the preset production always counts packet-crc, corrupt-symbol and protocol; add to it with +NAME, or leave the preset out");
	if (whole->replaces && !counted &&
	    (is_set(settings, KEY_DEGRADED) || is_set(settings, KEY_FAILED)))
		return fail(
			-EINVAL,
			"a threshold is given, but no link error is enabled, so nothing would count toward it");
	if (is_set(whole, KEY_DEGRADED) && is_set(whole, KEY_FAILED) &&
	    values[KEY_FAILED] <= values[KEY_DEGRADED])
		return fail(
			-EINVAL,
			"failed (%.0f) must be above degraded (%.0f), since a link degrades first",
			values[KEY_FAILED], values[KEY_DEGRADED]);
	if (is_given(whole, KEY_FAILED) && !is_set(whole, KEY_FAILED) &&
	    (is_set(whole, KEY_ON_FAILED) || is_set(whole, KEY_CAP)))
		return fail(-EINVAL,
			    "%s needs a failed threshold, and that is off",
			    is_set(whole, KEY_CAP) ? "cap" : "on-failed");
	return 0;
}

static int check_times(const struct riovc_err_settings *settings)
{
	const double *values = settings->values;

	if (is_set(settings, KEY_LINK_TIMEOUT) &&
	    is_set(settings, KEY_RESPONSE_TIMEOUT) &&
	    values[KEY_RESPONSE_TIMEOUT] <= values[KEY_LINK_TIMEOUT])
		return fail(
			-EINVAL,
			"response-timeout must exceed link-timeout, or a request is given up while its link may still recover");
	if (is_set(settings, KEY_TTL) &&
	    is_set(settings, KEY_RESPONSE_TIMEOUT) &&
	    values[KEY_RESPONSE_TIMEOUT] <= values[KEY_TTL])
		return fail(
			-EINVAL,
			"response-timeout must exceed ttl, or a packet outlives the request that it belongs to");
	return 0;
}

int err_resolve(const struct riovc_err_settings *settings,
		struct riovc_err_settings *whole)
{
	*whole = *settings;
	if (is_given(settings, KEY_PRESET))
		spell_out(whole);
	return check_counting(settings, whole) ?: check_times(whole);
}

int riovc_err_check(const struct riovc_err_settings *settings)
{
	struct riovc_err_settings whole;

	return err_resolve(settings, &whole);
}

// SPDX-License-Identifier: MIT
/* From error settings to one port's registers. All is checked before a write. */
#include "lib/error.h"
#include "lib/health/access.h"
#include "lib/health/settings.h"

#define COUNTING                                                   \
	(BIT(KEY_ERRORS) | BIT(KEY_TOLERATE) | BIT(KEY_DEGRADED) | \
	 BIT(KEY_FAILED) | BIT(KEY_CAP) | BIT(KEY_ON_FAILED))
#define ON_FAILED_BITS \
	(REG_PORT_CONTROL_STOP_ON_FAILED | REG_PORT_CONTROL_DROP_ON_FAILED)
#define SWITCH_TTL_MAX 0.1
/* Halfway between two rates that are ten times apart. */
#define SQRT_10 3.1623

struct arming {
	struct access access;
	struct riovc_err_settings settings;
	unsigned int flags;
	u32 own_id; /* all ones while it has none */
	bool wide_ids;
};

static bool wants(const struct arming *arming, enum err_key key)
{
	return is_given(&arming->settings, key);
}

/* What the port will have. */
static double value_of(const struct arming *arming, enum err_key key,
		       enum riovc_link_value present)
{
	return wants(arming, key) ?
		       arming->settings.values[key] :
		       riovc_link_value(&arming->access.snapshot, present);
}

static bool is_remote(const struct arming *arming)
{
	return arming->access.snapshot.site.flags & RIOVC_SITE_REMOTE;
}

static bool is_tsi721(const struct arming *arming)
{
	return snap(&arming->access, RIOVC_SNAP_IDENTITY) ==
	       REG_IDENTITY_TSI721;
}

static int require(struct arming *arming, u32 keys, bool possible,
		   const char *lack)
{
	const u32 impossible = possible ? 0 : arming->settings.given & keys;

	if (impossible && !(arming->flags & RIOVC_ERR_WHERE_POSSIBLE))
		return fail(-EOPNOTSUPP, "%s cannot be set: %s",
			    riovc_err_key(__builtin_ctz(impossible)), lack);
	arming->settings.given &= ~impossible;
	return 0;
}

static int check_registers(struct arming *arming)
{
	const struct access *access = &arming->access;
	const bool on_switch = is_switch(&access->snapshot);
	const bool freescale = has(access, RIOVC_SNAP_PRETCR);
	const bool bold = arming->settings.values[KEY_UNCONFIRMED];
	const bool refused = arming->settings.values[KEY_ON_FAILED] ==
			     ON_FAILED_DROP_REFUSED;
	int error = require(arming, COUNTING | BIT(KEY_PORT_WRITES),
			    has(access, RIOVC_SNAP_RATE),
			    "the port has no error counter");

	error = error ?:
			require(arming, BIT(KEY_ON_FAILED),
				on_switch || !refused,
				"only a switch drops what its partner refuses");
	error = error ?:
			require(arming, BIT(KEY_RESPONSE_TIMEOUT), !on_switch,
				"a switch awaits no responses");
	error = error ?:
			require(arming, BIT(KEY_TTL),
				freescale ||
					has(access, RIOVC_SNAP_TIME_TO_LIVE),
				"only switches and Freescale parts have it");
	error = error ?:
			require(arming,
				BIT(KEY_RETRY_LIMIT) |
					BIT(KEY_LOGICAL_RETRY_LIMIT),
				freescale, "only Freescale parts have it");
	error = error ?:
			require(arming, BIT(KEY_TTL),
				!freescale || bold ||
					arming->settings.values[KEY_TTL] == 0,
				"Freescale's unit for it is unconfirmed; add unconfirmed to write it even so");
	if (!error && wants(arming, KEY_LOGICAL_RETRY_LIMIT) && !bold)
		return fail(
			-EINVAL,
			"the field for logical-retry-limit is unconfirmed; add unconfirmed to write it even so");
	return error;
}

static int check_thresholds(const struct arming *arming)
{
	const double degraded = value_of(arming, KEY_DEGRADED,
					 RIOVC_LINK_DEGRADED_AT);
	const double failed = value_of(arming, KEY_FAILED,
				       RIOVC_LINK_FAILED_AT);
	const double *values = arming->settings.values;

	if ((wants(arming, KEY_DEGRADED) || wants(arming, KEY_FAILED)) &&
	    failed > 0 && failed <= degraded)
		return fail(
			-EINVAL,
			"failed (%.0f) must be above degraded (%.0f), as the port would then have them; give both",
			failed, degraded);
	if (failed == 0 &&
	    ((wants(arming, KEY_ON_FAILED) && values[KEY_ON_FAILED] > 0) ||
	     (wants(arming, KEY_CAP) && values[KEY_CAP] > 0)))
		return fail(
			-EINVAL,
			"on-failed and cap need a failed threshold, and the port's is off");
	return 0;
}

static int check_times(const struct arming *arming)
{
	const double ttl = value_of(arming, KEY_TTL, RIOVC_LINK_TIME_TO_LIVE);
	const double link = value_of(arming, KEY_LINK_TIMEOUT,
				     RIOVC_LINK_TIMEOUT);
	const double tsi721_max = REG_RESPONSE_TIMEOUT_TSI721 *
				  TSI721_TIMEOUT_COUNT_SECONDS;

	if (is_switch(&arming->access.snapshot))
		return wants(arming, KEY_TTL) &&
				       ttl > SWITCH_TTL_MAX * (1 + 1e-9) ?
			       fail(-EINVAL,
				    "a switch's ttl is at most 100ms") :
			       0;
	if ((wants(arming, KEY_TTL) || wants(arming, KEY_LINK_TIMEOUT)) &&
	    ttl > 0 && ttl <= link)
		return fail(
			-EINVAL,
			"on Freescale, ttl (%gs) must exceed link-timeout (%gs), or the port drains at each error that it would have mended",
			ttl, link);
	if (wants(arming, KEY_RESPONSE_TIMEOUT) && is_tsi721(arming) &&
	    arming->settings.values[KEY_RESPONSE_TIMEOUT] > tsi721_max)
		return fail(-EINVAL,
			    "a Tsi721's response-timeout is at most %.2fs",
			    tsi721_max);
	return 0;
}

static int note_id(const struct riovc_mport_info *info, void *argument)
{
	struct arming *arming = argument;

	arming->own_id = info->id;
	arming->wide_ids = info->id_bits == 16;
	return 0;
}

/* The mport's own port is polled, and needs no port-write to tell of itself. */
static int check_target(struct arming *arming)
{
	const double target = arming->settings.values[KEY_PORT_WRITES];
	int error;

	if (target == PORT_WRITES_KEEP ||
	    (target == PORT_WRITES_HERE && !is_remote(arming)))
		arming->settings.given &= ~BIT(KEY_PORT_WRITES);
	if (!wants(arming, KEY_PORT_WRITES))
		return 0;

	error = riovc_list_mports(riovc_mport_index(arming->access.mport),
				  note_id, arming);
	if (error)
		return error;
	if (target == PORT_WRITES_HERE && arming->own_id == U32_MAX)
		return fail(
			-EINVAL,
			"port-writes cannot come here, since the mport has no id; set one, or give port-writes keep");
	if (target >= 0xff && !arming->wide_ids)
		return fail(
			-EINVAL,
			"port-writes names an id above 0xfe, on a fabric with 8-bit ids");
	return 0;
}

static u32 counts(double seconds, double count_seconds, u32 mask)
{
	const double most = REG_GET(mask, mask);

	return REG_PUT(mask,
		       min_t(double, seconds / count_seconds + 0.5, most));
}

static void write_time(struct arming *arming, enum err_key key, u32 offset,
		       u32 mask, double count_seconds)
{
	if (wants(arming, key))
		access_change(&arming->access, offset, mask,
			      counts(arming->settings.values[key],
				     count_seconds, mask));
}

static void write_limits(struct arming *arming)
{
	struct access *access = &arming->access;
	const u32 response = in_serial_block(access, REG_RESPONSE_TIMEOUT);

	write_time(arming, KEY_LINK_TIMEOUT,
		   in_serial_block(access, REG_LINK_TIMEOUT), REG_TIMEOUT_VALUE,
		   TIMEOUT_COUNT_SECONDS);
	if (is_tsi721(arming))
		write_time(arming, KEY_RESPONSE_TIMEOUT, response,
			   REG_RESPONSE_TIMEOUT_TSI721,
			   TSI721_TIMEOUT_COUNT_SECONDS);
	else
		write_time(arming, KEY_RESPONSE_TIMEOUT, response,
			   REG_TIMEOUT_VALUE, TIMEOUT_COUNT_SECONDS);
	if (is_switch(&access->snapshot))
		write_time(arming, KEY_TTL,
			   in_error_block(access, REG_TIME_TO_LIVE),
			   REG_TIME_TO_LIVE_VALUE, TIME_TO_LIVE_COUNT_SECONDS);
	else
		write_time(arming, KEY_TTL,
			   in_freescale_port(access, REG_FSL_LOPTTLCR),
			   REG_FSL_LOPTTLCR_VALUE, LIFETIME_COUNT_SECONDS);

	if (wants(arming, KEY_RETRY_LIMIT))
		access_change(access, REG_FSL_PRETCR, REG_FSL_PRETCR_LIMIT,
			      (u32)arming->settings.values[KEY_RETRY_LIMIT]);
	if (wants(arming, KEY_LOGICAL_RETRY_LIMIT))
		access_change(
			access, REG_FSL_LRETCR, REG_FSL_LRETCR_LIMIT,
			(u32)arming->settings.values[KEY_LOGICAL_RETRY_LIMIT]);
}

/* The nearest, by ratio, of the eight rates that there are. */
static u32 bias_for(double tolerated)
{
	double rate = 1000;
	u32 bias = 1;

	if (tolerated == 0)
		return 0;
	for (; bias < 0x80 && tolerated * SQRT_10 < rate; bias <<= 1)
		rate /= 10;
	return bias;
}

static u32 cap_code(double cap)
{
	if (cap == 0)
		return 3;
	return cap == 16 ? 2 : cap == 4;
}

static u32 replace(u32 word, u32 mask, u32 field)
{
	return (word & ~mask) | REG_PUT(mask, field);
}

static u32 changed(u32 enabled, const struct err_change *change)
{
	return (enabled | change->add) & ~change->remove;
}

static void write_counter(struct arming *arming)
{
	const struct riovc_err_settings *settings = &arming->settings;
	const double *values = settings->values;
	struct access *access = &arming->access;
	/* Linux's switch drivers rely on the hot-swap bits. */
	const u32 replaced = settings->replaces ? REG_DETECT_SERIAL : 0;
	struct riovc_rates rates = {
		.site = access->snapshot.site,
		.enable = changed(snap(access, RIOVC_SNAP_RATE_ENABLE) &
					  ~replaced,
				  &settings->port),
		.rate = snap(access, RIOVC_SNAP_RATE),
		.thresholds = snap(access, RIOVC_SNAP_THRESHOLDS),
	};

	if (wants(arming, KEY_TOLERATE))
		rates.rate = replace(rates.rate, REG_RATE_BIAS,
				     bias_for(values[KEY_TOLERATE]));
	if (wants(arming, KEY_CAP))
		rates.rate = replace(rates.rate, REG_RATE_CAP,
				     cap_code(values[KEY_CAP]));
	if (wants(arming, KEY_DEGRADED))
		rates.thresholds = replace(rates.thresholds,
					   REG_THRESHOLDS_DEGRADED,
					   (u32)values[KEY_DEGRADED]);
	if (wants(arming, KEY_FAILED))
		rates.thresholds = replace(rates.thresholds,
					   REG_THRESHOLDS_FAILED,
					   (u32)values[KEY_FAILED]);

	/* To write the rate back unchanged would lose the errors since the read. */
	rates.mask = (wants(arming, KEY_ERRORS) ? RIOVC_RATES_ENABLE : 0) |
		     (rates.rate != snap(access, RIOVC_SNAP_RATE) ?
			      RIOVC_RATES_RATE :
			      0) |
		     (rates.thresholds != snap(access, RIOVC_SNAP_THRESHOLDS) ?
			      RIOVC_RATES_THRESHOLDS :
			      0);
	if (rates.mask && !access->error)
		access->error = riovc_rates_set(access->mport, &rates);
}

static void write_reactions(struct arming *arming)
{
	static const u32 bits[] = {
		[ON_FAILED_STOP] = REG_PORT_CONTROL_STOP_ON_FAILED,
		[ON_FAILED_DROP] = ON_FAILED_BITS,
		[ON_FAILED_DROP_REFUSED] = REG_PORT_CONTROL_DROP_ON_FAILED,
	};
	const struct riovc_err_settings *settings = &arming->settings;
	struct access *access = &arming->access;

	/* All the device's ports share these, so only -NAME takes one away. */
	if (wants(arming, KEY_ERRORS) && has(access, RIOVC_SNAP_LOGICAL_ENABLE))
		access_write(access, in_error_block(access, REG_LOGICAL_ENABLE),
			     changed(snap(access, RIOVC_SNAP_LOGICAL_ENABLE),
				     &settings->logical));
	if (wants(arming, KEY_ON_FAILED))
		access_change(access, in_serial_port(access, REG_PORT_CONTROL),
			      ON_FAILED_BITS,
			      bits[(u32)settings->values[KEY_ON_FAILED]]);
}

static void write_notification(struct arming *arming)
{
	const double *values = arming->settings.values;
	const bool here = wants(arming, KEY_PORT_WRITES) &&
			  values[KEY_PORT_WRITES] == PORT_WRITES_HERE;
	struct access *access = &arming->access;

	if (wants(arming, KEY_PORT_WRITES))
		access_write(access,
			     in_error_block(access, REG_PORT_WRITE_TARGET),
			     REG_PUT(REG_PORT_WRITE_TARGET_ID,
				     here ? arming->own_id :
					    (u32)values[KEY_PORT_WRITES]) |
				     (arming->wide_ids ?
					      REG_PORT_WRITE_TARGET_DEV16 :
					      0));
	if (access->error)
		return;

	if (wants(arming, KEY_POLL) || here)
		access->error = riovc_port_watch(
			access->mport, &access->snapshot.site,
			(unsigned int)(values[KEY_POLL] * 1000 + 0.5), 0);
	else if (is_remote(arming) && wants(arming, KEY_PRESET) &&
		 values[KEY_PRESET] == PRESET_OFF)
		riovc_port_unwatch(access->mport, &access->snapshot.site);
}

int riovc_err_apply(struct riovc_mport *mport, const struct riovc_site *site,
		    const struct riovc_err_settings *settings,
		    unsigned int flags)
{
	struct arming arming = { .flags = flags };
	int error;

	if (flags & ~(RIOVC_ERR_WHERE_POSSIBLE | RIOVC_ERR_DRY_RUN))
		return fail(-EINVAL, "libriovc %s has no flag %#x",
			    RIOVC_VERSION, flags);
	error = err_resolve(settings, &arming.settings);
	error = error ?: access_open(&arming.access, mport, site);
	error = error ?: check_registers(&arming);
	error = error ?: check_thresholds(&arming);
	error = error ?: check_times(&arming);
	error = error ?: check_target(&arming);
	if (error || flags & RIOVC_ERR_DRY_RUN)
		return error;

	/* So that the first error finds somebody to tell. */
	write_notification(&arming);
	write_limits(&arming);
	write_counter(&arming);
	write_reactions(&arming);
	return arming.access.error;
}

// SPDX-License-Identifier: MIT
/* Which ids an endpoint takes or forwards, by the registers of its kind. */
#include <stdio.h>

#include "lib/fabric/trace.h"

/* Where a DSP's registers come from: the DSP, or else the layout. */
struct dsp_source {
	struct dsp_access access;
	const struct dsp_family *family;
	const struct riovc_tables *tables; /* or NULL, to read them */
	u32 node;
};

static u32 dsp_word(struct dsp_source *source, u32 offset)
{
	const u32 address = source->family->base + offset;
	struct riovc_dsp_register reg;

	if (!source->tables)
		return dsp_read(&source->access, address);
	for (u32 i = 0;
	     !riovc_tables_dsp(source->tables, source->node, i, &reg); i++)
		if (reg.address == address)
			return reg.value;
	return 0;
}

static bool find_range(struct dsp_source *source, u32 id, bool wide,
		       struct step *step)
{
	const struct dsp_family *family = source->family;
	const u32 upper = wide ? DSP_RANGE_16_UPPER : DSP_RANGE_8_UPPER;
	const u32 lower = wide ? DSP_RANGE_16_LOWER : DSP_RANGE_8_LOWER;
	char name[sizeof(step->reg)];

	for (u32 i = 0; i < family->range_count; i++) {
		const u32 pair = family->ranges + i * DSP_RANGE_STRIDE;
		const u32 offset = pair + (wide ? DSP_RANGE_16 : DSP_RANGE_8);
		const u32 word = dsp_word(source, offset);

		if ((word & (upper | lower)) == (upper | lower) ||
		    id < REG_GET(lower, word) || id > REG_GET(upper, word))
			continue;
		snprintf(name, sizeof(name), "PF_%dB_CNTL%u", wide ? 16 : 8, i);
		step_explain(step, name, family->base + offset, word,
			     "it forwards ids %#x to %#x", REG_GET(lower, word),
			     REG_GET(upper, word));
		step->hop.out = (s32)REG_GET(
			DSP_RANGE_8_PORT, dsp_word(source, pair + DSP_RANGE_8));
		return true;
	}
	return false;
}

static bool find_multicast(const struct riovc_fabric *fabric,
			   struct dsp_source *source, u32 id, struct step *step)
{
	const struct dsp_family *family = source->family;
	char name[sizeof(step->reg)];

	for (u32 i = 0; i < family->multicast_count; i++) {
		const u32 offset = family->multicast + i * sizeof(u32);
		const u32 word = dsp_word(source, offset);

		if (id_in_register(fabric, word) != (s32)id)
			continue;
		snprintf(name, sizeof(name),
			 family->own_id ? "DEVICEID_REG%u" : "MULTIID_REG%u",
			 i + 1 + !!family->own_id);
		step_explain(step, name, family->base + offset, word,
			     "this is one of its multicast ids");
		return true;
	}
	return false;
}

static void dsp_decide(const struct riovc_fabric *fabric,
		       struct dsp_source *source, u32 base_id, u32 id,
		       struct decision *decision)
{
	const struct dsp_family *family = source->family;
	const char *own_name = family->own_id ? "DEVICEID_REG1" : "BASE_ID";
	const u32 own_address = family->base +
				(family->own_id ?:
					 family->configuration + REG_BASE_ID);
	const u32 own = family->own_id && !source->tables ?
				dsp_word(source, family->own_id) :
				base_id;
	const u32 control = dsp_word(source, family->control);
	struct step *taking = &decision->taking;

	decision->takes = true;
	if (id_in_register(fabric, own) == (s32)id) {
		step_explain(taking, own_name, own_address, own,
			     "this is its own id");
		return;
	}
	if (control & DSP_CONTROL_ACCEPT_ALL) {
		step_explain(taking, "PER_SET_CNTL",
			     family->base + family->control, control,
			     "it accepts every id, and forwards none");
		return;
	}
	decision->as_multicast = find_multicast(fabric, source, id, taking);
	decision->forwards = find_range(source, id, decision->wide,
					&decision->forwarding);
	decision->takes = decision->as_multicast;
	if (decision->takes || decision->forwards)
		return;
	decision->takes = id_in_register(fabric, own) < 0;
	if (decision->takes)
		step_explain(taking, own_name, own_address, own,
			     "it has no id, and takes any");
	else
		step_explain(
			taking, decision->wide ? "PF_16B_CNTLn" : "PF_8B_CNTLn",
			family->base + family->ranges, 0,
			"id %#x is not its own, not one of its multicast ids, and in none of its %u ranges",
			id, family->range_count);
}

/* Returns false if there is neither a DSP to read nor a layout to go by. */
static bool ask_dsp(struct riovc_fabric *fabric, struct device *device,
		    s32 node, u32 id, struct decision *decision)
{
	struct dsp_source source = { .node = node };
	const struct layout_node *planned;

	if (device &&
	    !dsp_open(&source.access, fabric, device, device->info.id)) {
		source.family = source.access.family;
		dsp_decide(fabric, &source, device->base_id, id, decision);
		if (!source.access.error)
			return true;
	}
	if (node < 0 || !fabric->tables ||
	    (device && id_differs(fabric, device)))
		return false;

	planned = &fabric->layout->nodes[node];
	source.family = planned->dsp;
	source.tables = fabric->tables;
	decision->forwards = false;
	decision->as_multicast = false;
	dsp_decide(fabric, &source, base_id_of(planned->id), id, decision);
	decision->taking.hop.flags |= RIOVC_HOP_ASSUMED;
	decision->forwarding.hop.flags |= RIOVC_HOP_ASSUMED;
	return true;
}

static bool freescale_takes(struct riovc_fabric *fabric, struct device *device,
			    u32 in, u32 id, struct step *step)
{
	const u32 port = (device->first_port + in) * REG_FSL_STRIDE;
	u32 word = device_read(fabric, device, port + REG_FSL_AACR);

	if (word & REG_FSL_AACR_ACCEPT_ALL) {
		step_explain(step, "PnAACR", port + REG_FSL_AACR, word,
			     "it accepts every id");
		return true;
	}
	word = device_read(fabric, device, port + REG_FSL_ADIDCSR);
	if (word & REG_FSL_ADIDCSR_ENABLE &&
	    REG_GET(REG_FSL_ADIDCSR_ID, word) == id) {
		step_explain(step, "PnADIDCSR", port + REG_FSL_ADIDCSR, word,
			     "this is its second id");
		return true;
	}
	step_explain(step, "PnADIDCSR", port + REG_FSL_ADIDCSR, word,
		     "its id is %#x, and it has not joined %#x",
		     device->info.id, id);
	return false;
}

static bool tsi721_takes(struct riovc_fabric *fabric, struct device *device,
			 u32 id, struct step *step)
{
	const u32 word = device_read(fabric, device, REG_TSI721_PORT_FILTER);
	const bool any = word & REG_TSI721_PORT_FILTER_ANY_ID;

	step_explain(step, "TLM_SP_CONTROL", REG_TSI721_PORT_FILTER, word,
		     "its id is %#x, and it %s %#x", device->info.id,
		     any ? "accepts any, such as" : "has not joined", id);
	return any;
}

void endpoint_decide(struct riovc_fabric *fabric, struct device *device,
		     s32 node, u32 in, u32 id, struct decision *decision)
{
	struct step *step = &decision->taking;

	if (!device || dsp_family_at(fabric, device)) {
		if (ask_dsp(fabric, device, node, id, decision) || !device)
			return;
		decision->forwards = false;
		if (device->info.id != (s32)id) {
			step_explain(step, NULL, 0, 0,
				     "its forwarding registers cannot be read");
			step->hop.verdict = RIOVC_HOP_UNKNOWN;
			decision->takes = false;
			return;
		}
	}

	decision->takes = device->info.id == (s32)id || device->info.id < 0;
	if (!decision->takes && device->info.identity == REG_IDENTITY_TSI721)
		decision->takes = tsi721_takes(fabric, device, id, step);
	else if (!decision->takes &&
		 device_vendor(device) == REG_IDENTITY_VENDOR_FREESCALE)
		decision->takes = freescale_takes(fabric, device, in, id, step);
	else if (!decision->takes)
		step_explain(step, "BASE_ID", REG_BASE_ID, device->base_id,
			     "its id is %#x, not %#x", device->info.id, id);
	else
		step_explain(step, "BASE_ID", REG_BASE_ID, device->base_id,
			     "%s",
			     device->info.id < 0 ?
				     "it has no id, and takes any" :
				     "this is its own id");
}

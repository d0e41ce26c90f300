// SPDX-License-Identifier: MIT
/* The registers at the start of every device's configuration space. */
#include <common/parts.h>

#include "tools/common/message.h"
#include "tools/rioctl/decode_reg.h"

static char *part_meaning(u32 field, u32 word)
{
	const struct part *part;

	for (u32 i = 0; word && (part = part_get(i)); i++)
		if (part->identity == word)
			return format_text("%s", part->name);
	return NULL;
}

static char *vendor_meaning(u32 field, u32 word)
{
	switch (field) {
	case REG_IDENTITY_VENDOR_FREESCALE:
		return format_text("Freescale");
	case REG_IDENTITY_VENDOR_TUNDRA:
		return format_text("Tundra");
	case REG_IDENTITY_VENDOR_TI:
		return format_text("TI");
	case REG_IDENTITY_VENDOR_IDT:
		return format_text("IDT");
	default:
		return NULL;
	}
}

static char *base_meaning(u32 field, u32 word)
{
	return format_text("at 0x%llx, with 34-bit addresses",
			   (unsigned long long)field << 3);
}

static char *lock_meaning(u32 field, u32 word)
{
	return field == REG_HOST_LOCK_ID ?
		       format_text("free") :
		       format_text("held by id 0x%x", field);
}

static const struct reg_bits operations[] = {
	FLAG(REG_OPS_STREAMING, "streaming", "data streaming"),
	FLAG(REG_OPS_READ, "read", "NREAD"),
	FLAG(REG_OPS_WRITE, "write", "NWRITE"),
	FLAG(REG_OPS_SWRITE, "swrite", "SWRITE"),
	FLAG(REG_OPS_NWRITE_R, "nwrite-r", "NWRITE_R"),
	FLAG(REG_OPS_MESSAGE, "message", "data messages"),
	FLAG(REG_OPS_DOORBELL, "doorbell", "doorbells"),
	FLAG(REG_OPS_COMPARE_SWAP, "compare-swap", "atomic compare and swap"),
	FLAG(REG_OPS_TEST_SWAP, "test-swap", "atomic test and swap"),
	FLAG(REG_OPS_INCREMENT, "increment", "atomic increment"),
	FLAG(REG_OPS_DECREMENT, "decrement", "atomic decrement"),
	FLAG(REG_OPS_SET, "set", "atomic set"),
	FLAG(REG_OPS_CLEAR, "clear", "atomic clear"),
	FLAG(REG_OPS_SWAP, "swap", "atomic swap"),
	FLAG(REG_OPS_PORT_WRITE, "port-write", "port-writes"),
	{}
};

static char *block_meaning(u32 field, u32 word)
{
	static const char *const names[] = {
		[0x01] = "serial endpoint",
		[0x02] = "serial endpoint with software recovery",
		[0x03] = "serial switch",
		[0x04] = "serial endpoint, revision 1.2",
		[0x05] = "serial endpoint with software recovery, revision 1.2",
		[0x06] = "serial switch, revision 1.2",
		[0x07] = "error management",
		[0x09] = "serial switch with software recovery",
		[0x0a] = "virtual channels",
		[0x0b] = "virtual output queues",
		[0x0d] = "lane status",
		[0x0e] = "routing tables",
		[0x0f] = "timestamps",
		[0x10] = "miscellaneous physical",
		[0x11] = "serial endpoint, map II",
		[0x12] = "serial endpoint with software recovery, map II",
		[0x13] = "serial switch, map II",
		[0x17] = "hot swap",
		[0x19] = "serial switch with software recovery, map II",
	};
	const char *name = field < ARRAY_SIZE(names) ? names[field] : NULL;

	return format_text("%s", name ?: "reserved");
}

const struct reg common_regs[] = {
	{ "Device Identity CAR", "DIDCAR DEV_ID_CAR", "DEV_ID",
	  .bits = BITS(FIELD(REG_IDENTITY_DEVICE, "device",
			     .meaning = part_meaning),
		       FIELD(REG_IDENTITY_VENDOR, "vendor",
			     .meaning = vendor_meaning)) },
	{ "Device Information CAR", "DICAR DEV_INFO_CAR", "DEV_INFO",
	  .bits = BITS(FIELD(U32_MAX, "revision")) },
	{ "Assembly Identity CAR", "AIDCAR ASM_ID_CAR", "ASBLY_ID",
	  .bits = BITS(FIELD(REG_IDENTITY_DEVICE, "assembly"),
		       FIELD(REG_IDENTITY_VENDOR, "vendor",
			     .meaning = vendor_meaning)) },
	{ "Assembly Information CAR", "AICAR ASM_INFO_CAR", "ASBLY_INFO",
	  .bits = BITS(FIELD(REG_ASSEMBLY_INFO_REVISION, "revision"),
		       FIELD(REG_ASSEMBLY_INFO_FIRST_BLOCK, "first_block",
			     .text = "the offset of the first feature block")) },
	{ "Processing Element Features CAR", "PEFCAR PEF_CAR PE_FEATURES",
	  "PE_FEAT",
	  .bits = BITS(
		  FLAG(REG_FEATURES_BRIDGE, "bridge",
		       "it bridges to another bus"),
		  FLAG(REG_FEATURES_MEMORY, "memory", "it has memory for peers"),
		  FLAG(REG_FEATURES_PROCESSOR, "processor", "it runs code"),
		  FLAG(REG_FEATURES_SWITCH, "switch", "it forwards packets"),
		  FLAG(REG_FEATURES_MULTIPORT, "multiport",
		       "it has several ports"),
		  FLAG(REG_FEATURES_DEV32, "dev32", "32-bit ids"),
		  FLAG(REG_FEATURES_FLOW_ARBITRATION, "flow-arbitration", NULL),
		  FLAG(REG_FEATURES_MULTICAST, "multicast", NULL),
		  FLAG(REG_FEATURES_EXTENDED_ROUTES, "extended-routes",
		       "four routes at once"),
		  FLAG(REG_FEATURES_STANDARD_ROUTES, "standard-routes",
		       "the standard route registers"),
		  FLAG(REG_FEATURES_FLOW_CONTROL, "flow-control",
		       "XON and XOFF"),
		  FLAG(REG_FEATURES_CRF, "crf", "critical request flows"),
		  FLAG(REG_FEATURES_DEV16, "dev16", "16-bit ids"),
		  FLAG(REG_FEATURES_CHAIN, "feature-chain",
		       "it has feature blocks"),
		  FLAG(REG_FEATURES_ADDRESS_66, "address-66",
		       "66-bit addresses"),
		  FLAG(REG_FEATURES_ADDRESS_50, "address-50",
		       "50-bit addresses"),
		  FLAG(REG_FEATURES_ADDRESS_34, "address-34",
		       "34-bit addresses")) },
	{ "Switch Port Information CAR", "SPICAR SWP_INFO_CAR", "SW_PORT",
	  .bits = BITS(FIELD(REG_PORT_INFO_COUNT, "ports"),
		       FIELD(REG_PORT_INFO_ENTRY, "port",
			     .text = "by which the read arrived")) },
	{ "Source Operations CAR", "SOCAR SRC_OPS_CAR", "SRC_OP",
	  .bits = operations },
	{ "Destination Operations CAR", "DOCAR DST_OPS_CAR", "DEST_OP",
	  .bits = operations },
	{ "Switch Multicast Support CAR", "SW_MC_SUPPORT",
	  .bits = BITS(FLAG(REG_MULTICAST_SUPPORT_SIMPLE, "simple-association",
			    "ids and masks are associated in fixed blocks")) },
	{ "Switch Route Table Destination ID Limit CAR", "SWITCH_RT_LIMIT",
	  .bits = BITS(FIELD(REG_ROUTE_LIMIT_ID, "highest_id")) },
	{ "Switch Multicast Information CAR", "SW_MC_INFO",
	  .bits = BITS(FLAG(REG_MULTICAST_INFO_BLOCKS, "block-association",
			    NULL),
		       FLAG(REG_MULTICAST_INFO_PER_PORT, "per-port-association",
			    NULL),
		       FIELD(REG_MULTICAST_INFO_IDS, "ids_per_mask",
			     .text = "less one"),
		       FIELD(REG_MULTICAST_INFO_MASKS, "masks")) },
	{ "Processing Element Logical Layer Control CSR",
	  "PELLCCSR PELL_CTRL_CSR", "PE_LL_CTL",
	  .bits = BITS(FIELD(REG_LOGICAL_CONTROL_ADDRESS, "address_width",
			     .choices = "1 34 bits|2 50 bits|4 66 bits")) },
	{ "Local Configuration Space Base Address 0 CSR", "LCSBA0CSR LCSH_BA",
	  "LCL_CFG_HBAR",
	  .bits = BITS(FIELD(
		  REG_CONFIG_BASE_ADDRESS, "base",
		  .text = "the upper bits, with 50-bit and 66-bit addresses")) },
	{ "Local Configuration Space Base Address 1 CSR", "LCSBA1CSR LCSL_BA",
	  "LCL_CFG_BAR",
	  .bits = BITS(FIELD(REG_CONFIG_BASE_ADDRESS, "base",
			     .meaning = base_meaning)) },
	{ "Base Device ID CSR", "BDIDCSR DID_CSR", "BASE_ID",
	  .bits = BITS(FIELD(REG_BASE_ID_8, "id8"),
		       FIELD(REG_BASE_ID_16, "id16")) },
	{ "Dev32 Base Device ID CSR", "DEV32_BASE_ID",
	  .bits = BITS(FIELD(U32_MAX, "id32")) },
	{ "Host Base Device ID Lock CSR",
	  "HBDIDLCSR HOST_DID_LOCK_CSR HOST_LOCK", "HOST_BASE_ID_LOCK",
	  .bits = BITS(
		  FIELD(REG_HOST_LOCK_ID, "host", .meaning = lock_meaning)) },
	{ "Component Tag CSR", "CTCSR COMPONENT_TAG_CSR", "COMP_TAG",
	  .bits = BITS(FIELD(U32_MAX, "tag")) },
	{ "Standard Route Configuration Destination ID Select CSR",
	  "STD_RTE_CONF_DESTID_SEL_CSR",
	  .bits = BITS(FLAG(REG_ROUTE_SELECT_FOUR, "four-at-once",
			    "the port register serves four ids"),
		       FIELD(REG_ROUTE_SELECT_ID, "id")) },
	{ "Standard Route Configuration Port Select CSR",
	  "STD_RTE_CONF_PORT_SEL_CSR",
	  .bits = BITS(FIELD(REG_ROUTE_PORT_3, "port3",
			     .text = "of id + 3, with four at once"),
		       FIELD(REG_ROUTE_PORT_2, "port2",
			     .text = "of id + 2, with four at once"),
		       FIELD(REG_ROUTE_PORT_1, "port1",
			     .text = "of id + 1, with four at once"),
		       FIELD(REG_ROUTE_PORT_0, "port")) },
	{ "Standard Route Default Port CSR", "STD_RTE_DEFAULT_PORT",
	  .bits = BITS(FIELD(REG_ROUTE_PORT_0, "port")) },
	{ "Multicast Mask Port CSR", "MC_MASK_PORT",
	  .bits = BITS(
		  FIELD(REG_MASK_PORT_MASK, "mask"),
		  FIELD(REG_MASK_PORT_PORT, "port"),
		  FIELD(REG_MASK_PORT_COMMAND, "command",
			.choices =
				"0 query|1 add|2 remove|4 remove all|5 add all"),
		  FLAG(REG_MASK_PORT_PRESENT, "present",
		       "the query found the port")) },
	{ "Multicast Associate Select CSR", "MC_ASSOC_SELECT",
	  .bits = BITS(FIELD(REG_ASSOCIATE_SELECT_ID, "id"),
		       FIELD(REG_ASSOCIATE_SELECT_MASK, "mask")) },
	{ "Multicast Associate Operation CSR", "MC_ASSOC_OP",
	  .bits = BITS(FIELD(REG_ASSOCIATE_COUNT, "count", .text = "less one"),
		       FIELD(REG_ASSOCIATE_PORT, "ingress_port"),
		       FLAG(REG_ASSOCIATE_DEV16, "dev16", "the id has 16 bits"),
		       FIELD(REG_ASSOCIATE_COMMAND, "command",
			     .choices = "0 query|2 remove|3 add"),
		       FLAG(REG_ASSOCIATE_PRESENT, "present",
			    "the query found the association")) },
	{ "Extended Features Block Header",
	  "EFB_HEADER PMBH0 PMBH0CSR ERBH PORT_MNT_HEADER EM_EFB_HEADER",
	  "SP_MB_HEAD ERR_RPT_BH",
	  .bits = BITS(FIELD(REG_BLOCK_NEXT, "next",
			     .text = "the next block's offset, or 0"),
		       FIELD(REG_BLOCK_ID, "id", .meaning = block_meaning)) },
	{}
};

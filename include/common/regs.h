/* SPDX-License-Identifier: MIT */
/* RapidIO configuration space. The least significant bit is 0x1. */
#ifndef RIOVC_COMMON_REGS_H
#define RIOVC_COMMON_REGS_H

#define REG_SPACE_SIZE 0x1000000

#define REG_DEVICE_IDENTITY 0x00
#define REG_IDENTITY_TSI721 0x80ab0038

#define REG_ASSEMBLY_INFO 0x0c
#define REG_ASSEMBLY_INFO_FIRST_BLOCK 0x0000ffff

#define REG_BASE_ID 0x60
#define REG_BASE_ID_8 0x00ff0000
#define REG_BASE_ID_8_SHIFT 16
#define REG_BASE_ID_16 0x0000ffff

/* From the start of the LP-Serial block. */
#define REG_GENERAL_CONTROL 0x3c
#define REG_GENERAL_CONTROL_HOST 0x80000000
#define REG_GENERAL_CONTROL_MASTER 0x40000000
#define REG_GENERAL_CONTROL_DISCOVERED 0x20000000

/* From the start of the LP-Serial block, plus the stride for each port. */
#define REG_PORT_STRIDE_MAP1 0x20
#define REG_PORT_STRIDE_MAP2 0x40

#define REG_PORT_STATUS 0x58
#define REG_PORT_STATUS_OK 0x00000002
#define REG_PORT_STATUS_UNINITIALISED 0x00000001

#define REG_PORT_CONTROL 0x5c
#define REG_PORT_CONTROL_OUTPUT_ENABLE 0x00400000
#define REG_PORT_CONTROL_INPUT_ENABLE 0x00200000

/* The id for which a Tsi721 accepts messages. */
#define REG_TSI721_INBOUND_ID 0x60020

#endif

rioctl-doctor(8) "riovc" "System Manager's Manual"

; SPDX-License-Identifier: MIT

# NAME

rioctl-doctor - find what is wrong with a RapidIO fabric

# SYNOPSIS

*rioctl doctor* [_OPTION_...] [_NODE_/_PORT_...]

# DESCRIPTION

The doctor reads registers, counters, the driver's history and the plan. It
gives each fault once, the most urgent first, with its evidence and a next step.

It changes no setting, opens no mailbox and clears no error. It sends nothing
through a port that is down, stopped or locked out, and reads a DSP or an FPGA
only if that is named or the plan gives it error settings. Without
*CAP_SYS_RAWIO* it reads no register, and checks counters, ids, mailboxes and
channels.

# OPTIONS

*--probe*
	Send link-requests, to learn which ackID each partner expects. This
	finds a disagreement that no packet has met yet, and restarts a partner
	whose input has stopped.

*--devices*
	Also read every DSP and FPGA.

*--interval* _SECONDS_
	Between the two samples: 0.01 to 3600, and 0.25 by default.

*--save* _FILE_
	Also save the evidence as a bundle. With *-*, print the bundle and
	nothing else. It includes the plan, channel names, process ids, and the
	first 16 bytes of captured packets.

*--from* _FILE_
	Go by a bundle, with no fabric and no plan; *-* is standard input.

# OUTPUT

It prints *findings* and *advice*. Each entry has:

*id*
	Its kind, such as *ackid-mismatch*. Advice with the id *not-seen* lists
	what was left out.

*where*
	A port, a node, a node's channel, or *this machine*. Advice may list
	several.

*evidence*
	What was seen, and what it means.

*next*
	A command to paste, or else a sentence, which starts with a capital.

# EXIT STATUS

*0*
	Nothing was found, or advice alone.

*1*
	Bad usage, or a bad bundle.

*2*
	There are findings.

# EXAMPLES

Find a board that was reset, and read the same evidence elsewhere:

; test: status=2 shows=ackid-mismatch
```
rioctl link test pe1 --bytes 4K --pattern fixed
rioctl sim reset pe1
rioctl doctor --probe --save sick.json ||
    rioctl doctor --from sick.json
```

# SEE ALSO

*rioctl*(8), *rioctl-err*(8), *rioctl-fabric*(8), *rioctl-link*(8)

The guide _doctor.md_ lists the findings, and has the bundle's format.

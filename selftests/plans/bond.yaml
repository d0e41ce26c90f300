# SPDX-License-Identifier: MIT
# Two computers with three links between them: a cable, and one through each of
# two switches. The boards list their mports in different orders.
version: 1
nodes:
  - {name: a0, part: tsi721, id: 0x10, board: left, role: host}
  - {name: a1, part: tsi721, id: 0x11, board: left}
  - {name: a2, part: mpc8548, id: 0x12, board: left}
  - {name: b1, part: tsi721, id: 0x21, board: right}
  - {name: b0, part: tsi721, id: 0x20, board: Right}
  - {name: b2, part: tsi721, id: 0x22, board: right}
  - {name: lone, part: tsi721, id: 0x30}
  - {name: sw1, part: cps1848}
  - {name: sw2, part: cps1848}
links:
  - {ends: [a0/0, b0/0]}
  - {ends: [a1/0, sw1/0]}
  - {ends: [b1/0, sw1/1]}
  - {ends: [lone/0, sw1/2]}
  - {ends: [a2/0, sw2/0], gbaud: 3.125}
  - {ends: [b2/0, sw2/1]}
channels:
  - {name: planned, ends: [a1, b1], window: 32}

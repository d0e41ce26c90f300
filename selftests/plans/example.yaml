# SPDX-License-Identifier: MIT
# Every section of a plan.
version: 1
id-bits: 8                     # or 16
nodes:                         # nodes with the same `board: NAME` are one computer's mports
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: sw0, part: cps1848}
links:                         # NODE/PORT; 4 lanes at 5 Gbaud unless given
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1]}
  - {ends: [pe2/0, sw0/2], lanes: 1, gbaud: 1.25}
  - {ends: [dsp0/0, sw0/3], lanes: 1, gbaud: 3.125}
channels:
  - {name: range-data, ends: [pe1, pe2], window: 64}
groups:
  - {name: nav, members: [host, pe1, pe2]}      # may name a `multicast:` entry
multicast:
  - {name: sync, id: 0x80, from: host, members: [pe1, dsp0], address: 0x80000000, size: 0x10000}

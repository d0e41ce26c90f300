# SPDX-License-Identifier: MIT
# Groups with and without a multicast, across the link sw0/4.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: tsi578}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe3/0, sw0/1]}
  - {ends: [sw0/4, sw1/0], gbaud: 3.125}
  - {ends: [pe1/0, sw1/1], gbaud: 3.125}
  - {ends: [pe2/0, sw1/2], gbaud: 3.125}
  - {ends: [dsp0/0, sw1/3], lanes: 1, gbaud: 3.125}
groups:
  - {name: all, members: [host, pe1, pe2, pe3]}
  - {name: nav, members: [pe2, host, pe1], multicast: sync}
multicast:
  - {name: sync, id: 0x80, from: host, members: [pe1, pe2], address: 0x10800000, size: 0x40000}

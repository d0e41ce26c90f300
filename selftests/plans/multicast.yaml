# SPDX-License-Identifier: MIT
# Members of every kind behind two switches, and one node that is no member.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: dsp1, part: c6472, id: 0x11}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: tsi578}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1]}
  - {ends: [pe3/0, sw0/2]}
  - {ends: [sw0/3, sw1/0], gbaud: 3.125}
  - {ends: [pe2/0, sw1/1], gbaud: 3.125}
  - {ends: [dsp0/0, sw1/2], lanes: 1, gbaud: 3.125}
  - {ends: [dsp1/0, sw1/3], lanes: 1, gbaud: 3.125}
multicast:
  - {name: sync, id: 0x80, from: host, members: [pe1, pe2, dsp0], address: 0x10800000, size: 0x10000}
  # No window has this shape.
  - {name: odd, id: 0x81, from: pe3, members: [pe1, pe2], address: 0x200001f00, size: 1000}

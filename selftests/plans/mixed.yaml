# SPDX-License-Identifier: MIT
# Both kinds of mport on each of two kinds of switch:
#
#   host (tsi721) --+               +-- pe1 (tsi721)
#                   +-- sw0 -- sw1 -+
#   pe2 (mpc8548) --+               +-- pe3 (mpc8548)
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: mpc8548, id: 3}
  - {name: sw0, part: tsi578}
  - {name: sw1, part: cps1848}
links:
  - {ends: [host/0, sw0/0], gbaud: 3.125}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [sw0/4, sw1/0], gbaud: 3.125}
  - {ends: [pe1/0, sw1/1]}
  - {ends: [pe3/0, sw1/2], gbaud: 3.125}

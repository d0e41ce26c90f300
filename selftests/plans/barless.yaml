# SPDX-License-Identifier: MIT
# As mixed.yaml, but with no outbound windows, whose shadows are slow in a guest.
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host, outbound-windows: false}
  - {name: pe1, part: tsi721, id: 1, outbound-windows: false}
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

# SPDX-License-Identifier: MIT
# The fabric of `make demo`.
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: tsi578}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [sw0/1, sw1/0], gbaud: 3.125}
  - {ends: [sw1/2, pe1/0], gbaud: 3.125}
  - {ends: [sw1/4, pe2/0], lanes: 1, gbaud: 1.25}
channels:
  - {name: to-pe1, ends: [host, pe1], window: 64}
  - {name: to-pe2, ends: [host, pe2], window: 64}

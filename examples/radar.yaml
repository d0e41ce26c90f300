# SPDX-License-Identifier: MIT
# The fabric of examples/radar.c. pe3 is a spare.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3}
  - {name: sw0, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1]}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [pe3/0, sw0/3]}
channels:
  - {name: range-data, ends: [pe1, pe2]}
groups:
  - {name: flight, members: [host, pe1, pe2, pe3]}
